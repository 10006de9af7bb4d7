"""Copilot CLI's tool calls and their results. Hooks give some tools Claude Code's names, and transcripts their own."""

import os
import re

from checks.model import CUT_MARK
from verifier.git.contents import read_end
from verifier.hosts import patches
from verifier.hosts.base import (
    Call,
    EditCall,
    FileEdit,
    OpaqueCall,
    ReadCall,
    Replacement,
    Result,
    ShellCall,
    Task,
    TaskEnded,
    UnrecordedCall,
)
from verifier.hosts.payloads import parse_status, resolve_path, shell_call, text_at

SHELLS = ("Bash", "bash", "powershell")
KILLS = ("stop_bash", "stop_powershell")
TASK_TOOLS = ("read_bash", "read_powershell", *KILLS)
EDITORS = ("Edit", "Write", "edit", "create", "apply_patch", "str_replace_editor")
# They change no file themselves. A subagent's calls have events of their own.
NEVER_WRITE = {
    *TASK_TOOLS,
    *"Read Grep Glob WebFetch WebSearch TodoWrite AskUserQuestion Agent Task Skill".split(),
    *"view grep rg glob web_fetch web_search update_todo ask_user task skill list_bash list_powershell".split(),
    *"read_agent list_agents write_agent sql session_store_sql report_intent task_complete exit_plan_mode".split(),
    "fetch_copilot_cli_documentation",
}
_ENDING = r"<(?:shellId: .{1,200} )?(?:completed|exited) with exit code (-?\d+)>"
_RUNNING = r"<command [^<>]{0,200}?shellId: ([^\s>,]++)[^<>]*>"
_SAVED = r"Output too large to read at once \(.*?\)\. Saved to: (.+)"


def parse_call(tool: str, arguments: object, folder: str) -> Call:
    """It has yet to get an id."""
    match arguments:
        case {"command": str(command)} if tool in SHELLS:
            return shell_call("", tool, command)
        case {"path": str(path), **rest} if tool == "Read":
            return ReadCall(id="", tool=tool, path=resolve_path(folder, path), is_whole=not rest.get("view_range"))
    if tool in EDITORS and (edits := _parse_edits(arguments, folder)):
        return EditCall(id="", tool=tool, edits=edits)
    if tool in (*NEVER_WRITE, *EDITORS, *SHELLS):
        return UnrecordedCall(id="", tool=tool)
    return OpaqueCall(id="", tool=tool)


def _parse_edits(arguments: object, folder: str) -> tuple[FileEdit, ...]:
    match arguments:
        case str(patch) | {"input": str(patch)}:
            return patches.parse_patch(patch, folder)
        case {"path": str(path), "file_text": str(text)}:
            return (FileEdit(path=resolve_path(folder, path), new_text=text, creates=True),)
        case {"path": str(path), **rest} if rest.get("command") != "view":
            replacement = Replacement(old=str(rest.get("old_str") or ""), new=str(rest.get("new_str") or ""))
            return (FileEdit(path=resolve_path(folder, path), replacements=(replacement,)),)
    return ()


def parse_result(call: Call, text: str) -> Result:
    if not isinstance(call, ShellCall):
        return Result(status=0)
    result = _parse_command_result(text)
    if result.task and "in detached background" not in text:  # nothing waits for a detached one
        return result._replace(task=result.task._replace(command=call.command))
    return result


def tasks_ended(tool: str, arguments: object, text: str) -> list[TaskEnded]:
    """Once a command in the background ends, the host reads its output by itself."""
    if tool not in TASK_TOOLS or not isinstance(arguments, dict):
        return []
    result = Result() if tool in KILLS else _parse_command_result(text)
    has_ended = tool in KILLS or result.status is not None
    return [TaskEnded(task_id=text_at(arguments, "shellId"), result=result)] if has_ended else []


def is_notification(prompt: str) -> bool:
    return prompt.lstrip().startswith("<system_notification>")


def _parse_command_result(text: str) -> Result:
    """The last line says how it stands."""
    output, _, last_line = text.rstrip().rpartition("\n")
    if ending := re.fullmatch(_ENDING, last_line):
        return Result(status=parse_status(ending[1]), output=_whole(output))
    if running := re.fullmatch(_RUNNING, last_line):
        return Result(task=Task(id=running[1]))
    return Result(output=_whole(text))


def _whole(output: str) -> str:
    if not (saved := re.match(_SAVED, output)):
        return output
    if not os.path.isfile(saved[1]):
        return CUT_MARK
    return re.sub(rf"\n?{_ENDING}\s*\Z", "", read_end(saved[1]))
