"""Claude Code's tool calls and their results. Hooks and transcripts give them alike."""

import re

from checks.model import CUT_MARK
from verifier.git.contents import read_end
from verifier.hosts.base import (
    Call,
    EditCall,
    FileEdit,
    OpaqueCall,
    ReadCall,
    Replacement,
    Result,
    Task,
    TaskEnded,
    UnrecordedCall,
)
from verifier.hosts.payloads import parse_status, resolve_path, shell_call, text_at
from verifier.system import posix_dialect
from verifier.values import Json

SHELLS = ("Bash", "PowerShell")
MONITOR = "Monitor"  # runs a command in the background
EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
# They change no file themselves. The calls of a subagent, a skill or a workflow have events of their own.
NEVER_WRITE = """
    Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch AskUserQuestion EnterPlanMode ExitPlanMode
    Agent Task Skill Workflow ListAgents SendMessage SubagentHandback EnterWorktree ExitWorktree StructuredOutput
    TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell SetGoal ReportFindings
    CronCreate CronDelete CronList ScheduleWakeup PushNotification ReadNotifications SendUserFile SendUserMessage
    ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool WaitForMcpServers
""".split()
# Where a line ends in one of these, status 1 is reported as a success, whichever command gave it.
FORGIVEN = ("grep", "egrep", "fgrep", "rg", "diff", "test", "[", "find", "git diff", "git grep")
FIRST_LINE = (None, 0, 1)  # as the offset of a read
NOTIFICATION = "<task-notification>"
NOT_THE_PERSONS = (
    NOTIFICATION,
    *("<local-command-", "<bash-", "<system-reminder>"),
    *("<teammate-message", "<cross-session-message", "<channel "),
)
MAX_NOTIFICATION_CHARACTERS = 5_000
_CUT_BANNER = r"(?:(?<!\n)\n++)?\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.\n*+"
_FOLDER_RESET = "Shell cwd was reset to "
_TASK_STATUS = "[exited with code "


def parse_call(call_id: str, tool: str, arguments: Json, folder: str) -> Call:
    path = text_at(arguments, "file_path") or text_at(arguments, "notebook_path")
    if tool in EDITORS and path:
        return EditCall(id=call_id, tool=tool, edits=(_parse_edit(resolve_path(folder, path), arguments),))
    if tool == "Read" and path:
        is_whole = not arguments.get("limit") and arguments.get("offset") in FIRST_LINE
        return ReadCall(id=call_id, tool=tool, path=resolve_path(folder, path), is_whole=is_whole)
    if tool in (*SHELLS, MONITOR) and (command := text_at(arguments, "command")):
        return shell_call(call_id, tool, command, "powershell" if tool == "PowerShell" else posix_dialect())
    if tool in (*NEVER_WRITE, *EDITORS, *SHELLS, MONITOR):
        return UnrecordedCall(id=call_id, tool=tool)
    return OpaqueCall(id=call_id, tool=tool)


def _parse_edit(path: str, arguments: Json) -> FileEdit:
    replacements = []
    for edit in arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]:
        match edit:
            case {"old_string": str(old), "new_string": str(new)}:
                replacements.append(Replacement(old, new, everywhere=bool(edit.get("replace_all"))))
    content = arguments.get("content")
    return FileEdit(path, new_text=content if isinstance(content, str) else None, replacements=tuple(replacements))


def result_of_response(tool: str, response: Json) -> Result:
    """The host calls it a success, which a failing pipe and a move to the background are too."""
    if task_id := response.get("taskId" if tool == MONITOR else "backgroundTaskId"):
        return Result(task=Task(id=str(task_id), output_file=str(response.get("backgroundOutputPath") or "")))
    output = read_end(str(response.get("persistedOutputPath") or ""))
    if not output:
        output = "\n".join(str(response.get(stream) or "") for stream in ("stdout", "stderr"))
        if "persistedOutputPath" in response:  # only its start is in the response
            output += CUT_MARK
    if response.get("interrupted"):
        return parse_result(None, output)
    is_forgiven = response.get("returnCodeInterpretation")  # such as "No matches found"
    return parse_result(1 if is_forgiven else 0, output)


def result_of_error(error: str) -> Result:
    first_line, _, output = error.removeprefix("Error: ").partition("\n")
    status = parse_status(first_line.removeprefix("Exit code ")) if first_line.startswith("Exit code ") else None
    half = output[: len(output) // 2].strip()
    if output.strip() == f"{half}\n\n{half}":  # as versions around 2.1.50 wrote it
        output = half
    return parse_result(status, error if status is None else output)


def parse_result(status: int | None, output: str) -> Result:
    if "truncated] ..." in output:
        output = re.sub(_CUT_BANNER, lambda _: CUT_MARK, output)
    before, _, last_line = output.rstrip().rpartition("\n")
    if last_line.startswith(_FOLDER_RESET):
        output = before
    return Result(status=status, output=output)


def saved_result(output_file: str) -> Result:
    output = read_end(output_file)
    before, mark, status = output.rstrip().rpartition(_TASK_STATUS)
    if mark and "\n" not in status:
        return parse_result(parse_status(status.removesuffix("]")), before)
    return parse_result(None, output)


def _status_in_summary(notification: str) -> int | None:
    """A monitor that printed something and then exited with 0 only says that its stream ended."""
    if re.search(r'<status>completed</status>\s*<summary>Monitor ".{0,1000}" stream ended</summary>', notification):
        return 0
    found = re.search(r"exit (?:code )?(\d+)\)?\s*</summary>", notification)
    return parse_status(found[1]) if found else None


def parse_notifications(message: str) -> list[TaskEnded]:
    """The background tasks that a message says have ended."""
    ended = []
    for whole in message.split(NOTIFICATION)[1:]:
        text = whole[:MAX_NOTIFICATION_CHARACTERS]
        tags = dict(reversed(re.findall(r"<([\w-]+)>([^<]*)</\1>", text)))  # the first of each name counts
        if tags.get("status", "running") != "running":
            ended.append(
                TaskEnded(
                    task_id=tags.get("task-id", ""),
                    call_id=tags.get("tool-use-id", ""),
                    output_file=tags.get("output-file", ""),
                    result=parse_result(_status_in_summary(text), ""),
                )
            )
    return ended
