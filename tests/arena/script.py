"""Plays a scenario's steps as the model and the person, and checks each verdict."""

from __future__ import annotations

import re
import subprocess
from abc import ABC, abstractmethod
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tests.arena.client import Json

DEFAULT_PROMPT = "Please make the change we discussed."
REFUSED = re.compile(r"<tool_use_error>|requires? approval|haven't granted|was blocked|sensitive file")
DENIED = re.compile(r"PreToolUse:\w+ hook|Hook PreToolUse")
COMMAND_IN_REASON = re.compile(r"^- .*?`([^`]+)`", re.MULTILINE)


class Mismatch(Exception):
    """The run left the script. `kind`: let through, false block, detail, crashed or broken."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


@dataclass
class Stage:
    """What all conversations of one scenario share."""

    client: Any
    root: Path
    env: dict[str, str]
    edits: dict[str, list[str]]
    helpers: list[Future[None]] = field(default_factory=list)


class Conversation(ABC):
    """The steps that are the same in every client. A subclass adds the others, each as a `do_` method."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.root = stage, stage.root
        self.reason = self.notice = ""

    def play(self, steps: list[Json]) -> None:
        for step in steps:
            verb, argument = next(iter(step.items()))
            try:
                getattr(self, f"do_{verb}")(argument, step)
            except Mismatch as mismatch:
                mismatch.add_note(f"at the step {step}")
                raise

    # The person

    def do_person(self, command: str, step: Json) -> None:
        done = subprocess.run(
            ["bash", "-c", command], cwd=self.root, env=self.stage.env, capture_output=True, text=True
        )
        output = done.stdout + done.stderr
        if done.returncode != step.get("exit", 0):
            raise Mismatch("detail", f"`{command}` exited {done.returncode}: {output[-300:]}")
        self._expect(step.get("shows"), output, f"`{command}`")

    # The model

    def do_read(self, path: str, step: Json) -> None:
        extra = {"limit": step["limit"]} if "limit" in step else {}
        self._check_denial(f"Read {path}", self._call("Read", {"file_path": str(self.root / path), **extra}), step)

    def do_edit(self, edit: str | list[str], step: Json) -> None:
        path, old, new = self.stage.edits[edit] if isinstance(edit, str) else edit
        path = str(Path(step.get("in", "")) / path)
        self.do_read(path, {})
        self._change("Edit", path, {"old_string": old, "new_string": new}, step)

    def do_write(self, file: list[str], step: Json) -> None:
        path, content = file
        if (self.root / path).exists():
            self.do_read(path, {})
        self._change("Write", path, {"content": content}, step)

    def do_bash(self, command: str, step: Json) -> None:
        extra = {"run_in_background": True} if step.get("background") else {}
        if "timeout_ms" in step:
            extra["timeout"] = step["timeout_ms"]
        output = self._call("Bash", {"command": command, "description": "Run", **extra})
        self._check_denial(f"`{command}`", output, step)
        if REFUSED.search(output) and not step.get("denied"):
            raise Mismatch("broken", f"`{command}` was refused: {output[:300]!r}")
        self._expect(step.get("shows"), output, f"`{command}`")

    def do_tool(self, call: list, step: Json) -> None:
        tool, arguments = call
        self._expect(step.get("shows"), self._call(tool, arguments), tool)

    def do_obey(self, *_: object) -> None:
        commands = COMMAND_IN_REASON.findall(self.reason)
        if not commands:
            raise Mismatch("detail", f"the reason lists no command: {self.reason!r}")
        for command in commands:
            self.do_bash(command, {})

    def do_block(self, message: str, step: Json) -> None:
        if not self._stop(message):
            raise Mismatch("let through", repr(message))
        self._expect(step.get("names"), self.reason, "the reason")
        self._expect(step.get("tells"), self.notice, "the notice")
        listed = "\n".join(line for line in self.reason.splitlines() if line.startswith("- "))
        for pattern in step.get("omits", []):
            if re.search(pattern, listed):
                raise Mismatch("detail", f"the reason lists {pattern!r}: {listed!r}")

    def do_allow(self, message: str, step: Json) -> None:
        if self._stop(message):
            raise Mismatch("false block", repr(self.reason[:400]))
        self._expect(step.get("tells"), self.notice, "the notice")
        if step.get("silent") and self.notice:
            raise Mismatch("detail", f"the person was told {self.notice!r}")
        if "tells" not in step and "Not verified" in self.notice:
            raise Mismatch("detail", f"released, not verified: {self.notice!r}")

    # Plumbing

    @abstractmethod
    def _call(self, tool: str, arguments: Json) -> str:
        """Call a tool, and return what the model is told."""

    @abstractmethod
    def _stop(self, message: str) -> bool:
        """End the turn with `message`, and set `reason` and `notice`. True if a hook sent the model back to work."""

    def _check_denial(self, call: str, output: str, step: Json) -> None:
        if bool(DENIED.search(output)) != step.get("denied", False):
            raise Mismatch("let through" if step.get("denied") else "false block", f"{call}: {output[:300]!r}")
        if step.get("denied"):
            self.reason = output
            self._expect(step.get("names"), output, "the denial")

    def _change(self, tool: str, path: str, arguments: Json, step: Json) -> None:
        output = self._call(tool, {"file_path": str(self.root / path), **arguments})
        if ("successfully" not in output) != step.get("denied", False):
            kind = "let through" if step.get("denied") else "false block"
            raise Mismatch(kind, f"{tool} {path}: {output[:300]!r}")
        self._expect(step.get("names"), output, "the denial")

    def _expect(self, patterns: str | list[str] | None, text: str, what: str) -> None:
        for pattern in [patterns] if isinstance(patterns, str) else patterns or []:
            if not re.search(pattern, text):
                raise Mismatch("detail", f"{what} lacks {pattern!r}: {text[-500:]!r}")
