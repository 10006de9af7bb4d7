"""Gemini CLI behind the host interface. Its hooks cannot tell a subagent's calls from the main agent's."""

from collections.abc import Mapping

from verifier.hosts.base import (
    Answer,
    CallEnded,
    CallStarting,
    Event,
    PromptSubmitted,
    SessionStarted,
    Stopping,
    UnrecordedCall,
    Waiting,
)
from verifier.hosts.gemini import tools
from verifier.hosts.gemini.rows import last_words
from verifier.hosts.gemini.sessions import GeminiTranscripts
from verifier.hosts.interface import Host
from verifier.hosts.payloads import common_fields, table_at, text_at, with_likeness
from verifier.values import MAIN, Json


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    transcripts = GeminiTranscripts()
    can_ask = False  # headless, it would wait for ever
    echoes_blocks = True

    def may_have_sent(self, payload: Json) -> bool:
        return "conversation_id" not in payload

    def has_sent(self, payload: Json, environ: Mapping[str, str]) -> bool:
        return "session_id" in payload and environ.get("GEMINI_SESSION_ID") == payload["session_id"]

    def parse(self, payload: Json, environ: Mapping[str, str], time: float) -> list[Event]:
        common = common_fields(payload, environ.get("GEMINI_PROJECT_DIR"), time)
        match common["name"]:
            case "SessionStart":
                return [SessionStarted(**common, source=text_at(payload, "source"))]
            case "BeforeAgent":
                return [PromptSubmitted(**common, text=tools.persons_words(text_at(payload, "prompt")))]
            case "BeforeTool" | "AfterTool":
                return _parse_call_event(payload, common)
            case "AfterAgent":
                return [Stopping(**common, final_message=_final_message(payload, common["transcript"]))]
            case "Notification" if payload.get("notification_type") == "ToolPermission":
                return [Waiting(**common, awaits="permission", message=text_at(payload, "message"))]
        return []

    def render_refusal(self, event: CallStarting, answer: Answer) -> Json:
        return {"decision": "deny", "reason": answer.reason}

    def current_session(self, environ: Mapping[str, str]) -> str:
        return ""  # its agent's shell is not told

    def is_agents_shell(self, environ: Mapping[str, str]) -> bool:
        return environ.get("GEMINI_CLI") == "1"


def _parse_call_event(payload: Json, common: Json) -> list[Event]:
    tool = text_at(payload, "tool_name")
    arguments = table_at(payload, "tool_input")
    call = tools.parse_call(tool, arguments, common["folder"])
    call = with_likeness(call, MAIN, payload.get("timestamp") or common["time"])
    common = common | {"folder": tools.commands_folder(arguments, common["folder"])}
    if common["name"] == "BeforeTool":
        return [CallStarting(**common, call=call)]
    text = text_at(table_at(payload, "tool_response"), "llmContent")
    if isinstance(call, UnrecordedCall):
        return [ended._replace(**common) for ended in tools.tasks_ended(tool, arguments, text)]
    return [CallEnded(**common, call=call, result=tools.parse_result(call, text))]


def _final_message(payload: Json, transcript: str) -> str:
    """The payload has all that the agent said since the prompt, with the answers that were sent back."""
    said = text_at(payload, "prompt_response")
    last = last_words(transcript)
    return last if last and said.rstrip().endswith(last.strip()) else said


HOST = Gemini()
