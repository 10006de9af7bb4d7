"""Entries into and out of the ledger. Only the recent past is loaded, so a long session gets no slower."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from verifier.entries import Change, Entry, PushEntry, RunEntry, StopEntry
from verifier.ledger.codec import KINDS, decode, encode
from verifier.ledger.database import Ledger
from verifier.ledger.masking import masked_entry
from verifier.values import PERSON, Json

LOOK_BACK = 200  # entries from before the last settlement, for old failures and content that passed
MAX_CHANGES = 10_000  # that a push is held against
KEPT_REPEATS = 20  # of the passes of one check: the latest, for content that may come back, and the first
_REPEATED_PASSES = f"""
SELECT id FROM (
    SELECT id, row_number() OVER same AS age, lead(id) OVER same AS older FROM events
    WHERE session = ?1 AND place >= ?2 AND kind = 'run' AND json_extract(data, '$.run.outcome') = 'passed'
    WINDOW same AS (
        PARTITION BY json_extract(data, '$.run.step', '$.run.tool', '$.run.coverage') ORDER BY place DESC
    )
) WHERE age > {KEPT_REPEATS} AND older IS NOT NULL
"""
OWN_CALL = "verify"  # stands for the call of a run that `verify` made

_Row = tuple[float, int, float, str, str, str]


class Logged(NamedTuple):
    session: str
    entry: Entry
    report: Json  # of a verdict that was of interest, as it was given
    is_wrong: bool  # a person has said so


class Cost(NamedTuple):
    day: str
    hook: str
    times: int
    seconds: float


def add(ledger: Ledger, session: str, entries: Iterable[Entry], clock_offset: float | None = None) -> None:
    """`clock_offset` is the ledger's at the time of the entries, where that is not now."""
    offset = ledger.clock_offset if clock_offset is None else clock_offset
    for entry in map(masked_entry, entries):
        ledger.add_row(session, entry.agent, entry.time, KINDS[type(entry)], encode(entry), entry.time + offset)


def add_verdict(
    ledger: Ledger, session: str, entry: StopEntry | PushEntry, report: Json | None, as_of: float = 0
) -> None:
    """`as_of` is the time up to which it knew the session, where that is earlier than its own."""
    place = (as_of or entry.time) + ledger.clock_offset
    ledger.add_row(session, entry.agent, entry.time, KINDS[type(entry)], encode(entry) | {"report": report}, place)


def load_session(ledger: Ledger, session: str, *, with_all_changes: bool = False) -> list[Entry]:
    """Return a session's recent entries, with the person's runs and other sessions' passes.

    Another session's failures are left out, since they may be its own doing.
    """
    state = ledger.state(session)
    query = "SELECT place FROM events WHERE session = ? AND place <= ? ORDER BY place DESC LIMIT 1 OFFSET ?"
    earliest = ledger.sql.execute(query, (session, state.settled_at(), LOOK_BACK)).fetchone()
    since = max(earliest[0] if earliest else 0, state.switched_on_at())
    rows = _select(ledger, f"session = ?1 AND place >= ?2 AND id NOT IN ({_REPEATED_PASSES})", session, since)
    is_shared = "session = ?1 OR json_extract(data, '$.run.outcome') = 'passed'"
    rows += _select(ledger, f"kind = 'run' AND ({is_shared}) AND session != ?2", PERSON, session, limit=LOOK_BACK)
    if with_all_changes:
        rows += _select(ledger, "kind = 'change' AND place >= ?", state.switched_on_at(), limit=MAX_CHANGES)
    return _in_order(rows)


def load_recent_runs(ledger: Ledger) -> list[RunEntry]:
    """Anyone's, in any worktree."""
    entries = _in_order(_select(ledger, "kind = 'run'", limit=LOOK_BACK))
    return [entry for entry in entries if isinstance(entry, RunEntry)]


def load_recent_changes(ledger: Ledger) -> list[Change]:
    """Any agent's."""
    entries = _in_order(_select(ledger, "kind = 'change'", limit=LOOK_BACK))
    return [entry for entry in entries if isinstance(entry, Change)]


def has_own_runs(ledger: Ledger, start: float, end: float) -> bool:
    """True where `verify` recorded a run between these two places."""
    condition = "kind = 'run' AND place BETWEEN ? AND ? AND json_extract(data, '$.call') = ?"
    return bool(_select(ledger, condition, start, end, OWN_CALL, limit=1))


def latest_session(ledger: Ledger) -> str | None:
    row = ledger.sql.execute("SELECT session FROM events WHERE session != '' ORDER BY id DESC LIMIT 1").fetchone()
    return str(row[0]) if row else None


def latest_hook_at(ledger: Ledger) -> float:
    return float(ledger.sql.execute("SELECT coalesce(max(time), 0) FROM memos WHERE session != ''").fetchone()[0])


def logged_since(ledger: Ledger, since: float) -> list[Logged]:
    """Prompts, runs and verdicts, oldest first."""
    return _logged(ledger, "kind NOT IN ('change', 'commit', 'todos')", since)


def prompts_and_changes_since(ledger: Ledger, since: float) -> list[Logged]:
    return _logged(ledger, "kind IN ('prompt', 'change')", since)


def mark_wrong(ledger: Ledger, verdict: Logged) -> None:
    data = json.dumps(encode(verdict.entry) | {"report": verdict.report, "wrong": True})
    key = (verdict.session, verdict.entry.time, KINDS[type(verdict.entry)])
    ledger.sql.execute("UPDATE events SET data = ? WHERE session = ? AND time = ? AND kind = ?", (data, *key))


def _logged(ledger: Ledger, condition: str, since: float) -> list[Logged]:
    query = f"SELECT session, time, agent, kind, data FROM events WHERE {condition} AND time >= ? ORDER BY place"
    logged = []
    for session, time, agent, kind, text in ledger.sql.execute(query, (since,)):
        data = json.loads(text)
        if entry := decode(time, agent, kind, data):
            logged.append(Logged(session, entry, data.get("report") or {}, data.get("wrong", False)))
    return logged


def notes(ledger: Ledger) -> list[Json]:
    """Each with its time, session and agent."""
    rows = ledger.sql.execute("SELECT time, session, agent, data FROM events WHERE kind = 'note' ORDER BY place")
    return [
        {"time": time, "session": session, "agent": agent, **json.loads(data)} for time, session, agent, data in rows
    ]


def costs_since(ledger: Ledger, day: str) -> list[Cost]:
    return [Cost(*row) for row in ledger.sql.execute("SELECT * FROM costs WHERE day >= ?", (day,))]


def _select(ledger: Ledger, condition: str, *values: object, limit: int = -1) -> list[_Row]:
    query = f"SELECT place, id, time, agent, kind, data FROM events WHERE {condition} ORDER BY place DESC LIMIT ?"
    return ledger.sql.execute(query, (*values, limit)).fetchall()


def _in_order(rows: Iterable[_Row]) -> list[Entry]:
    entries = (decode(time, agent, kind, json.loads(data)) for _, _, time, agent, kind, data in sorted(set(rows)))
    return [entry for entry in entries if entry]
