"""One session of the client: its hooks, its transcript and its background work."""

import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

from scripts.in_process import run_hook
from tests.arena.script import Mismatch
from tests.helpers import ROOT

VERSION = "2.1.358"
HOOKS = json.loads((ROOT / "hooks/hooks.json").read_text("utf-8"))["hooks"]
TOOLS = ("Agent", "Bash", "Edit", "Read", "Write")


class Transcript:
    def __init__(self, path, common_fields, is_written=True):
        self.path, self._common_fields, self._is_written = path, common_fields, is_written

    def add(self, kind, folder, **fields):
        if not self._is_written:
            return
        stamp = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        row = fields | {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": stamp, "cwd": str(folder)}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps(row | self._common_fields, separators=(",", ":")), file=file)

    def add_message(self, role, content, folder, **fields):
        self.add(role, folder, message={"role": role, "content": content}, **fields)


class FakeHost:
    """`scratch` gets `events.jsonl`, with each event and its answer. `bin_folder` holds `verify`."""

    def __init__(self, folder, environment, flags, scratch, bin_folder):
        self.folder, self.scratch = folder, scratch
        self.session_id, self.prompt_id = str(uuid.uuid4()), str(uuid.uuid4())
        self.permission_mode = value_of(flags, "--permission-mode") or "default"
        self.tools = [tool for tool in TOOLS if tool != value_of(flags, "--disallowedTools")]
        self.keeps_transcripts = "--no-session-persistence" not in flags
        self.background = []  # the commands and subagents whose end the agent has not heard of
        self.commands = []  # all that were started
        self.answers = []  # of the hook, where it said anything

        self.config_folder = Path(environment["HOME"], ".claude")
        path = self.config_folder / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder)) / f"{self.session_id}.jsonl"
        self.transcript = self.open_transcript(path, isSidechain=False)

        (scratch / "env.sh").touch()
        common = environment | {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.session_id}
        client = f"claude-code_{VERSION.replace('.', '-')}"
        self.shell_environment = common | {"AI_AGENT": f"{client}_agent", "GIT_EDITOR": "true"}
        self._hook_environment = common | {
            "AI_AGENT": f"{client}_harness",
            "CLAUDE_PROJECT_DIR": str(folder),
            "VERIFIER_BIN": str(bin_folder),
        }

    def open_transcript(self, path, **fields):
        return Transcript(path, fields | {"sessionId": self.session_id, "version": VERSION}, self.keeps_transcripts)

    def start(self, source):
        self.fire("SessionStart", self.folder, source=source)

    def fire(self, event, folder, **fields):
        """Return the hook's answer. An event that the plugin does not subscribe to gets none."""
        if not any(re.search(group.get("matcher", ""), fields.get("tool_name", "")) for group in HOOKS.get(event, [])):
            return {}
        payload = {"session_id": self.session_id, "transcript_path": str(self.transcript.path), "cwd": str(folder)}
        environment = self._hook_environment
        if event == "SessionStart":
            environment = environment | {"CLAUDE_ENV_FILE": str(self.scratch / "env.sh")}
        else:
            payload |= {"prompt_id": self.prompt_id, "permission_mode": self.permission_mode}
        payload |= {"hook_event_name": event, **fields}

        answer = json.loads(run_hook(json.dumps(payload), folder, environment) or "{}")
        with (self.scratch / "events.jsonl").open("a", encoding="utf-8") as log:
            print(json.dumps({"event": payload, "answer": answer}), file=log)
        if answer:
            self.answers.append(answer)
        if "Verifier error" in answer.get("systemMessage", ""):
            raise Mismatch("crashed", f"{event}: {answer['systemMessage']}")
        return answer

    def close(self):
        for command in self.commands:
            command.kill()


def value_of(flags, name):
    return flags[flags.index(name) + 1] if name in flags else None
