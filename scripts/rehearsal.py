"""Plays Claude Code's part against real hooks: for the demo, the tests and the benchmark."""

import json
import shlex
import time
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from verifier.hosts.stand_in import StandIn
from verifier.values import Json


class Rehearsal(StandIn):
    """The transcript goes into `home`."""

    def __init__(self, hook: str, root: Path, environment: Mapping[str, str], home: Path | None = None) -> None:
        super().__init__(hook, root, {"CLAUDE_PROJECT_DIR": str(root), **environment})
        self.transcript = (home or root.parent) / f"{self.session}.jsonl"

    def fire(self, event: str, **fields: object) -> Json:
        if not fields.get("agent_id"):
            self.transcribe(event, fields)
        common = {"session_id": self.session, "cwd": str(self.root), "transcript_path": str(self.transcript)}
        return dict(json.loads(self.deliver(event, json.dumps(common | {"hook_event_name": event} | fields)) or "{}"))

    def prompt(self, text: str = "Go on.") -> Json:
        return self.fire("UserPromptSubmit", prompt=text)

    def write(self, name: str, content: str, **fields: object) -> Json:
        """Returns the guard's answer, and obeys a denial."""
        call = call_of("Write", file_path=str(self.root / name), content=content) | fields
        if not (answer := self.fire("PreToolUse", **call)):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(content, "utf-8")
            self.fire("PostToolUse", **call, tool_response={})
        return answer

    def bash(self, command: str, instead: str = "", **fields: object) -> str:
        """Returns the output, or the reason for a denial. `instead` is run in the command's place."""
        call = call_of("Bash", command=command) | fields
        answer = self.fire("PreToolUse", **call).get("hookSpecificOutput", {})
        if answer.get("permissionDecision") == "deny":
            return str(answer["permissionDecisionReason"])
        started = time.monotonic()
        done = self.shell(f"bash -c {shlex.quote(instead or command)} 2>&1")
        call["duration_ms"] = (time.monotonic() - started) * 1000
        if done.returncode:
            self.fire("PostToolUseFailure", **call, error=f"Exit code {done.returncode}\n{done.stdout}")
        else:
            self.fire("PostToolUse", **call, tool_response={"stdout": done.stdout, "stderr": ""})
        return done.stdout

    def stop(self, final_message: str = "Done.", **fields: object) -> Json:
        return self.fire("Stop", **{"last_assistant_message": final_message, "background_tasks": []} | fields)

    def transcribe(self, event: str, fields: Json) -> None:
        call_id = fields.get("tool_use_id")
        if event == "UserPromptSubmit":
            self._add_row("user", fields["prompt"])
        elif event == "PreToolUse":
            use = {"type": "tool_use", "id": call_id, "name": fields["tool_name"], "input": fields["tool_input"]}
            self._add_row("assistant", [use])
        elif event.startswith("PostToolUse"):
            text = fields.get("error") or fields["tool_response"].get("stdout", "")
            result = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": "error" in fields}
            self._add_row("user", [result])
        elif event == "Stop":
            self._add_row("assistant", [{"type": "text", "text": fields["last_assistant_message"]}])

    def _add_row(self, role: str, content: object) -> None:
        row: Json = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": self.session, "cwd": str(self.root)}
        row |= {"timestamp": datetime.now(UTC).isoformat(), "message": {"role": role, "content": content}}
        with self.transcript.open("a", encoding="utf-8") as file:
            print(json.dumps(row, separators=(",", ":")), file=file)


def launcher_of(plugin: Path) -> str:
    return f"sh {shlex.quote((plugin / 'hooks/launch.sh').as_posix())} EVENT"


def call_of(tool: str, **arguments: str) -> Json:
    return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}


def is_block(answer: Json) -> bool:
    """For the answer to a stop, in either of its forms."""
    return answer.get("decision") == "block" or "additionalContext" in answer.get("hookSpecificOutput", {})
