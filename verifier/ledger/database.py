"""The ledger: one SQLite file for each repository, shared by its worktrees, its sessions and `verify`."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Mapping

from verifier.errors import VerifierError
from verifier.git.snapshots import Snapshot
from verifier.ledger.calls import Calls
from verifier.ledger.memos import Memos
from verifier.values import MAIN, Json

FORMAT = 2
FILE_NAME = "ledger.db"
OFF_SWITCH = "off"  # a file beside the ledger
BUSY_TIMEOUT_S = 5
MAX_PENDING_BYTES = 2_000_000
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS calls (id TEXT UNIQUE, session TEXT, agent TEXT, time REAL, state TEXT, data TEXT, output);
CREATE INDEX IF NOT EXISTS unread_calls ON calls (state) WHERE state != 'read';
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, agent TEXT, time REAL, kind TEXT, data TEXT
);
CREATE INDEX IF NOT EXISTS events_of_session ON events (session, time);
CREATE INDEX IF NOT EXISTS events_of_kind ON events (kind, time);
CREATE TABLE IF NOT EXISTS contents (digest TEXT UNIQUE, content BLOB);
CREATE TABLE IF NOT EXISTS memos (session TEXT, name TEXT, time REAL, value TEXT, PRIMARY KEY (session, name));
CREATE TABLE IF NOT EXISTS costs (day TEXT, hook TEXT, count INTEGER, seconds REAL, PRIMARY KEY (day, hook));
PRAGMA user_version = {FORMAT};
COMMIT;
"""

LedgerError = sqlite3.Error


class Kept(dict[str, bytes]):
    """Contents on their way into the ledger. Those of thousands of files go in parts, and so do not fill memory."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._size = ledger, 0

    def __setitem__(self, digest: str, content: bytes) -> None:
        super().__setitem__(digest, content)
        self._size += len(content)
        if self._size > MAX_PENDING_BYTES and not self._ledger.sql.in_transaction:
            with self._ledger.transaction():
                self._ledger.keep(self)
            self.clear()

    def clear(self) -> None:
        super().clear()
        self._size = 0


class Ledger:
    def __init__(self, connection: sqlite3.Connection, folder: str) -> None:
        self.sql, self.folder, self.calls = connection, folder, Calls(connection)
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise VerifierError(f"the ledger has format {version} and this release reads {FORMAT}; update the verifier")
        connection.execute("PRAGMA synchronous = OFF")  # a power cut may cost the ledger; the transcript remains
        connection.execute("PRAGMA secure_delete = ON")  # dropped output must not linger in free pages
        if not version:
            connection.executescript(SCHEMA)
        elif version < FORMAT:
            from verifier.ledger.migrations import migrate

            migrate(connection)

    @classmethod
    def open(cls, folder: str) -> Ledger:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return cls(sqlite3.connect(f"{folder}/{FILE_NAME}", timeout=BUSY_TIMEOUT_S, isolation_level=None), folder)

    @classmethod
    def in_memory(cls) -> Ledger:
        return cls(sqlite3.connect(":memory:", isolation_level=None), "")

    @classmethod
    def for_reading(cls, folder: str) -> Ledger:
        """Quicker than a copy, where the ledger is there and needs no migration."""
        from pathlib import Path

        if (path := Path(folder, FILE_NAME)).is_file():
            stored = sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=BUSY_TIMEOUT_S, uri=True)
            if stored.execute("PRAGMA user_version").fetchone()[0] == FORMAT:
                return cls(stored, folder)
            stored.close()
        return cls.copy(folder)

    @classmethod
    def copy(cls, folder: str) -> Ledger:
        """A copy in memory, for those who must not write."""
        from contextlib import closing
        from pathlib import Path

        memory, path = sqlite3.connect(":memory:", isolation_level=None), Path(folder, FILE_NAME)
        if path.is_file():
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=BUSY_TIMEOUT_S, uri=True)) as stored:
                try:
                    stored.execute("BEGIN").execute("SELECT 1 FROM sqlite_master")  # `backup` would wait without end
                except sqlite3.Error as error:
                    raise VerifierError(
                        f"{path} cannot be read ({error}); the next hook mends it, or delete it"
                    ) from None
                stored.backup(memory)
        return cls(memory, folder)

    def __enter__(self) -> Ledger:
        return self

    def __exit__(self, *_: object) -> None:
        self.sql.close()

    def transaction(self) -> sqlite3.Connection:
        """Takes the write lock at once: a reader that asks for it later is refused without a wait."""
        self.sql.execute("BEGIN IMMEDIATE")
        return self.sql

    def memos(self, session: str) -> Memos:
        return Memos(self.sql, session)

    def add_row(self, session: str, agent: str, when: float, kind: str, data: Json) -> None:
        row = (session, agent, when, kind, json.dumps(data))
        self.sql.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def add_prompt(self, session: str, when: float, marks: Json) -> None:
        """`marks` holds the fields of a `Prompt`, whose module the hot path cannot afford."""
        self.add_row(session, MAIN, when, "prompt", marks)

    def add_note(self, session: str, agent: str, when: float, note: Json) -> None:
        """For `verify log` alone: what a hook did besides judging, under those keys of a verdict that apply."""
        self.add_row(session, agent, when, "note", note)

    def has_unsettled_changes(self, session: str, only_subagents: bool) -> bool:
        query = "SELECT 1 FROM events NOT INDEXED WHERE id > ? AND session = ? AND kind = 'change'"
        if only_subagents:
            query += " AND agent != ''"
        return self.sql.execute(query, (self.memos(session).settled_entry(), session)).fetchone() is not None

    def latest_report(self, session: str) -> Json:
        """Of the main agent's last stop that was of interest."""
        query = "SELECT data FROM events WHERE session = ? AND kind = 'verdict' AND agent = '' ORDER BY time DESC"
        reports = (json.loads(data).get("report") for (data,) in self.sql.execute(query, (session,)))
        return next(filter(None, reports), {})

    def keep(self, contents: Mapping[str, bytes]) -> None:
        self.sql.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?)", contents.items())

    def content(self, digest: str) -> bytes | None:
        row = self.sql.execute("SELECT content FROM contents WHERE digest = ?", (digest,)).fetchone()
        return bytes(row[0]) if row else None

    def snapshot(self, fingerprint: str) -> Snapshot | None:
        content = self.content(fingerprint)
        return Snapshot(**json.loads(content.decode())) if content else None

    def add_cost(self, hook: str, seconds: float) -> int:
        """Returns how often that hook has run today."""
        update = "ON CONFLICT (day, hook) DO UPDATE SET count = count + 1, seconds = seconds + excluded.seconds"
        key = (time.strftime("%Y-%m-%d"), hook)
        self.sql.execute(f"INSERT INTO costs VALUES (?, ?, 1, ?) {update}", (*key, seconds))
        return int(self.sql.execute("SELECT count FROM costs WHERE day = ? AND hook = ?", key).fetchone()[0])


def is_switched_off(folder: str) -> bool:
    return os.path.exists(f"{folder}/{OFF_SWITCH}")


def is_corruption(error: BaseException) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(folder: str) -> None:
    """The next hook starts a new ledger, and fills it from the transcript."""
    if os.path.exists(path := f"{folder}/{FILE_NAME}"):
        os.replace(path, f"{path}.corrupt")
