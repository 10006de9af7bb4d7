"""Codex's tool calls and their results."""

import re

from checks.model import CUT_MARK
from verifier.git.worktrees import real
from verifier.hosts import patches
from verifier.hosts.base import Call, EditCall, OpaqueCall, Result, ShellCall
from verifier.hosts.json_lines import awaited_row, first_row
from verifier.hosts.payloads import shell_call, table_at, text_at
from verifier.system import posix_dialect
from verifier.values import Json

SHELL, PATCH = "Bash", "apply_patch"
_CUT_PREAMBLE = r"\A(?:Warning: truncated output .*\n)?Total output lines: \d+\n\n"
_CUT_BANNER = (
    r"…\d+ (?:tokens|chars) truncated…|\.\.\. (?:command output truncated for persistence|\d+ bytes omitted) \.\.\."
)


def call_of(call_id: str, tool: str, command: str, folder: str) -> Call | None:
    """None for a call that can change nothing. A patch comes as a command."""
    if tool == SHELL:
        call = shell_call(call_id, tool, command)
        return call if call.dialect == "powershell" else call._replace(dialect=posix_dialect())
    if tool == PATCH:
        edits = patches.edits_in(command, folder)
        return EditCall(id=call_id, tool=tool, edits=edits) if edits else None
    if tool.startswith("mcp__"):  # its own tools write only through those two
        return OpaqueCall(id=call_id, tool=tool)
    return None


def sessions_folder(transcript: str, folder_of_call: str) -> str:
    """A payload names only its command's folder, which may be in another repository. Hooks run in the session's."""
    here = real(".")
    began_in = text_at(table_at(first_row(transcript), "payload"), "cwd")
    return here if began_in and real(began_in) == here else folder_of_call


def result_of_command(call: ShellCall, response: str, transcript: str) -> Result:
    """A payload has no exit status, and only the output since the agent last looked. The transcript has both."""
    item: Json = {}
    if table_at(first_row(transcript), "payload").get("history_mode") == "paginated":  # else the status comes later
        item = table_at(table_at(awaited_row(transcript, '"CommandExecution"', f'"{call.id}"'), "payload"), "item")
    return result_of_item(item) if item else Result(output=with_cut_marks(response))


def result_of_item(item: Json) -> Result:
    if item.get("status") == "declined":
        return Result(is_refused=True)
    status, duration = item.get("exit_code"), table_at(item, "duration")
    result = Result(
        status=status if isinstance(status, int) and status >= 0 else None,
        output=with_cut_marks(text_at(item, "aggregated_output")),
    )
    match duration:
        case {"secs": int(seconds), "nanos": int(nanoseconds)}:
            return result._replace(duration=seconds + nanoseconds / 1e9)
    return result


def with_cut_marks(output: str) -> str:
    return re.sub(_CUT_BANNER, lambda _: CUT_MARK, re.sub(_CUT_PREAMBLE, "", output))
