"""Where Copilot CLI keeps its sessions: in a folder for each."""

import contextlib
import os
import sqlite3
from pathlib import Path

from verifier.entries import Todo
from verifier.hosts.copilot.rows import CopilotRows
from verifier.hosts.interface import Transcripts
from verifier.hosts.json_lines import first_row
from verifier.hosts.payloads import table_at, text_at
from verifier.hosts.todos import PENDING
from verifier.values import Json

TRANSCRIPT = "events.jsonl"


def config_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


class CopilotTranscripts(Transcripts):
    rows = CopilotRows
    pattern = "{}/" + TRANSCRIPT

    def folder(self) -> Path:
        return config_folder() / "session-state"

    def first_folder(self, path: str) -> str:
        return text_at(table_at(table_at(first_row(path), "data"), "context"), "cwd")

    def read_session_id(self, first_row: Json) -> str:
        return text_at(table_at(first_row, "data"), "sessionId") if first_row.get("type") == "session.start" else ""


def read_todos(transcript: str) -> tuple[Todo, ...]:
    """The agent keeps its list with SQL, in a database beside the transcript. There is none until it does."""
    if not os.path.isfile(transcript):
        return ()
    address = Path(transcript).absolute().with_name("session.db").as_uri()
    try:
        with contextlib.closing(sqlite3.connect(f"{address}?mode=ro", uri=True)) as database:
            rows = database.execute("SELECT id, title, status FROM todos").fetchall()
    except sqlite3.Error:
        return ()
    return tuple(Todo(str(key), str(title), status == PENDING) for key, title, status in rows)
