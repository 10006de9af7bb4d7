"""Where Copilot CLI keeps its sessions: in a folder for each."""

import os
from pathlib import Path

from verifier.hosts.copilot.rows import CopilotRows
from verifier.hosts.interface import Transcripts
from verifier.hosts.json_lines import first_row
from verifier.hosts.payloads import table_at, text_at
from verifier.values import Json

TRANSCRIPT = "events.jsonl"


def config_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


class CopilotTranscripts(Transcripts):
    rows = CopilotRows
    pattern = "{}/" + TRANSCRIPT

    def folder(self) -> Path:
        return config_folder() / "session-state"

    def began_in(self, path: str) -> str:
        return text_at(table_at(table_at(first_row(path), "data"), "context"), "cwd")

    def session_in(self, first_row: Json) -> str:
        return text_at(table_at(first_row, "data"), "sessionId") if first_row.get("type") == "session.start" else ""
