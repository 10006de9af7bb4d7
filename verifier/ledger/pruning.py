"""Keeps the ledger small. What goes first is what is missed least."""

import time

from verifier.ledger.database import Ledger

DAY_S = 24 * 3600
KEPT_DAYS = 90
# The blobs of unsettled changes. Without their texts, a change of comments would count as code.
STILL_TO_COMPARE = """
SELECT substr(atom, 8) FROM events, json_each(data) WHERE kind = 'change' AND time > :since AND atom NOT NULL
AND place > coalesce((SELECT memos.value + 0 FROM memos WHERE memos.session = events.session AND name = 'settled'), 0)
"""
STILL_TO_READ = "SELECT atom FROM calls, json_tree(calls.data) WHERE state != 'read' AND atom NOT NULL"
# Each table's rows of one kind: how to tell them, what to weigh, and the most bytes that the newest may take.
BUDGETS = (
    ("texts", f"name NOT IN ({STILL_TO_COMPARE})", "data", 10_000_000),
    ("contents", f"name NOT IN ({STILL_TO_READ})", "data", 6_000_000),
    ("calls", "state = 'read'", "data", 4_000_000),
    ("calls", "state = 'ran'", "output || data", 8_000_000),
    ("memos", "session != ''", "value", 4_000_000),
    ("events", "kind IN ('verdict', 'push', 'note')", "data", 6_000_000),
    ("events", "kind IN ('run', 'prompt')", "data", 6_000_000),
    ("events", "kind = 'change'", "data", 6_000_000),
)
MAX_WRITERS_OUTPUT_BYTES = 4_000_000


def prune(ledger: Ledger) -> None:
    """A call that wrote something and has not been judged may owe a step, so only its output may go."""
    oldest = time.time() - KEPT_DAYS * DAY_S
    with ledger.transaction() as sql:
        for table in ("calls", "events", "memos"):
            sql.execute(f"DELETE FROM {table} WHERE time < ?", (oldest,))
        sql.execute("DELETE FROM costs WHERE day < date(?, 'unixepoch')", (oldest,))
        for table, kind, weighed, budget in BUDGETS:
            values = {"budget": budget, "since": time.time() - DAY_S}
            sql.execute(f"DELETE FROM {table} WHERE rowid IN ({_beyond(table, kind, weighed)})", values)
        loud = _beyond("calls", "state = 'wrote' AND length(output)", "output")
        sql.execute(f"UPDATE calls SET output = x'' WHERE rowid IN ({loud})", {"budget": MAX_WRITERS_OUTPUT_BYTES})


def _beyond(table: str, kind: str, weighed: str) -> str:
    total = f"sum(length({weighed})) OVER (ORDER BY rowid DESC)"
    return f"SELECT row FROM (SELECT rowid AS row, {total} AS total FROM {table} WHERE {kind}) WHERE total > :budget"
