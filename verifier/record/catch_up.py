"""Fills the ledger with what the hooks did not see, from the transcript and from the host's own list of tasks."""

import os
import time
from collections.abc import Iterable

from checks.model import CUT_MARK
from verifier.entries import TodoEntry
from verifier.git import worktrees
from verifier.hosts.base import (
    CallEnded,
    EditCall,
    Event,
    FileEdit,
    PromptSubmitted,
    Result,
    Spoke,
    Task,
    TaskEnded,
    TodosChanged,
)
from verifier.hosts.interface import Host
from verifier.ledger import queries
from verifier.ledger.calls import BACKGROUND, OPEN, WROTE, CallRecord
from verifier.record.edits import find_versions
from verifier.record.prompts import record_prompt
from verifier.record.recorder import Recorder
from verifier.record.records import records_of, with_result
from verifier.values import MAIN

PROMPT_LAG_S = 30  # between a prompt's row and its hook, either way round


class CatchUp:
    def __init__(self, recorder: Recorder, host: Host) -> None:
        self.recorder = recorder
        self.host = host
        self.ledger = recorder.ledger
        self.state = recorder.state
        self.final_message = ""  # the main agent's, unless it has worked on since
        self.folder = ""  # where the transcript says that the session works

    def with_transcript(self, path: str) -> None:
        cursor = self.state.transcript_cursor()
        since = self.state.switched_on_at()
        transcript = self.host.transcripts.read(path, cursor, self._is_known)
        for event in transcript.events():
            if event.agent == MAIN and isinstance(event, Spoke | PromptSubmitted):
                self.final_message = event.text if isinstance(event, Spoke) else ""
            if event.time >= since:
                self._adopt(event)
        self.folder = transcript.folder
        if transcript.cursor != cursor:
            self.state.set_transcript_cursor(transcript.cursor)

    def task_ended(self, event: TaskEnded) -> None:
        for call in self.calls(BACKGROUND):
            if event.is_about(call.task_id, call.id):
                call = call._replace(task_output=event.output_file or call.task_output)
                output = self.host.saved_result(call.task_output).output
                self._close_task(call, event.result, output or event.result.output)

    def with_tasks(self, running: Iterable[Task]) -> None:
        """A task that the host no longer lists has ended, though its notification may be yet to come."""
        ids = {task.id for task in running}
        for call in self.calls(BACKGROUND):
            if call.task_id not in ids:
                result = self.host.saved_result(call.task_output)
                self._close_task(call, result, result.output)

    def with_todos(self, event: TodosChanged) -> None:
        entry = TodoEntry(event.time, event.agent, event.todos, event.is_whole)
        queries.add(self.ledger, self.recorder.session, [entry])

    def close_open_calls(self, agent: str | None) -> None:
        """Their closing hook never came. What changed before the agent's next call is theirs."""
        for call in self.calls(OPEN):
            if agent not in (None, call.agent):
                continue
            ended = self.ledger.calls.start_of_next(call)
            if call.path and ended:  # refused, most likely, and the file may have been edited since
                self.recorder.drop(call.id)
            else:
                self.recorder.close(call._replace(ended=ended or time.time()), "")

    def calls(self, state: str) -> list[CallRecord]:
        return self.ledger.calls.unread(state, self.recorder.session)

    def _close_task(self, call: CallRecord, result: Result, output: str) -> None:
        """Its saved output may be gone by now, which does not mean that it printed nothing."""
        is_lost = not output and not os.path.isfile(call.task_output)
        self.recorder.close(with_result(call, result, time.time()), CUT_MARK if is_lost else output)

    def _is_known(self, call_id: str) -> bool:
        return self.ledger.calls.state_of(call_id) not in ("", OPEN)

    def _adopt(self, event: Event) -> None:
        if isinstance(event, TaskEnded):
            self.task_ended(event)
        elif isinstance(event, TodosChanged):
            self.with_todos(event)
        elif isinstance(event, PromptSubmitted) and (event.refuses_a_call or self._came_before_the_hooks(event)):
            record_prompt(self.recorder, event.text, event.time, adds_to_last=event.refuses_a_call)
        elif isinstance(event, CallEnded):
            event = self.recorder.identified(event, since=event.time - (event.result.duration or 0))
            if not self._is_known(event.call.id):
                self._adopt_call(event._replace(folder=worktrees.real(event.folder or self.recorder.root)))
            elif event.result.status is not None:
                self.ledger.calls.fill_in_status(event.call.id, event.result.status)

    def _came_before_the_hooks(self, prompt: PromptSubmitted) -> bool:
        first = self.state.first_prompt_at()
        return first is None or prompt.time + PROMPT_LAG_S < first

    def _adopt_call(self, event: CallEnded) -> None:
        records = records_of(event, self.recorder.session)
        if event.result.is_refused:
            for record in records:
                self.recorder.drop(record.id)
        elif isinstance(event.call, EditCall):
            for record, edit in zip(records, event.call.edits, strict=True):
                self._adopt_edit(record, edit)
        elif event.result.task:
            self.recorder.send_to_background(records[0])
        else:
            self.recorder.close(records[0], event.result.output)

    def _adopt_edit(self, record: CallRecord, edit: FileEdit) -> None:
        old, new = find_versions(edit, record.id)
        if self.recorder.may_keep_text(record.path):
            for version in (old, new):
                if version.text is not None:
                    self.ledger.keep_text(version.id, version.text)
        record = record._replace(old_id=old.id, new_id=new.id, clock_offset=self.ledger.clock_offset)
        self.ledger.calls.put(record, WROTE)
