"""Entries into and out of the ledger. Only the recent past is loaded, so a long session gets no slower."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from checks.model import Outcome
from verifier.entries import Change, Entry, PushEntry, RunEntry, StopEntry
from verifier.ledger.codec import KINDS, decode, encode
from verifier.ledger.database import Ledger
from verifier.ledger.masking import masked_entry
from verifier.values import PERSON, Json

LOOK_BACK = 200  # entries from before the last settlement, for old failures and content that passed
KEPT_REPEATS = 20  # of the passes of one check: the latest, for content that may come back, and the first
_REPEATED_PASSES = f"""
SELECT id FROM (
    SELECT id, row_number() OVER same AS age, lead(id) OVER same AS older FROM events
    WHERE session = ?1 AND time >= ?2 AND kind = 'run' AND json_extract(data, '$.run.outcome') = 'passed'
    WINDOW same AS (
        PARTITION BY json_extract(data, '$.run.step', '$.run.tool', '$.run.coverage', '$.sight') ORDER BY time DESC
    )
) WHERE age > {KEPT_REPEATS} AND older IS NOT NULL
"""
OWN_CALL = "verify"  # stands for the call of a run that `verify` made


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


def add(ledger: Ledger, session: str, entries: Iterable[Entry]) -> None:
    for entry in map(masked_entry, entries):
        ledger.add_row(session, entry.agent, entry.time, KINDS[type(entry)], encode(entry))


def add_verdict(ledger: Ledger, session: str, entry: StopEntry | PushEntry, report: Json | None) -> None:
    ledger.add_row(session, entry.agent, entry.time, KINDS[type(entry)], encode(entry) | {"report": report})


def last_entry(ledger: Ledger) -> int:
    return int(ledger.sql.execute("SELECT coalesce(max(id), 0) FROM events").fetchone()[0])


def of_session(ledger: Ledger, session: str) -> list[Entry]:
    """With the runs of the person, and the passes of other sessions, whose failures may be their own."""
    memos = ledger.memos(session)
    query = "SELECT time FROM events WHERE session = ? AND time <= ? ORDER BY time DESC LIMIT 1 OFFSET ?"
    earliest = ledger.sql.execute(query, (session, memos.settled_at(), LOOK_BACK)).fetchone()
    since = max(earliest[0] if earliest else 0, memos.switched_on_at())
    own = _select(ledger, f"session = ?1 AND time >= ?2 AND id NOT IN ({_REPEATED_PASSES})", session, since)
    if not own:
        return []
    persons = _runs(ledger, "time >= ? AND session = ?", own[0].time, PERSON)
    others = _runs(ledger, "time >= ? AND session NOT IN (?, ?)", own[0].time, PERSON, session)
    passes = [each for each in others if each.run.outcome is Outcome.PASSED]
    return sorted([*own, *persons, *passes], key=lambda entry: entry.time)


def recent_runs(ledger: Ledger) -> list[RunEntry]:
    """Anyone's, in any worktree."""
    return _runs(ledger, "1")


def recent_changes(ledger: Ledger) -> list[Change]:
    """Any agent's."""
    found = _select(ledger, "kind = 'change' AND session != ?", PERSON, limit=LOOK_BACK)
    return [entry for entry in found if isinstance(entry, Change)]


def has_own_runs(ledger: Ledger, start: float, end: float) -> bool:
    return any(entry.call == OWN_CALL for entry in _runs(ledger, "time BETWEEN ? AND ?", start, end))


def latest_session(ledger: Ledger) -> str | None:
    row = ledger.sql.execute("SELECT session FROM events WHERE session != '' ORDER BY id DESC LIMIT 1").fetchone()
    return str(row[0]) if row else None


def latest_hook_at(ledger: Ledger) -> float:
    return float(ledger.sql.execute("SELECT coalesce(max(time), 0) FROM memos WHERE session != ''").fetchone()[0])


def logged_since(ledger: Ledger, since: float) -> list[Logged]:
    """Prompts, runs and verdicts, oldest first."""
    return _logged(ledger, "kind != 'change'", since)


def prompts_and_changes_since(ledger: Ledger, since: float) -> list[Logged]:
    return _logged(ledger, "kind IN ('prompt', 'change')", since)


def mark_wrong(ledger: Ledger, verdict: Logged) -> None:
    data = json.dumps(encode(verdict.entry) | {"report": verdict.report, "wrong": True})
    key = (verdict.session, verdict.entry.time, KINDS[type(verdict.entry)])
    ledger.sql.execute("UPDATE events SET data = ? WHERE session = ? AND time = ? AND kind = ?", (data, *key))


def _logged(ledger: Ledger, condition: str, since: float) -> list[Logged]:
    query = f"SELECT session, time, agent, kind, data FROM events WHERE {condition} AND time >= ? ORDER BY time"
    logged = []
    for session, time, agent, kind, text in ledger.sql.execute(query, (since,)):
        data = json.loads(text)
        if entry := decode(time, agent, kind, data):
            logged.append(Logged(session, entry, data.get("report") or {}, data.get("wrong", False)))
    return logged


def notes(ledger: Ledger) -> list[Json]:
    """Each with its time, session and agent."""
    rows = ledger.sql.execute("SELECT time, session, agent, data FROM events WHERE kind = 'note' ORDER BY time")
    return [
        {"time": time, "session": session, "agent": agent, **json.loads(data)} for time, session, agent, data in rows
    ]


def costs_since(ledger: Ledger, day: str) -> list[Cost]:
    return [Cost(*row) for row in ledger.sql.execute("SELECT * FROM costs WHERE day >= ?", (day,))]


def _runs(ledger: Ledger, condition: str, *values: object) -> list[RunEntry]:
    found = _select(ledger, f"kind = 'run' AND {condition}", *values, limit=LOOK_BACK)
    return [entry for entry in found if isinstance(entry, RunEntry)]


def _select(ledger: Ledger, condition: str, *values: object, limit: int = -1) -> list[Entry]:
    """The latest, oldest first."""
    query = f"SELECT time, agent, kind, data FROM events WHERE {condition} ORDER BY time DESC, id DESC LIMIT ?"
    rows = ledger.sql.execute(query, (*values, limit)).fetchall()
    entries = (decode(time, agent, kind, json.loads(data)) for time, agent, kind, data in reversed(rows))
    return [entry for entry in entries if entry]
