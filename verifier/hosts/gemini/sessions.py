"""Where Gemini CLI keeps its sessions: in a folder for each project, which names that project in a file."""

import glob
import os
from pathlib import Path

from verifier.git.contents import read_end
from verifier.hosts.gemini.rows import GeminiRows
from verifier.hosts.interface import Transcripts
from verifier.hosts.json_lines import first_row
from verifier.hosts.payloads import text_at
from verifier.values import MAIN, Json


def config_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


class GeminiTranscripts(Transcripts):
    rows = GeminiRows
    pattern = "*/chats/session-*-{}.jsonl"
    id_characters = 8

    def folder(self) -> Path:
        return config_folder() / "tmp"

    def first_folder(self, path: str) -> str:
        return read_end(str(Path(path).absolute().parent.parent / ".project_root")).strip()

    def read_session_id(self, first_row: Json) -> str:
        return text_at(first_row, "sessionId") if "projectHash" in first_row else ""

    def is_subagents(self, path: str) -> bool:
        return first_row(path).get("kind") == "subagent"

    def files_by_agent(self, path: str) -> dict[str, str]:
        session = Path(text_at(first_row(path), "sessionId")).name
        subagents = sorted(Path(path).parent.glob(f"{glob.escape(session)}/*.jsonl")) if session else []
        return {MAIN: path, **{file.stem: str(file) for file in subagents}}
