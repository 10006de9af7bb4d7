"""A transcript's rows as events. The format is internal and changes, so a row of any other shape is passed over."""

import re
from collections.abc import Callable, Iterator

from checks.model import CUT_MARK
from verifier.entries import Todo
from verifier.hosts.base import (
    Call,
    CallEnded,
    EditCall,
    Event,
    PromptSubmitted,
    Result,
    SentBack,
    Spoke,
    SubagentStarted,
    Task,
    TaskEnded,
    TodosChanged,
    UnrecordedCall,
)
from verifier.hosts.claude import tools
from verifier.hosts.json_lines import HEAD_BYTES, Rows
from verifier.hosts.payloads import parse_status, table_at, tables_at, text_at
from verifier.hosts.todos import PENDING, read_whole_list
from verifier.values import Json

# Rows of these types can be large, and say nothing that another row does not.
NOISE = (b'"type":"bash_progress"', b'"type":"hook_progress"', b'"type":"file-history', b'"type":"api-request')
REFUSALS = (
    "<tool_use_error>",
    "The user doesn't want",
    "Permission to use",
    "Permission for this",
    "Claude requested permissions",
    "This command requires approval",
    "PreToolUse:",
    "Hook PreToolUse",
)
THE_PERSONS_WORDS = "To tell you how to proceed, the user said:\n"
TASK_TOOLS = ("Agent", "Task", "Workflow", "SendMessage", "TaskOutput", "BashOutput")
RESUMED_SUBAGENT = r'Agent "([^"]+)" .* in the background'
TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
MAX_TIMEOUT_PREAMBLE = 200  # characters before the host's word that a command timed out


class ClaudeRows(Rows):
    def __init__(self, agent: str, folder: str, pending: Json, is_known: Callable[[str], bool] | None) -> None:
        super().__init__(agent, folder, pending, is_known)
        self._last_result: dict[str, float] = {}
        self._is_planning = False

    def may_matter(self, line: bytes) -> bool:
        """Most of a transcript is the results of reading files."""
        head = line[:HEAD_BYTES]
        if b'"tool_use_id"' in head:
            return any(call_id.encode(errors="replace") in line for call_id in self.pending)
        return not any(mark in head for mark in NOISE)

    def read_events(self, row: Json, agent: str = "") -> Iterator[Event]:
        self.advance_to(row)
        agent = agent or self.agent
        if not agent and row.get("isSidechain"):
            agent = str(row.get("agentId") or "subagent")
        match row:
            case {"type": "assistant", "isApiErrorMessage": True}:  # no stop follows
                yield Spoke(agent=agent, time=self.time)
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                self.note_folder(row.get("cwd"))
                for block in blocks:
                    yield from self._said(block, agent, row)
            case {"type": "user", "message": {"content": str() | list() as content}}:
                yield from self._heard(content, agent, row)
                self.note_folder(row.get("cwd"))
            case {"type": "queue-operation", "operation": "enqueue", "content": str(text)}:  # not yet delivered
                yield from self._notifications(text, agent)
            case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": str(text)}}:
                yield from self._notifications(text, agent)
            case {"type": "attachment", "attachment": {"type": "hook_additional_context", "hookEvent": "Stop"}}:
                yield SentBack(agent=agent, time=self.time)
            case {"type": "progress", "data": {"agentId": str(subagent), "message": dict(inner)}}:
                yield from self.read_events(inner, subagent)  # older versions report a subagent's rows this way

    def _said(self, block: object, agent: str, row: Json) -> Iterator[Event]:
        match block:
            case {"type": "text", "text": str(text)} if _is_the_models(row):
                yield Spoke(
                    agent=agent,
                    time=self.time,
                    text=text,
                    session=text_at(row, "sessionId"),
                    id=text_at(row, "uuid"),
                    is_planning=self._is_planning,
                    is_copied=_is_copied(row),
                )
            case {"type": "tool_use", "id": str(call_id), "name": str(tool), "input": dict(arguments)}:
                yield Spoke(agent=agent, time=self.time)
                if tool in ("EnterPlanMode", "ExitPlanMode"):
                    self._is_planning = tool == "EnterPlanMode"
                if self._is_awaited(call_id, tool):
                    self.await_result(call_id, tool, arguments)

    def _is_awaited(self, call_id: str, tool: str) -> bool:
        is_of_interest = tool in (*TASK_TOOLS, *TODO_TOOLS) or tool not in tools.NEVER_WRITE
        return is_of_interest and not (self.is_known and self.is_known(call_id))

    def _heard(self, content: str | list[object], agent: str, row: Json) -> Iterator[Event]:
        if results := _find_blocks(content, "tool_result"):
            for block in results:
                yield from self._result(block, table_at(row, "toolUseResult"), agent)
            return
        text = _join_text(content).lstrip()
        is_hosts_own = row.get("isMeta") or row.get("isCompactSummary") or text.startswith(tools.NOT_THE_PERSONS)
        if "permissionMode" in row:
            self._is_planning = row["permissionMode"] == "plan"
        if "wakeupSource" in row and not agent:
            yield PromptSubmitted(time=self.time, text="")
        elif text.startswith(("Stop hook feedback", tools.NOTIFICATION)) or _is_from_a_machine(row):
            yield SentBack(agent=agent, time=self.time)
            yield from self._notifications(text, agent)
        elif text.startswith("[Request interrupted"):
            yield Spoke(agent=agent, time=self.time)
        elif text and not agent and not is_hosts_own:
            yield PromptSubmitted(time=self.time, text=text)

    def _notifications(self, text: str, agent: str) -> Iterator[Event]:
        for ended in tools.parse_notifications(text):
            yield ended._replace(agent=agent, time=self.time)

    def _result(self, block: Json, details: Json, agent: str) -> Iterator[Event]:
        call_id = text_at(block, "tool_use_id")
        text = _join_text(block.get("content"))
        if not (use := self.pending.pop(call_id, None)):
            return
        # Calls that were asked for together still run one after another.
        started = max(use["at"], self._last_result.get(agent, 0))
        self._last_result[agent] = self.time
        if use["tool"] in TASK_TOOLS:
            if event := _parse_task_result(call_id, use["arguments"], text, details):
                yield event._replace(agent=agent, time=self.time)
        elif use["tool"] in TODO_TOOLS:
            if not block.get("is_error"):
                yield _parse_todos(use["tool"], use["arguments"], text)._replace(agent=agent, time=self.time)
        else:
            call = tools.parse_call(call_id, use["tool"], use["arguments"], use["folder"])
            if isinstance(call, UnrecordedCall):
                return
            result = _parse_result(call, text, details, bool(block.get("is_error")))
            yield CallEnded(
                agent=agent,
                folder=use["folder"],
                time=self.time,
                call=_with_old_text(call, text, details),
                result=result._replace(duration=self.time - started),
            )
            if result.is_refused and not agent and (words := text.partition(THE_PERSONS_WORDS)[2]):
                yield PromptSubmitted(time=self.time, text=words, refuses_a_call=True)


