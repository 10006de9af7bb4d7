"""What the hosts' payloads have in common. Each took Claude Code's as its model."""

import os

from verifier.errors import VerifierError
from verifier.git.contents import digest_of
from verifier.git.worktrees import real
from verifier.hosts.base import Call, EditCall, ShellCall
from verifier.system import PLATFORM_DIALECT, Dialect, native_path
from verifier.values import Json

MAX_COMMAND_CHARACTERS = 1_000_000
MAX_STATUS_DIGITS = 11


def common_fields(payload: Json, project_folder: str | None, time: float) -> Json:
    """Those of `Event`."""
    name = payload.get("hook_event_name")
    session = payload.get("session_id")
    if not (isinstance(name, str) and isinstance(session, str) and session):
        raise VerifierError("the hook's event has no hook_event_name or no session_id")
    folder = real(native_path(payload.get("cwd") or "."))
    return {
        "name": name,
        "session": session,
        "agent": text_at(payload, "agent_id"),
        "folder": folder,
        "project_folder": native_path(project_folder or folder),
        "transcript": text_at(payload, "transcript_path"),
        "time": time,
    }


def text_at(table: Json, key: str) -> str:
    return str(table.get(key) or "")


def table_at(table: Json, key: str) -> Json:
    return found if isinstance(found := table.get(key), dict) else {}


def tables_at(table: Json, key: str) -> list[Json]:
    items = table.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def parse_status(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) <= MAX_STATUS_DIGITS else None


def resolve_path(folder: str, path: str) -> str:
    return os.path.join(folder, native_path(os.path.expanduser(path.replace("\0", ""))))


def shell_call(call_id: str, tool: str, command: str, dialect: Dialect = PLATFORM_DIALECT) -> ShellCall:
    return ShellCall(id=call_id, tool=tool, command=command[:MAX_COMMAND_CHARACTERS], dialect=dialect)


def with_likeness(call: Call, agent: str, moment: object) -> Call:
    """For a host whose hooks give a call no id. `moment` is the host's own time for the event."""
    if isinstance(call, ShellCall):
        what = call.command
    elif isinstance(call, EditCall):
        what = "\0".join(real(edit.path) for edit in call.edits)  # the person may change the text as they approve it
    else:
        what = call.tool
    likeness = digest_of(f"{agent}\0{what}".encode(errors="replace"))
    return call._replace(id=f"{likeness}@{moment}", likeness=likeness)
