"""Brings a ledger of an earlier format up to the present one."""

import json
import os
from sqlite3 import Connection

from checks.model import CUT_MARK
from verifier.git import worktrees
from verifier.git.ids import hash_blob
from verifier.ledger.calls import CallRecord
from verifier.secrets import masked_in_place
from verifier.values import ABSENT, PLAIN, Content, Json, make_up_id

# Format 1 had a single host.
_FORMAT_1_FORGIVEN = ["grep", "egrep", "rg", "diff", "test", "[", "find"]
_FORMAT_3_TABLES = (
    "ALTER TABLE events ADD COLUMN place REAL",
    "UPDATE events SET place = time",
    "DROP INDEX IF EXISTS events_of_session",
    "DROP INDEX IF EXISTS events_of_kind",
    "CREATE INDEX events_of_session ON events (session, place)",
    "CREATE INDEX events_of_kind ON events (kind, place)",
    "ALTER TABLE contents RENAME TO old_contents",
    "CREATE TABLE texts (name TEXT UNIQUE, data BLOB)",
    "CREATE TABLE contents (name TEXT UNIQUE, data TEXT)",
    "UPDATE memos SET value = json_extract(value, '$.time') WHERE name = 'settled'",
    "DELETE FROM memos WHERE name GLOB 'status of *' OR name = 'reading since'",
)


def migrate(sql: Connection, folder: str) -> None:
    """`folder` is the ledger's. Afterwards no page of its file holds anything that was dropped."""
    with sql:
        sql.execute("BEGIN IMMEDIATE")
        version = sql.execute("PRAGMA user_version").fetchone()[0]  # another hook may have got there first
        if version == 1:
            _from_1_to_2(sql)
        if version <= 2:
            _From2To3(sql, folder).migrate()
    sql.execute("VACUUM")


def _from_1_to_2(sql: Connection) -> None:
    for call_id, data in sql.execute("SELECT id, data FROM calls WHERE state != 'read'").fetchall():
        sql.execute("UPDATE calls SET data = ? WHERE id = ?", (json.dumps(_flat_call(json.loads(data))), call_id))
    sql.execute("UPDATE calls SET state = 'wrote' WHERE state = 'ran'")  # writing prose did not count as writing
    sql.execute("DELETE FROM memos WHERE name = 'checked policy'")
    sql.execute(
        """UPDATE memos SET name = 'standing marks', value = '{"is_off": ' || value || '}' WHERE name = 'is off'"""
    )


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


class _From2To3:
    """Checksums become ids, and of all the texts only those of the agent's own changes stay."""

    def __init__(self, sql: Connection, folder: str) -> None:
        self.sql = sql
        self.folder = folder

    def migrate(self) -> None:
        for statement in _FORMAT_3_TABLES:
            self.sql.execute(statement)
        rows = self.sql.execute("SELECT id, kind, data FROM events WHERE kind IN ('change', 'run')").fetchall()
        for row, kind, data in rows:
            convert = self._convert_change if kind == "change" else self._convert_run
            self.sql.execute("UPDATE events SET data = ? WHERE id = ?", (json.dumps(convert(json.loads(data))), row))
        for call_id, data in self.sql.execute("SELECT id, data FROM calls").fetchall():
            call = self._convert_call(json.loads(data))
            self.sql.execute("UPDATE calls SET data = ? WHERE id = ?", (json.dumps(call), call_id))
        self.sql.execute("UPDATE calls SET output = ? WHERE length(output)", (CUT_MARK.encode(),))
        self.sql.execute("DROP TABLE old_contents")
        self.sql.execute("PRAGMA user_version = 3")

    def _convert_change(self, change: Json) -> Json:
        root = change["root"]
        is_own = change.get("cause", "edit tool") in ("edit tool", "shell")
        if not is_own and change["cause"] != "tool":
            change["cause"] = "git"
        return change | {
            "path": change["path"].removeprefix(f"{root}/"),
            "before": self._convert_digest(change["before"], keeps_text=is_own),
            "after": self._convert_digest(change["after"], keeps_text=is_own),
            "repository": self._name_repository(root),
        }

    def _convert_run(self, run: Json) -> Json:
        """What an old run saw cannot be told, so it stays only for the log and the statistics."""
        return run | {"content": "lost"}

    def _convert_call(self, call: Json) -> Json:
        converted = {name: value for name, value in call.items() if name in CallRecord._fields and name != "writes"}
        for old_name, name in (("old_digest", "old_id"), ("new_digest", "new_id")):
            if call.get(old_name):
                converted[name] = self._convert_digest(call[old_name])
        for edge in call.keys() & {"before", "after"}:
            converted[edge] = {
                root: self._convert_snapshot(root, snapshot, f"{edge} {call['id']} {root}")
                for root, snapshot in call[edge].items()
            }
        return converted | {"command": masked_in_place(call.get("command", ""))}

    def _convert_snapshot(self, root: str, snapshot: Json, name: str) -> str:
        files = snapshot["files"].items()
        overlay = {path.removeprefix(f"{root}/"): self._convert_digest(digest) for path, digest in files}
        content = Content(snapshot["heads"].get(root, ""), overlay)
        self.sql.execute("REPLACE INTO contents VALUES (?, ?)", (name, json.dumps(content)))
        return name

    def _convert_digest(self, digest: str, *, keeps_text: bool = False) -> str:
        if digest == ABSENT:
            return ABSENT
        row = self.sql.execute("SELECT content FROM old_contents WHERE digest = ?", (digest,)).fetchone()
        if not row:
            return make_up_id(digest)
        blob = hash_blob(row[0])
        if keeps_text:
            self.sql.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (blob, row[0]))
        return f"{PLAIN} {blob}"

    def _name_repository(self, root: str) -> str:
        return worktrees.name_repository(root, self.folder) if os.path.isdir(root) else ""
