"""The rows of a Copilot CLI transcript as events. Those of subagents are in the same file."""

from collections.abc import Iterator

from verifier.git.contents import read_end
from verifier.hosts.base import (
    CallEnded,
    EditCall,
    Event,
    PromptSubmitted,
    Result,
    SentBack,
    Spoke,
    Task,
    TaskEnded,
    UnrecordedCall,
)
from verifier.hosts.copilot import tools
from verifier.hosts.json_lines import Rows, parsed
from verifier.hosts.payloads import table_at, text_at, with_likeness
from verifier.values import MAIN, Json

NOISE = (b'{"type":"hook.', b'{"type":"session.usage', b'{"type":"system.message"', b'{"type":"assistant.turn_')
SEARCHED_FOR_TASKS_BYTES = 2_000_000
REFUSALS = ("denied", "rejected")


class CopilotRows(Rows):
    def may_matter(self, line: bytes) -> bool:
        return not line.startswith(NOISE)

    def read_events(self, row: Json) -> Iterator[Event]:
        self.advance_to(row)
        agent = text_at(row, "agentId")
        for event in self._read_fields(row.get("type"), table_at(row, "data"), agent):
            yield event._replace(agent=agent, time=self.time)

    def _read_fields(self, kind: object, data: Json, agent: str) -> Iterator[Event]:
        match kind, data:
            case "session.start" | "session.resume" | "session.context_changed", _:
                self.note_folder(table_at(data, "context").get("cwd") or data.get("cwd"))
            case "user.message", {"content": str(text)} if not agent:
                is_persons = text and data.get("source") in (None, "user") and not tools.is_notification(text)
                yield PromptSubmitted(text=text) if is_persons else SentBack()
            case "assistant.message", _:
                yield Spoke(text="" if data.get("toolRequests") else text_at(data, "content"))
            case "abort", _:
                yield Spoke()
            case "tool.execution_start", {"toolName": "task_complete"}:  # how a turn ends on autopilot
                yield Spoke(text=text_at(table_at(data, "arguments"), "summary"))
            case "tool.execution_start", {"toolCallId": str(call_id), "toolName": str(tool)}:
                if tool in tools.TASK_TOOLS or tool not in tools.NEVER_WRITE:
                    self.await_result(call_id, tool, data.get("arguments"))
            case "tool.execution_complete", {"toolCallId": str(call_id)} if call_id in self.pending:
                yield from self._result(self.pending.pop(call_id), data, agent)
            case "system.notification", _:
                yield SentBack()

    def _result(self, use: Json, data: Json, agent: str) -> Iterator[Event]:
        text = text_at(table_at(data, "result"), "content")
        call = tools.parse_call(use["tool"], use["arguments"], use["folder"])
        if isinstance(call, UnrecordedCall):
            yield from tools.tasks_ended(use["tool"], use["arguments"], text)
            return
        if data.get("success"):
            result = tools.parse_result(call, text)
        else:
            result = Result(is_refused=isinstance(call, EditCall) or table_at(data, "error").get("code") in REFUSALS)
        yield CallEnded(
            folder=use["folder"],
            call=with_likeness(call, agent, data["toolCallId"]),
            result=result._replace(duration=self.time - use["at"]),
        )


def running_tasks(transcript: str) -> tuple[Task, ...]:
    """Those whose end will wake the agent, as far as the transcript's end tells. None outlives the program."""
    rows = CopilotRows(MAIN, "", {}, None)
    running = {}
    for line in read_end(transcript, SEARCHED_FOR_TASKS_BYTES).rpartition('{"type":"session.resume"')[2].split("\n"):
        for event in rows.read_events(parsed(line)) if line.startswith('{"type":"tool.') else ():
            if isinstance(event, CallEnded) and event.result.task:
                running[event.result.task.id] = event.result.task
            elif isinstance(event, TaskEnded):
                running.pop(event.task_id, None)
    return tuple(running.values())
