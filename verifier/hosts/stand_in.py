"""Plays a host's part against real hooks."""

import json
import os
import subprocess
import uuid
from collections.abc import Mapping
from pathlib import Path

from verifier.system import find_bash
from verifier.values import Json

TIMEOUT_S = 150  # the first event may install the dependencies
NOT_INHERITED = ("CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_", "GIT_", "AI_AGENT")


class StandIn:
    """`hook` is a shell command, in which EVENT stands for the event's name."""

    def __init__(self, hook: str, root: Path, environment: Mapping[str, str]) -> None:
        self.hook = hook
        self.root = root
        self.session = str(uuid.uuid4())
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        self.environment = {**inherited, **environment}

    def commit_all(self) -> None:
        git = "git -c user.name=verifier -c user.email=verifier@example.invalid -c commit.gpgsign=false -c gc.auto=0"
        self.shell(f"git init -q --template= && git add -Af && {git} commit -qnm start").check_returncode()

    def shell(self, command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [find_bash() or "sh", "-c", command],
            input=stdin,
            cwd=self.root,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_S,
        )

    def deliver(self, event: str, payload: str) -> str:
        """Returns what the hook prints."""
        done = self.shell(self.hook.replace(" EVENT", f" {event}"), payload)
        done.check_returncode()
        return done.stdout

    def send(self, event: str, **fields: object) -> Json:
        """Returns the fields of all the lines that the hook prints."""
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.root), **fields}
        lines = self.deliver(event, json.dumps(payload)).splitlines()
        return {name: value for line in lines for name, value in json.loads(line).items()}
