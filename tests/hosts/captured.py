"""A session as a real client sent it, played again against the hook in a copy of its project."""

import contextlib
import io
import json
import os
import re
from datetime import datetime
from pathlib import Path
from unittest import mock

from tests.helpers import FIXTURES
from tests.hosts.capture import HOME, PROJECT
from tests.session import Session
from verifier import hosts
from verifier.handlers.main import main as handle
from verifier.hosts.base import CallStarting, EditCall, Stopping


class Captured:
    def __init__(self, name, folder):
        self.host, self.person = hosts.host_named(name), Session.in_sample(folder)
        self.root = self.person.root
        self.environment = {key: value for key, value in self.person.environment.items() if "CLAUDE" not in key}
        self.hooks = [json.loads(line) for line in self._lines("hooks.jsonl")]
        self.rows = self._lines("transcript.jsonl")
        self.transcript = Path(self.hooks[-1]["payload"]["transcript_path"])
        self.transcript.parent.mkdir(parents=True)
        (self.transcript.parent.parent / ".project_root").write_text(str(self.root))  # as Gemini CLI leaves it
        self.transcript.write_text("".join(self.rows))

    def events(self):
        return [event for hook in self.hooks for event in self._events_of(hook)]

    def play(self, *callers, lose=lambda payload: False):
        """Returns the answers to the stops. Each of `callers` is the host of one installed hook."""
        answers = []
        for hook in self.hooks:
            self.transcript.write_text("".join(row for row in self.rows if written_at(row) <= hook["time"]))
            printed = [] if lose(hook["payload"]) else [self.answer(hook, caller) for caller in callers]
            for event in self._events_of(hook):
                if isinstance(event, Stopping):
                    answers += filter(None, printed)
                elif isinstance(event, CallStarting) and isinstance(event.call, EditCall):
                    carry_out(event.call, hook["time"])
        return answers

    def answer(self, hook, caller):
        with (
            mock.patch.dict(os.environ, self.environment, clear=True),
            mock.patch("time.time", return_value=hook["time"]),
            mock.patch("verifier.git.contents.change_time", lambda status: status.st_mtime),  # ctime cannot be set
            contextlib.redirect_stdout(io.StringIO()) as output,
        ):
            handle(json.dumps(hook["payload"]).encode(), caller)
        return {key: value for line in output.getvalue().splitlines() for key, value in json.loads(line).items()}

    def _events_of(self, hook):
        return self.host.parse(hook["payload"], self.environment, hook["time"])

    def _lines(self, name):
        text = (FIXTURES / "hosts" / self.host.name / name).read_text("utf-8")
        return text.replace(PROJECT, str(self.root)).replace(HOME, str(self.person.home)).splitlines(keepends=True)


def written_at(row):
    return max(datetime.fromisoformat(each).timestamp() for each in re.findall(r'"(\d{4}-[\d-]+T[\d:.]+Z)"', row))


def carry_out(call, time):
    for edit in call.edits:
        path = Path(edit.path)
        path.write_text(edit.applied_to(path.read_text() if path.exists() else ""))
        os.utime(path, (time, time))
