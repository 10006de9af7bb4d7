"""The table of tool calls, each of which waits there to be read into entries."""

import json
from collections.abc import Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

# A call is open until it ends, or goes to the background. It has then written something or only ran, and in
# either case waits to be read into entries.
OPEN, BACKGROUND, WROTE, RAN, READ = "open", "background", "wrote", "ran", "read"
LONGEST_CALL_S = 3_600


class CallRecord(NamedTuple):
    """A command, or an edit to one file. The fields are stored under these names."""

    id: str
    session: str
    agent: str
    tool: str
    folder: str
    started: float
    ran_from: float = 0.0  # the earliest time at which the command itself can have begun
    ended: float = 0.0
    clock_offset: float = 0.0  # the ledger's, as the call ended
    status: int | None = None
    policy: str = ""  # the digest of the policy's files before the call; empty where no hook saw it start

    repositories: Mapping[str, str] = {}  # by each worktree that it was in, which may be gone when it is read
    path: str = ""
    old_id: str = ""
    new_id: str = ""

    command: str = ""  # with its secrets masked
    dialect: str = "posix"
    runs_git_hooks: bool = True
    forgiven: Sequence[str] = ()
    task_id: str = ""  # once it went to the background
    task_output: str = ""
    before: Mapping[str, str] = {}  # by worktree, the ledger's name for its content
    after: Mapping[str, str] = {}
    times: Mapping[str, float] = {}  # the ctime of each file that changed

    held: Sequence[str] = ()  # it has been read but for these paths, which wait for another call to end
    # Once it has been read, for the calls that went on beside it:
    writes: Mapping[str, tuple[str, str, int]] = {}  # by path: the ids, and how well it is known to write there
    runs_git: bool = False


class Calls:
    def __init__(self, sql: Connection) -> None:
        self._sql = sql

    def state_of(self, call_id: str) -> str:
        """Empty for a call that was never recorded."""
        row = self._sql.execute("SELECT state FROM calls WHERE id = ?", (call_id,)).fetchone()
        return str(row[0]) if row else ""

    def unended(self, call_id: str) -> CallRecord | None:
        query = "SELECT data FROM calls WHERE id = ? AND state IN (?, ?)"
        row = self._sql.execute(query, (call_id, OPEN, BACKGROUND)).fetchone()
        return _decoded(row[0]) if row else None

    def latest_like(self, likeness: str, session: str, since: float, until: float) -> str:
        """The id that begins so, without the number that it has for each further file of an edit."""
        query = "SELECT id FROM calls WHERE id GLOB ? AND session = ? AND time BETWEEN ? AND ? ORDER BY time DESC"
        row = self._sql.execute(query, (f"{likeness}@*", session, since, until)).fetchone()
        return str(row[0]).partition(" ")[0] if row else ""

    def was_read_without_status(self, call_id: str) -> bool:
        row = self._sql.execute("SELECT data FROM calls WHERE id = ? AND state = ?", (call_id, READ)).fetchone()
        return bool(row) and _decoded(row[0]).status is None

    def fill_in_status(self, call_id: str, status: int) -> None:
        """For a call that has ended without one, and is yet to be read."""
        row = self._sql.execute("SELECT data FROM calls WHERE id = ? AND state IN (?, ?)", (call_id, WROTE, RAN))
        for call in [_decoded(data) for (data,) in row]:
            if call.status is None:
                update = "UPDATE calls SET data = ? WHERE id = ? AND state != ?"
                self._sql.execute(update, (_encoded(call._replace(status=status)), call_id, READ))

    def output_of(self, call_id: str) -> bytes:
        """Return a command's output. For an edit that is still open, return what its file held."""
        row = self._sql.execute("SELECT output FROM calls WHERE id = ?", (call_id,)).fetchone()
        return bytes(row[0]) if row and row[0] else b""

    def put(self, call: CallRecord, state: str, output: bytes = b"") -> None:
        """A call that has ended stays as it is, however many hooks report it."""
        row = (call.id, call.session, call.agent, call.started, state, _encoded(call), output)
        self._sql.execute(
            "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
            " SET state = excluded.state, data = excluded.data, output = excluded.output WHERE state IN (?, ?)",
            (*row, OPEN, BACKGROUND),
        )

    def mark_as_read(self, call: CallRecord, left: CallRecord) -> bool:
        """Keeps what is `left` of it, and drops its output. False where another hook got there first."""
        update = (
            "UPDATE calls SET state = ?, data = ?, output = NULL"
            " WHERE id = ? AND state != ? AND coalesce(json_array_length(data, '$.held'), 0) = ?"
        )
        values = (WROTE if left.held else READ, _encoded(left), call.id, READ, len(call.held))
        return self._sql.execute(update, values).rowcount > 0

    def during(self, start: float, end: float) -> list[tuple[str, CallRecord]]:
        """Those that went on at some time in between, each with its state."""
        query = (
            "SELECT state, data FROM calls WHERE time BETWEEN ? AND ?"
            " AND (state IN (?, ?) OR json_extract(data, '$.ended') > ?)"
        )
        rows = self._sql.execute(query, (start - LONGEST_CALL_S, end, OPEN, BACKGROUND, start))
        return [(state, _decoded(data)) for state, data in rows]

    def unread(self, state: str, session: str | None = None) -> list[CallRecord]:
        """Oldest first."""
        query = "SELECT data FROM calls WHERE state != 'read' AND state = ? AND session = coalesce(?, session)"
        return [_decoded(data) for (data,) in self._sql.execute(f"{query} ORDER BY time", (state, session))]

    def count_ended_unread(self, session: str) -> int:
        """Those that wait for another call to end are left out."""
        query = "SELECT count(*) FROM calls WHERE state != 'read' AND state IN (?, ?) AND output IS NOT NULL"
        return int(self._sql.execute(f"{query} AND session = ?", (WROTE, RAN, session)).fetchone()[0])

    def start_of_next(self, call: CallRecord) -> float | None:
        """When the same agent began its next call."""
        query = "SELECT min(time) FROM calls WHERE session = ? AND agent = ? AND time > ?"
        start: float | None = self._sql.execute(query, (call.session, call.agent, call.started)).fetchone()[0]
        return start

    def all(self) -> list[CallRecord]:
        return [_decoded(data) for (data,) in self._sql.execute("SELECT data FROM calls ORDER BY time")]


def _encoded(call: CallRecord) -> str:
    """A field that has its default is left out."""
    defaults = CallRecord._field_defaults.items()
    return json.dumps({name: value for name, value in call._asdict().items() if (name, value) not in defaults})


def _decoded(text: str) -> CallRecord:
    return CallRecord(**json.loads(text))
