"""Brings a ledger of an earlier format up to the present one."""

import json
import re
from sqlite3 import Connection

from checks.model import CUT_MARK
from verifier.values import Json

# Format 1 had a single host, and stored its output as it came.
_FORMAT_1_CUT = rb"\n*\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.\n*"
_FORMAT_1_FORGIVEN = ["grep", "egrep", "rg", "diff", "test", "[", "find"]


def migrate(sql: Connection) -> None:
    with sql:
        sql.execute("BEGIN IMMEDIATE")
        if sql.execute("PRAGMA user_version").fetchone()[0] == 1:  # unless another hook got there first
            _from_1_to_2(sql)


def _from_1_to_2(sql: Connection) -> None:
    for call_id, data, output in sql.execute("SELECT id, data, output FROM calls WHERE state != 'read'").fetchall():
        marked = re.sub(_FORMAT_1_CUT, lambda _: CUT_MARK.encode(), output or b"")
        row = (json.dumps(_flat_call(json.loads(data))), marked, call_id)
        sql.execute("UPDATE calls SET data = ?, output = ? WHERE id = ?", row)
    sql.execute("UPDATE calls SET state = 'wrote' WHERE state = 'ran'")  # writing prose did not count as writing
    sql.execute("DELETE FROM memos WHERE name = 'checked policy'")
    sql.execute(
        """UPDATE memos SET name = 'standing marks', value = '{"is_off": ' || value || '}' WHERE name = 'is off'"""
    )
    sql.execute("PRAGMA user_version = 2")


def _flat_call(call: Json) -> Json:
    edit, task = call.pop("edit", {}), call.pop("task", {})
    return call | {
        "old_digest": edit.get("before", ""),
        "new_digest": edit.get("after", ""),
        "task_id": task.get("id", ""),
        "task_output": task.get("output", ""),
        "dialect": "powershell" if call["tool"] == "PowerShell" else "posix",
        "forgiven": _FORMAT_1_FORGIVEN,
    }
