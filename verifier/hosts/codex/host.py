"""Codex behind the host interface."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from verifier.hosts.base import (
    Answer,
    CallEnded,
    CallStarting,
    Event,
    Host,
    OpaqueCall,
    PromptSubmitted,
    Result,
    SessionStarted,
    ShellCall,
    Stopping,
    Transcript,
    UnrecordedCall,
)
from verifier.hosts.codex import tools
from verifier.hosts.payloads import common_fields, table_at, text_at
from verifier.hosts.setup import Setup
from verifier.values import Json

NOT_IN_ITS_PAYLOADS = {"timestamp", "conversation_id", "sessionId"}


class Codex(Host):
    name, title = "codex", "Codex"
    can_ask = False  # it would let the call through

    def may_have_sent(self, payload: Json) -> bool:
        return NOT_IN_ITS_PAYLOADS.isdisjoint(payload)

    def has_sent(self, payload: Json, environ: Mapping[str, str]) -> bool:
        return os.path.basename(text_at(payload, "transcript_path")).startswith("rollout-")

    def parse(self, payload: Json, environ: Mapping[str, str], time: float) -> list[Event]:
        common = common_fields(payload, None, time)
        match common["name"]:
            case "SessionStart":
                return [SessionStarted(**common, source=text_at(payload, "source"))]
            case "UserPromptSubmit" if not common["agent"]:
                return [PromptSubmitted(**common, text=text_at(payload, "prompt"))]
            case "PreToolUse" | "PostToolUse":
                return _around_a_call(payload, common)
            case "Stop" | "SubagentStop":
                return [Stopping(**common, final_message=text_at(payload, "last_assistant_message"))]
        return []

    def render(self, event: Event, answer: Answer, environ: Mapping[str, str]) -> Json:
        response: Json = {}
        if answer.decision == "block" and isinstance(event, CallStarting):
            denial = {"permissionDecision": "deny", "permissionDecisionReason": answer.reason}
            response["hookSpecificOutput"] = {"hookEventName": event.name, **denial}
        elif answer.decision == "block":
            response = {"decision": "block", "reason": answer.reason}
        elif answer.context:
            response["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": answer.context}
        if answer.notice:
            response["systemMessage"] = answer.notice
        return response

    def read_transcript(
        self, path: str, cursor: Json | None = None, is_known: Callable[[str], bool] | None = None
    ) -> Transcript:
        from verifier.hosts.codex import rows, sessions
        from verifier.hosts.json_lines import JsonLines

        return JsonLines(sessions.files_by_agent(path), rows.CodexRows, cursor, is_known)

    def session_in(self, first_row: Json) -> str:
        return text_at(table_at(first_row, "payload"), "id") if first_row.get("type") == "session_meta" else ""

    def is_subagents(self, transcript: Path) -> bool:
        from verifier.hosts.codex import sessions

        return sessions.is_subagents(str(transcript))

    def current_session(self, environ: Mapping[str, str]) -> str:
        return environ.get("CODEX_SESSION_ID") or environ.get("CODEX_THREAD_ID", "")

    def transcripts_folder(self) -> Path:
        from verifier.hosts.codex import sessions

        return sessions.config_folder() / "sessions"

    def transcript_of(self, session: str) -> str:
        from verifier.hosts.codex import sessions

        return sessions.transcript_of(session)

    def transcripts_of_project(self, root: str) -> list[Path]:
        from verifier.hosts.codex import sessions

        return sessions.transcripts_of_project(root)

    def setup(self, root: str) -> Setup:
        from verifier.hosts.codex.setup import CodexSetup

        return CodexSetup(root)


def _around_a_call(payload: Json, common: Json) -> list[Event]:
    call_id, tool = text_at(payload, "tool_use_id"), text_at(payload, "tool_name")
    call = tools.call_of(call_id, tool, text_at(table_at(payload, "tool_input"), "command"), common["folder"])
    common = common | {"project_folder": tools.sessions_folder(common["transcript"], common["folder"])}
    events: list[Event] = []
    if parent := text_at(payload, "parent_tool_use_id") if tool == tools.PATCH else "":
        # A command that only calls apply_patch is never run, and never ends: this call takes its place.
        events.append(CallEnded(**common, call=OpaqueCall(id=parent, tool=tool), result=Result(is_refused=True)))
    if common["name"] == "PreToolUse":
        return [*events, CallStarting(**common, call=call or UnrecordedCall(id=call_id, tool=tool))]
    if isinstance(call, ShellCall):
        result = tools.result_of_command(call, text_at(payload, "tool_response"), common["transcript"])
        return [CallEnded(**common, call=call, result=result)]
    return [CallEnded(**common, call=call, result=Result(status=0))] if call else []


HOST = Codex()
