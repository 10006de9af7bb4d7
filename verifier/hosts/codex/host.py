"""Codex behind the host interface."""

import os
from collections.abc import Mapping

from verifier.hosts.base import (
    CallEnded,
    CallStarting,
    Event,
    OpaqueCall,
    PromptSubmitted,
    Result,
    SessionStarted,
    ShellCall,
    Stopping,
    UnrecordedCall,
)
from verifier.hosts.codex import tools
from verifier.hosts.codex.sessions import CodexTranscripts
from verifier.hosts.interface import Host
from verifier.hosts.payloads import common_fields, table_at, text_at
from verifier.values import Json

NOT_IN_ITS_PAYLOADS = {"timestamp", "conversation_id", "sessionId"}


class Codex(Host):
    name = "codex"
    title = "Codex"
    transcripts = CodexTranscripts()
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
                return _parse_call_event(payload, common)
            case "Stop" | "SubagentStop":
                is_planning = payload.get("permission_mode") == "plan"
                final_message = text_at(payload, "last_assistant_message")
                return [Stopping(**common, final_message=final_message, is_planning=is_planning)]
        return []

    def current_session(self, environ: Mapping[str, str]) -> str:
        return environ.get("CODEX_SESSION_ID") or environ.get("CODEX_THREAD_ID", "")


def _parse_call_event(payload: Json, common: Json) -> list[Event]:
    tool = text_at(payload, "tool_name")
    command = text_at(table_at(payload, "tool_input"), "command")
    call = tools.parse_call(text_at(payload, "tool_use_id"), tool, command, common["folder"])
    common = common | {"project_folder": tools.sessions_folder(common["transcript"], common["folder"])}
    events: list[Event] = []
    if parent := text_at(payload, "parent_tool_use_id") if tool == tools.PATCH else "":
        # A command that only calls apply_patch is never run, and never ends: this call takes its place.
        events.append(CallEnded(**common, call=OpaqueCall(id=parent, tool=tool), result=Result(is_refused=True)))
    if common["name"] == "PreToolUse":
        return [*events, CallStarting(**common, call=call)]
    if isinstance(call, ShellCall):
        result = tools.result_of_command(call, text_at(payload, "tool_response"), common["transcript"])
        return [CallEnded(**common, call=call, result=result)]
    return [] if isinstance(call, UnrecordedCall) else [CallEnded(**common, call=call, result=Result(status=0))]


HOST = Codex()
