"""Translates between each agent's program and our own events and answers."""

import importlib
import os
from collections.abc import Iterator

from verifier.errors import VerifierError
from verifier.hosts.interface import Host
from verifier.hosts.json_lines import first_row
from verifier.values import Json

DEFAULT = "claude"
NAMES = ("claude", "codex", "copilot", "gemini")


def host_named(name: str) -> Host:
    """Each is loaded only when it is asked for, since a hook needs just one."""
    if name not in NAMES:
        raise VerifierError(f"{name} is not a known host; use one of {', '.join(NAMES)}")
    host: Host = importlib.import_module(f"verifier.hosts.{name}.host").HOST
    return host


def every() -> Iterator[Host]:
    return map(host_named, NAMES)


def sender_of(payload: Json, expected: Host) -> Host | None:
    """Hosts load each other's hook settings. None for one that we do not know."""
    if expected.may_have_sent(payload):
        return expected
    return next((host for host in every() if host.has_sent(payload, os.environ)), None)


def current() -> Host:
    """The one in whose agent's shell we run, or else the default."""
    return next((host for host in every() if host.is_agents_shell(os.environ)), host_named(DEFAULT))


def writer_of(transcript: str) -> Host:
    row = first_row(transcript)
    return next((host for host in every() if host.transcripts.read_session_id(row)), host_named(DEFAULT))


def session_of(transcript: str) -> str:
    name = os.path.splitext(os.path.basename(transcript))[0]
    return writer_of(transcript).transcripts.read_session_id(first_row(transcript)) or name


def transcript_of(session: str) -> str:
    """Empty where no host has one."""
    return next(filter(None, (host.transcripts.find(session) for host in every())), "")
