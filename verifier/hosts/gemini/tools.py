"""Gemini CLI's tool calls and their results. Hooks and transcripts give them alike."""

import os
import re

from checks.model import CUT_MARK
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
from verifier.system import is_process_running
from verifier.values import Json

POLL = "read_background_output"
# They change no file themselves. A subagent's calls have events of their own.
NEVER_WRITE = {
    *"read_file read_many_files list_directory grep_search glob web_fetch google_web_search".split(),
    *"write_todos update_topic ask_user enter_plan_mode exit_plan_mode invoke_agent activate_skill".split(),
    "list_background_processes",
    POLL,
}
FIRST_LINE = (None, 0, 1)
TRAILERS = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # from the last line up
WHOLE_LOG = "Full Log Output:\n"
_BACKGROUND = r"Command (?:moved to|is running in) background\W+PID: (\d+)"
_CUT_BANNER = r"(?:(?<!\n)\n++)?\.\.\. \[[\d,]+ characters omitted\] \.\.\.\n*+"


def parse_call(tool: str, arguments: Json, folder: str) -> Call:
    """It has yet to get an id."""
    match tool, arguments:
        case "run_shell_command", {"command": str(command)}:
            return shell_call("", tool, command)._replace(runs_git_hooks=False)  # it empties core.hooksPath
        case "write_file", {"file_path": str(path), "content": str(text)}:
            return EditCall(id="", tool=tool, edits=(FileEdit(path=resolve_path(folder, path), new_text=text),))
        case "replace", {"file_path": str(path), "old_string": str(old), "new_string": str(new)}:
            replacements = (Replacement(old=old, new=new, everywhere=bool(arguments.get("allow_multiple"))),)
            edit = FileEdit(path=resolve_path(folder, path), replacements=replacements)
            return EditCall(id="", tool=tool, edits=(edit,))
        case "read_file", {"file_path": str(path)}:
            is_whole = not arguments.get("end_line") and arguments.get("start_line") in FIRST_LINE
            return ReadCall(id="", tool=tool, path=resolve_path(folder, path), is_whole=is_whole)
    return UnrecordedCall(id="", tool=tool) if tool in NEVER_WRITE else OpaqueCall(id="", tool=tool)


def commands_folder(arguments: Json, folder: str) -> str:
    return os.path.normpath(resolve_path(folder, text_at(arguments, "dir_path"))).replace(os.sep, "/")


def parse_result(call: Call, response: str) -> Result:
    if not isinstance(call, ShellCall):
        return Result(status=0)
    text = _unwrapped(response)
    if background := re.match(_BACKGROUND, text):
        return Result(task=Task(id=background[1]))
    if not text.startswith("Output: "):  # it was cancelled, or never began
        return Result(output=text)
    output = text.removeprefix("Output: ")
    trailers = {}
    for name in TRAILERS:
        before, _, last_line = output.rpartition("\n")
        if before and last_line.startswith(f"{name}: "):
            trailers[name] = last_line.removeprefix(f"{name}: ")
            output = before
    status = None if "Signal" in trailers else parse_status(trailers.get("Exit Code", "0"))
    return Result(status=status, output="" if output == "(empty)" else re.sub(_CUT_BANNER, lambda _: CUT_MARK, output))


def tasks_ended(tool: str, arguments: Json, response: str) -> list[TaskEnded]:
    """It never says that a command in the background has ended, nor how. Its process and its output do."""
    process = parse_status(text_at(arguments, "pid"))
    if tool != POLL or not process or is_process_running(process):
        return []
    log = _unwrapped(response)
    output = log.removeprefix(WHOLE_LOG) if log.startswith(WHOLE_LOG) else CUT_MARK + log.partition("\n")[2]
    return [TaskEnded(task_id=str(process), result=Result(output=output))]


def persons_words(prompt: str) -> str:
    """Headless, what a hook said at the session's start is put before the first prompt."""
    return prompt.rpartition("</hook_context>")[2].lstrip() if prompt.startswith("<hook_context>") else prompt


def _unwrapped(response: str) -> str:
    _, opening, rest = response.partition("<untrusted_context>\n")
    return rest.rpartition("\n</untrusted_context>")[0] if opening else response
