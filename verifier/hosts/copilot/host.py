"""Copilot CLI behind the host interface. Hooks that are set under Claude Code's names get payloads much like its."""

import os
from collections.abc import Mapping

from verifier.hosts.base import (
    Answer,
    CallEnded,
    CallStarting,
    Event,
    PromptSubmitted,
    Result,
    SessionStarted,
    Stopping,
    UnrecordedCall,
    Waiting,
)
from verifier.hosts.copilot import tools
from verifier.hosts.copilot.rows import running_tasks
from verifier.hosts.copilot.sessions import TRANSCRIPT, CopilotTranscripts, read_todos
from verifier.hosts.interface import Host
from verifier.hosts.json_lines import awaited_row, row_time
from verifier.hosts.payloads import common_fields, table_at, text_at, with_likeness
from verifier.values import Json

NOT_IN_ITS_PAYLOADS = {"tool_use_id", "conversation_id"}
AWAITED: Json = {"permission_prompt": "permission", "elicitation_dialog": "input"}  # by a notification's type
STOP_PATIENCE_S = 15  # the usual lag is a tenth of a second
NO_ANSWER = "Verifier error: Copilot CLI's transcript lacks the agent's answer, so its claims were not checked."


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    transcripts = CopilotTranscripts()
    echoes_blocks = True

    def may_have_sent(self, payload: Json) -> bool:
        """VS Code loads the same hook files, and has other tools."""
        transcript = text_at(payload, "transcript_path") or TRANSCRIPT
        return NOT_IN_ITS_PAYLOADS.isdisjoint(payload) and os.path.basename(transcript) == TRANSCRIPT

    def has_sent(self, payload: Json, environ: Mapping[str, str]) -> bool:
        return "COPILOT_CLI" in environ and self.may_have_sent(payload)

    def parse(self, payload: Json, environ: Mapping[str, str], time: float) -> list[Event]:
        if "sessionId" in payload and "hook_event_name" not in payload:  # its own older form, which we never ask for
            return []
        payload = {"session_id": payload.get("sessionId"), **payload}  # a notification keeps the older name
        common = common_fields(payload, environ.get("COPILOT_PROJECT_DIR"), time)
        if common["agent"] == common["session"]:
            common["session"] = text_at(payload, "parent_agent_id") or common["session"]
        common["transcript"] = common["transcript"] or self.transcripts.find(common["session"])
        match common["name"]:
            case "SessionStart":
                return [SessionStarted(**common, source=text_at(payload, "source"))]
            case "UserPromptSubmit" if not common["agent"] and not tools.is_notification(text_at(payload, "prompt")):
                return [PromptSubmitted(**common, text=text_at(payload, "prompt"))]
            case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
                return _parse_call_event(payload, common)
            case "Stop" if not common["agent"]:  # a subagent's is followed by its SubagentStop
                return [_main_agents_stop(payload, common)]
            case "SubagentStop" if common["agent"]:
                return [Stopping(**common, final_message=text_at(payload, "last_assistant_message"))]
            case "Notification" if awaits := AWAITED.get(text_at(payload, "notification_type")):
                return [Waiting(**common, awaits=awaits, message=text_at(payload, "message"))]
        return []

    def render(self, event: Event, answer: Answer, environ: Mapping[str, str]) -> Json:
        """It has every field at the top level."""
        response = super().render(event, answer._replace(notice=""), environ)
        response |= response.pop("hookSpecificOutput", {})
        response.pop("hookEventName", None)
        return response

    def aside(self, answer: Answer) -> Json:
        """It ignores a response's `systemMessage`, but shows a hook's progress."""
        return {"type": "progress", "message": answer.notice} if answer.notice else {}

    def current_session(self, environ: Mapping[str, str]) -> str:
        return environ.get("COPILOT_AGENT_SESSION_ID", "")


def _parse_call_event(payload: Json, common: Json) -> list[Event]:
    tool = text_at(payload, "tool_name")
    arguments = payload.get("tool_input")
    call = tools.parse_call(tool, arguments, common["folder"])
    call = with_likeness(call, common["agent"], payload.get("timestamp") or common["time"])
    if common["name"] == "PreToolUse":
        return [CallStarting(**common, call=call)]
    text = text_at(table_at(payload, "tool_result"), "text_result_for_llm")
    if isinstance(call, UnrecordedCall):
        return [ended._replace(**common) for ended in tools.tasks_ended(tool, arguments, text)]
    result = Result(output=text_at(payload, "error")) if "error" in payload else tools.parse_result(call, text)
    return [CallEnded(**common, call=call, result=result)]


def _main_agents_stop(payload: Json, common: Json) -> Stopping:
    """Only the transcript has the final message. It is up to date once it tells of this very hook."""
    transcript = common["transcript"]
    stop_row = awaited_row(transcript, '"agentStop"', str(round(row_time(payload) * 1000)), patience_s=STOP_PATIENCE_S)
    return Stopping(
        **common,
        running_tasks=running_tasks(transcript) or None,
        todos=read_todos(transcript),
        fault=NO_ANSWER if transcript and not stop_row else "",
    )


HOST = Copilot()
