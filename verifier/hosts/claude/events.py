"""A hook's payload as events."""

from collections.abc import Mapping

from verifier.hosts.base import (
    CallEnded,
    CallStarting,
    Event,
    PromptSubmitted,
    SessionStarted,
    Stopping,
    Task,
    UnrecordedCall,
    Waiting,
)
from verifier.hosts.claude import tools
from verifier.hosts.payloads import common_fields, table_at, tables_at, text_at
from verifier.values import Json

STOPS = ("Stop", "SubagentStop")
TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
# A prompt's source
THE_PERSON = ("user", "sdk")
SCHEDULED = ("loop_wakeup", "schedule_wakeup")
CUT_PROMPT = "… [+"  # ends a scheduled prompt that was cut short
RUNNING = ("running", "pending")
AWAITED: Json = {  # by a notification's type
    "permission_prompt": "permission",
    "worker_permission_prompt": "permission",
    "idle_prompt": "input",
    "elicitation_dialog": "input",
    "agent_needs_input": "input",
}
# Copilot, Cursor and others load Claude Code's hook settings, and add such fields.
OTHERS_FIELDS = {"timestamp", "sessionId", "turn_id", "conversation_id", "cursor_version"}


def may_be_its_own(payload: Json) -> bool:
    """`prompt_id` is its alone, and so outweighs a field that a later version may add."""
    is_codex = "/rollout-" in text_at(payload, "transcript_path")
    return "prompt_id" in payload or (OTHERS_FIELDS.isdisjoint(payload) and not is_codex)


def parse(payload: Json, environ: Mapping[str, str], time: float) -> list[Event]:
    common = common_fields(payload, environ.get("CLAUDE_PROJECT_DIR"), time)
    name = common["name"]
    if name in TOOL_EVENTS:
        return _parse_call_event(payload, common)
    if name in STOPS:
        return _parse_stop(payload, common)
    if name == "UserPromptSubmit":
        return _parse_prompt(payload, common)
    if name == "SessionStart":
        return [SessionStarted(**common, source=text_at(payload, "source"))]
    if name == "Notification" and (awaits := AWAITED.get(text_at(payload, "notification_type"))):
        return [Waiting(**common, awaits=awaits, message=text_at(payload, "message"))]
    return []


def _parse_call_event(payload: Json, common: Json) -> list[Event]:
    tool = text_at(payload, "tool_name")
    call = tools.parse_call(text_at(payload, "tool_use_id"), tool, table_at(payload, "tool_input"), common["folder"])
    if common["name"] == "PreToolUse":
        return [CallStarting(**common, call=call)]
    if isinstance(call, UnrecordedCall):
        return []
    if "error" in payload:
        result = tools.result_of_error(str(payload["error"]))
    else:
        result = tools.result_of_response(tool, table_at(payload, "tool_response"))
    if payload.get("is_interrupt"):
        result = result._replace(status=None)
    if isinstance(payload.get("duration_ms"), int | float):
        result = result._replace(duration=payload["duration_ms"] / 1000)
    return [CallEnded(**common, call=call, result=result)]


def _parse_prompt(payload: Json, common: Json) -> list[Event]:
    text = text_at(payload, "prompt").lstrip()
    source = text_at(payload, "source") or "user"  # the SDK's types promise it, and 2.1.358 does not send it
    if source in SCHEDULED:
        return [PromptSubmitted(**common, text="")]
    if source not in THE_PERSON or text.startswith(tools.NOT_THE_PERSONS) or common["agent"]:
        return [ended._replace(**common) for ended in tools.parse_notifications(text)]
    return [PromptSubmitted(**common, text=text)]


def _parse_stop(payload: Json, common: Json) -> list[Event]:
    if common["name"] == "SubagentStop" and not (common["agent"] and payload.get("agent_type")):
        return []  # one of the host's own, as for compaction
    crons = tables_at(payload, "session_crons")
    stop = Stopping(
        **common,
        final_message=text_at(payload, "last_assistant_message"),
        own_transcript=text_at(payload, "agent_transcript_path"),
        is_planning=payload.get("permission_mode") == "plan",
        scheduled_prompts=tuple(text_at(cron, "prompt").partition(CUT_PROMPT)[0] for cron in crons),
    )
    if not isinstance(payload.get("background_tasks"), list):
        return [stop]
    running = [task for task in tables_at(payload, "background_tasks") if task.get("status", "running") in RUNNING]
    tasks = tuple(Task(id=text_at(task, "id"), command=text_at(task, "command")) for task in running)
    awaits_subagent = any(task.get("type") in ("subagent", "workflow") for task in running)
    return [stop._replace(running_tasks=tasks, awaits_subagent=awaits_subagent)]
