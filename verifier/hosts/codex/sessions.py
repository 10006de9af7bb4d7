"""Where Codex keeps its sessions: one file for each agent, in a folder for each day."""

import os
from pathlib import Path

from verifier.hosts.codex.rows import CodexRows
from verifier.hosts.interface import Transcripts
from verifier.hosts.json_lines import first_row
from verifier.hosts.payloads import table_at, text_at
from verifier.values import MAIN, Json


def config_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


class CodexTranscripts(Transcripts):
    rows = CodexRows
    pattern = "*/*/*/rollout-*-{}.jsonl"

    def folder(self) -> Path:
        return config_folder() / "sessions"

    def first_folder(self, path: str) -> str:
        return text_at(_facts(path), "cwd")

    def read_session_id(self, first_row: Json) -> str:
        return text_at(table_at(first_row, "payload"), "id") if first_row.get("type") == "session_meta" else ""

    def is_subagents(self, path: str) -> bool:
        return "subagent" in table_at(_facts(path), "source")

    def files_by_agent(self, path: str) -> dict[str, str]:
        """Subagents are looked for among the later files of the same day."""
        own_id = text_at(_facts(path), "id")
        if self.is_subagents(path):  # the payloads of its calls name its own file
            return {own_id: path}
        files = {MAIN: path}
        for other in Path(path).parent.glob("rollout-*.jsonl") if own_id else ():
            facts = _facts(str(other)) if other.name > Path(path).name else {}
            if facts.get("session_id") == own_id and facts.get("id") != own_id:
                files[text_at(facts, "id")] = str(other)
        return files


def _facts(transcript: str) -> Json:
    return table_at(first_row(transcript), "payload")