def _is_from_a_machine(row: Json) -> bool:
    """Such as a message from another session or from a channel."""
    return table_at(row, "origin").get("kind") not in (None, "human", "unclassified")


def _is_the_models(row: Json) -> bool:
    """The client writes some answers itself, such as "No response requested.", and no stop follows those."""
    return bool(row["message"].get("model") != "<synthetic>")


def _is_copied(row: Json) -> bool:
    return "forkedFrom" in row or row.get("requestSessionId", row.get("sessionId")) != row.get("sessionId")


def _parse_result(call: Call, text: str, details: Json, is_error: bool) -> Result:
    if is_error and (isinstance(call, EditCall) or text.startswith(REFUSALS)):
        return Result(is_refused=True)
    if is_error:
        result = tools.result_of_error(text)
        if "[Request interrupted" in text or "Command timed out" in result.output[:MAX_TIMEOUT_PREAMBLE]:
            return result._replace(status=None)
        return result._replace(status=1) if result.status is None else result
    if not details.keys().isdisjoint(("stdout", "backgroundTaskId", "taskId")):
        return tools.result_of_response(call.tool, details)
    if call.tool == tools.MONITOR:
        return Result(task=Task(id=call.id))
    if text.startswith(("Command running in background", "Command was manually backgrounded")):
        return Result(task=Task(id=text.partition("ID: ")[2].partition(".")[0] or call.id))
    if text.startswith("<persisted-output>"):  # only its start is shown
        text += CUT_MARK
    result = tools.parse_result(0, text.removeprefix("(Bash completed with no output)"))
    return result._replace(forgiven=tools.FORGIVEN)  # only the details tell a true 0 from a forgiven 1


def _with_old_text(call: Call, text: str, details: Json) -> Call:
    if not isinstance(call, EditCall):
        return call
    old_text = details["originalFile"] if isinstance(details.get("originalFile"), str) else None
    creates = details.get("type") == "create" or text.startswith("File created")
    return call._replace(edits=(call.edits[0]._replace(old_text=old_text, creates=creates),))


def _parse_task_result(call_id: str, arguments: Json, text: str, details: Json) -> Event | None:
    if details.get("status") == "async_launched":
        return SubagentStarted(call_id=call_id, task_id=str(details.get("agentId") or details.get("taskId")))
    if resumed := re.match(RESUMED_SUBAGENT, text_at(details, "message")):
        return SubagentStarted(call_id=call_id, task_id=resumed[1])
    if "prompt" in arguments:
        return SubagentStarted(call_id=call_id, task_id=call_id, in_background=False)
    if "<status>completed" not in text and "<exit_code>" not in text:
        return None
    status = parse_status(text.partition("<exit_code>")[2].partition("<")[0])
    output = text.partition("<output>")[2].rpartition("</output")[0]
    task_id = str(arguments.get("task_id") or arguments.get("bash_id"))
    return TaskEnded(task_id=task_id, result=tools.parse_result(status, output))


def _parse_todos(tool: str, arguments: Json, text: str) -> TodosChanged:
    if tool == "TodoWrite":
        return read_whole_list(tables_at(arguments, "todos"), "content")
    if tool == "TaskCreate":
        number = text.partition("#")[2].partition(" ")[0]  # "Task #1 created successfully"
        return TodosChanged(todos=(Todo(number, text_at(arguments, "subject"), is_pending=True),))
    is_pending = arguments.get("status", PENDING) == PENDING and not arguments.get("owner")
    return TodosChanged(todos=(Todo(str(arguments.get("taskId")), is_pending=is_pending),))


def _find_blocks(content: object, kind: str) -> list[Json]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]


def _join_text(content: object) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in _find_blocks(content, "text") if isinstance(block.get("text"), str))
