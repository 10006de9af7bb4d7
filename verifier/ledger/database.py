"""The ledger: one SQLite file for each repository, shared by its worktrees, its sessions and `verify`."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from verifier.errors import VerifierError
from verifier.ledger.calls import Calls
from verifier.ledger.migrations import migrate
from verifier.ledger.state import SessionState
from verifier.values import MAIN, PERSON, Content, Json, blob_of

FORMAT = 3
FILE_NAME = "ledger.db"
OFF_SWITCH = "off"  # a file beside the ledger
BUSY_TIMEOUT_S = 5
CLOCK_MARGIN_S = 1  # an event is a little older than the hook that stores it
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS calls (id TEXT UNIQUE, session TEXT, agent TEXT, time REAL, state TEXT, data TEXT, output);
CREATE INDEX IF NOT EXISTS unread_calls ON calls (state) WHERE state != 'read';
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, agent TEXT, time REAL, kind TEXT, data TEXT, place REAL
);
CREATE INDEX IF NOT EXISTS events_of_session ON events (session, place);
CREATE INDEX IF NOT EXISTS events_of_kind ON events (kind, place);
CREATE TABLE IF NOT EXISTS texts (name TEXT UNIQUE, data BLOB);
CREATE TABLE IF NOT EXISTS contents (name TEXT UNIQUE, data TEXT);
CREATE TABLE IF NOT EXISTS memos (session TEXT, name TEXT, time REAL, value TEXT, PRIMARY KEY (session, name));
CREATE TABLE IF NOT EXISTS costs (day TEXT, hook TEXT, count INTEGER, seconds REAL, PRIMARY KEY (day, hook));
PRAGMA user_version = {FORMAT};
COMMIT;
"""

LedgerError = sqlite3.Error


class Ledger:
    def __init__(self, connection: sqlite3.Connection, folder: str) -> None:
        self.sql = connection
        self.folder = folder
        self.calls = Calls(connection)
        version = _read_format(connection)
        if version > FORMAT:
            raise VerifierError(f"the ledger has format {version} and this release reads {FORMAT}; update the verifier")
        connection.execute("PRAGMA synchronous = OFF")  # a power cut may cost the ledger; the transcript remains
        connection.execute("PRAGMA secure_delete = ON")  # dropped output must not linger in free pages
        if not version:
            connection.executescript(SCHEMA)
        elif version < FORMAT:
            migrate(connection, folder)
        self.clock_offset = self.state(PERSON).clock()[1]

    @classmethod
    def open(cls, folder: str) -> Ledger:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return cls(sqlite3.connect(f"{folder}/{FILE_NAME}", timeout=BUSY_TIMEOUT_S, isolation_level=None), folder)

    @classmethod
    def copy(cls, folder: str) -> Ledger:
        """Return a copy in memory, for those who must not write. An old ledger is still cleaned, where it can be."""
        memory = sqlite3.connect(":memory:", isolation_level=None)
        path = Path(folder, FILE_NAME)
        if path.is_file():
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=BUSY_TIMEOUT_S, uri=True)) as stored:
                try:
                    stored.execute("BEGIN").execute("SELECT 1 FROM sqlite_master")  # `backup` would wait without end
                except sqlite3.Error as error:
                    raise VerifierError(
                        f"{path} cannot be read ({error}); the next hook mends it, or delete it"
                    ) from None
                stored.backup(memory)
        if 0 < _read_format(memory) < FORMAT:
            with suppress(OSError, LedgerError), cls.open(folder):  # a sandbox may forbid it
                pass
        return cls(memory, folder)

    def __enter__(self) -> Ledger:
        return self

    def __exit__(self, *_: object) -> None:
        self.sql.close()

    def transaction(self) -> sqlite3.Connection:
        """Takes the write lock at once: a reader that asks for it later is refused without a wait."""
        self.sql.execute("BEGIN IMMEDIATE")
        return self.sql

    def state(self, session: str) -> SessionState:
        return SessionState(self.sql, session)

    def keep_time(self) -> None:
        """Events are ordered by their time plus an offset, which grows whenever the clock is found set back."""
        state = self.state(PERSON)
        with self.transaction():
            latest, self.clock_offset = state.clock()
            now = time.time()
            if now < latest:
                self.clock_offset += latest - now + CLOCK_MARGIN_S
            state.set_clock(now, self.clock_offset)

    def add_row(self, session: str, agent: str, when: float, kind: str, data: Json, place: float | None = None) -> None:
        row = (session, agent, when, kind, json.dumps(data), when + self.clock_offset if place is None else place)
        self.sql.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    def add_prompt(self, session: str, when: float, marks: Json) -> None:
        """`marks` holds the fields of a `Prompt`, as `record.prompts` finds them."""
        self.add_row(session, MAIN, when, "prompt", marks)

    def add_note(self, session: str, agent: str, when: float, note: Json) -> None:
        """For `verify log` alone: what a hook did besides judging, under those keys of a verdict that apply."""
        self.add_row(session, agent, when, "note", note)

    def latest_report(self, session: str) -> Json:
        """Of the main agent's last stop that was of interest."""
        query = "SELECT data FROM events WHERE session = ? AND kind = 'verdict' AND agent = '' ORDER BY place DESC"
        reports = (json.loads(data).get("report") for (data,) in self.sql.execute(query, (session,)))
        return next(filter(None, reports), {})

    def keep_text(self, file_id: str, text: bytes) -> None:
        self.sql.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (blob_of(file_id), text))

    def forget_texts(self, file_ids: Iterable[str]) -> None:
        self.sql.executemany("DELETE FROM texts WHERE name = ?", [(blob_of(file_id),) for file_id in file_ids])

    def find_text(self, file_id: str) -> bytes | None:
        row = self.sql.execute("SELECT data FROM texts WHERE name = ?", (blob_of(file_id),)).fetchone()
        return bytes(row[0]) if row else None

    def keep_content(self, content: Content) -> str:
        """Return the name that it is kept under. One that is kept again counts as new when the ledger is pruned."""
        data = json.dumps(content, sort_keys=True)
        name = hashlib.blake2b(data.encode(), digest_size=12).hexdigest()
        self.sql.execute("REPLACE INTO contents VALUES (?, ?)", (name, data))
        return name

    def find_content(self, name: str) -> Content | None:
        row = self.sql.execute("SELECT data FROM contents WHERE name = ?", (name,)).fetchone()
        if not row:
            return None
        tree, overlay, unwatched = json.loads(row[0])
        return Content(tree, overlay, tuple(unwatched))

    def add_cost(self, hook: str, seconds: float) -> int:
        """Returns how often that hook has run today."""
        update = "ON CONFLICT (day, hook) DO UPDATE SET count = count + 1, seconds = seconds + excluded.seconds"
        key = (time.strftime("%Y-%m-%d"), hook)
        self.sql.execute(f"INSERT INTO costs VALUES (?, ?, 1, ?) {update}", (*key, seconds))
        return int(self.sql.execute("SELECT count FROM costs WHERE day = ? AND hook = ?", key).fetchone()[0])


def _read_format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def is_switched_off(folder: str) -> bool:
    return os.path.exists(f"{folder}/{OFF_SWITCH}")


def is_corruption(error: BaseException) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(folder: str) -> None:
    """The next hook starts a new ledger, and fills it from the transcript."""
    if os.path.exists(path := f"{folder}/{FILE_NAME}"):
        os.replace(path, f"{path}.corrupt")
