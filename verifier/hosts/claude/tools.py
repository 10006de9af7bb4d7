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
    ShellCall,
    Task,
    TaskEnded,
    UnrecordedCall,
)
from verifier.hosts.payloads import MAX_COMMAND_CHARACTERS, path_from, status_in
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
_CUT_BANNER = r"\n*+\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.\n*+"
_FOLDER_RESET = "Shell cwd was reset to "
_TASK_STATUS = "[exited with code "


def call_of(call_id: str, tool: str, arguments: object, folder: str) -> Call | None:
    """None for a call that can change nothing."""
    if tool in NEVER_WRITE or not isinstance(arguments, dict):
        return None
    if tool in EDITORS:
        edit = _edit_of(arguments, folder)
        return EditCall(id=call_id, tool=tool, edits=(edit,)) if edit else None
    if tool not in (*SHELLS, MONITOR):
        return OpaqueCall(id=call_id, tool=tool)
    if not isinstance(arguments.get("command"), str):
        return None
    dialect = "powershell" if tool == "PowerShell" else posix_dialect()
    return ShellCall(id=call_id, tool=tool, command=arguments["command"][:MAX_COMMAND_CHARACTERS], dialect=dialect)


def unrecorded_call_of(call_id: str, tool: str, arguments: object, folder: str) -> UnrecordedCall:
    match arguments:
        case {"file_path": str(path), **rest} if tool == "Read" and "\0" not in path:
            is_whole = not rest.get("limit") and rest.get("offset") in FIRST_LINE
            return ReadCall(id=call_id, tool=tool, path=path_from(folder, path), is_whole=is_whole)
    return UnrecordedCall(id=call_id, tool=tool)


def _edit_of(arguments: Json, folder: str) -> FileEdit | None:
    path = arguments.get("file_path") or arguments.get("notebook_path")
    if not isinstance(path, str) or "\0" in path:
        return None
    replacements = []
    for each in arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]:
        match each:
            case {"old_string": str(old), "new_string": str(new)}:
                replacements.append(Replacement(old=old, new=new, everywhere=bool(each.get("replace_all"))))
    content = arguments.get("content")
    return FileEdit(
        path=path_from(folder, path),
        new_text=content if isinstance(content, str) else None,
        replacements=tuple(replacements),
    )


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
        return result_of(None, output)
    is_forgiven = response.get("returnCodeInterpretation")  # such as "No matches found"
    return result_of(1 if is_forgiven else 0, output)


def result_of_error(error: str) -> Result:
    first_line, _, output = error.removeprefix("Error: ").partition("\n")
    status = status_in(first_line.removeprefix("Exit code ")) if first_line.startswith("Exit code ") else None
    return result_of(status, error if status is None else output)


def result_of(status: int | None, output: str) -> Result:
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
        return result_of(status_in(status.removesuffix("]")), before)
    return result_of(None, output)


def _status_in_summary(notification: str) -> int | None:
    """A monitor that printed something and then exited with 0 only says that its stream ended."""
    if re.search(r'<status>completed</status>\s*<summary>Monitor ".*" stream ended</summary>', notification):
        return 0
    found = re.search(r"exit (?:code )?(\d+)\)?\s*</summary>", notification)
    return status_in(found[1]) if found else None


def notifications_in(message: str) -> list[TaskEnded]:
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
                    result=result_of(_status_in_summary(text), ""),
                )
            )
    return ended
