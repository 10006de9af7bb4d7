"""What no event says of an agent, but its transcript does."""

import json
import re

from verifier.git.contents import read_end
from verifier.hosts.base import Agent, Stopping
from verifier.hosts.claude.tools import SHELLS
from verifier.values import MAIN

TRANSCRIPT_END_BYTES = 200_000
SEARCHED_FOR_TOOLS_BYTES = 5_000_000
SNAPSHOT = '"attachment":{"type":"prompt_snapshot"'


def agent_of(stop: Stopping) -> Agent:
    if stop.agent == MAIN:
        return Agent(has_shell=_main_agent_has_shell(stop.transcript))
    return Agent(parent=_parent(stop.own_transcript), has_shell=_has_shell(stop.own_transcript))


def _main_agent_has_shell(transcript: str) -> bool:
    """A snapshot of the prompt lists the tools. One that came later shows by being used."""
    _, mark, since = read_end(transcript, SEARCHED_FOR_TOOLS_BYTES).rpartition(SNAPSHOT)
    is_listed = mark and '"tools":[' in since.partition("\n")[0]
    return not is_listed or any(f'"name":"{shell}"' in since for shell in SHELLS)


def _parent(transcript: str) -> str:
    found = re.search(r'"parentAgentId": *"([^"]*)"', read_end(f"{transcript.removesuffix('.jsonl')}.meta.json"))
    return found[1] if found else MAIN


def _has_shell(transcript: str) -> bool:
    """The rows list an agent's tools where those are limited."""
    limits = re.findall(r'"toolLimits": *\{[^{}]*?"tools": *(\[[^\[\]]*\])', read_end(transcript, TRANSCRIPT_END_BYTES))
    names = json.loads(limits[-1]) if limits else ["*"]
    return any(str(name).startswith((*SHELLS, "*")) for name in names)
