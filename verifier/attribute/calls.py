"""Reads the recorder's calls into changes and runs. A call's output is dropped once it has been read."""

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from checks.ecosystems.file_kinds import is_snapshot, is_test
from checks.evidence.read_call import read_call
from checks.file_table import SOURCE, kind_of
from checks.model import CLOCK_SLACK_S, CUT_MARK, CommandLine, Effect, ParsedCall, Run, Step, Writer
from checks.paths import is_within, relative
from verifier.attribute import concurrent, own_command
from verifier.attribute.authorship import INSTANT, Diff, find_changes
from verifier.attribute.call_diff import CallDiffs
from verifier.attribute.concurrent import ConcurrentCall, Write
from verifier.attribute.project_files import ProjectFiles
from verifier.attribute.runs import order_runs, with_relative_paths
from verifier.attribute.seen import SeenContents
from verifier.attribute.suite_times import find_suite_times
from verifier.deadline import time_limit
from verifier.entries import Cause, Change, CommitEntry, RunEntry
from verifier.errors import fault_notice
from verifier.git import listing, worktrees
from verifier.ledger import queries
from verifier.ledger.calls import RAN, READ, WROTE, CallRecord
from verifier.record.records import as_logged
from verifier.values import ABSENT, PERSON, make_up_id

BATCH = 50  # calls in one transaction, so that a hook that runs out of time keeps what it has done
RECENT_PATHS = 100  # a command may be the step of any project that these lie in
MAX_HOOK_FAILURES = 5
MAX_READING_S = 2.5  # for one call

Found = Change | RunEntry | CommitEntry


class Reading(NamedTuple):
    entries: Sequence[Found]
    left: CallRecord  # what the ledger keeps of the call


class CallReader:
    def __init__(self, files: ProjectFiles) -> None:
        self.files = files
        self.ledger = files.ledger
        self.latest: dict[str, str] = {}  # the id of each file that an agent has worked on
        self.diffs = CallDiffs(self.latest, files)
        self._meanwhile: list[tuple[str, CallRecord]] = []  # the calls that went on during a batch, with their states
        self._concurrent: dict[str, ConcurrentCall] = {}

    def read_all(self) -> None:
        """Read those of every session, in the order of their ends."""
        calls = [*self.ledger.calls.unread(WROTE), *self.ledger.calls.unread(RAN)]
        calls.sort(key=lambda call: call.ended + call.clock_offset)
        if calls:
            self._note_latest(queries.load_recent_changes(self.ledger))
        for start in range(0, len(calls), BATCH):
            self._read_batch(calls[start : start + BATCH])

    def parse(self, call: CallRecord, output: str = "") -> ParsedCall:
        """A call that cannot be read, or not in time, is told of once. It must not hold up those after it."""
        tree = self.files.projects(self._find_root(call)).tree
        steps = self._find_steps(call)
        line = line_of(call, output)
        for attempt in (line, line._replace(output=CUT_MARK, status=None)):
            try:
                with time_limit(MAX_READING_S, "a command's result could not be read"):
                    return _with_real_paths(read_call(attempt, tree, steps, self.files.wrappers))
            except ImportError:  # the parser is still being installed
                raise
            except Exception as error:
                self.ledger.state(call.session).set_fault(fault_notice(error, self.ledger.folder))
        return ParsedCall(writers=(Writer(Effect.UNKNOWN),))

    def _read_batch(self, calls: Sequence[CallRecord]) -> None:
        edited = {call.path for call in calls if call.path and self._can_ask_git(call)}
        ignored = listing.ignored(edited)
        start = min(call.started for call in calls)
        self._meanwhile = self.ledger.calls.during(start, max(call.ended for call in calls) + CLOCK_SLACK_S)
        readings = []
        for call in calls:
            readings.append(self._read_edit(call, call.path in ignored) if call.path else self._read_command(call))
            self._note_latest(readings[-1].entries)
        with self.ledger.transaction():
            for call, reading in zip(calls, readings, strict=True):
                if self.ledger.calls.mark_as_read(call, reading.left):
                    entries = [self._with_repository(entry, call) for entry in reading.entries]
                    queries.add(self.ledger, call.session, entries, call.clock_offset)

    def _can_ask_git(self, edit: CallRecord) -> bool:
        root = self.files.root_of(edit.path)
        return self.files.is_in_git(root) and (root in edit.repositories or not edit.repositories)

    def _with_repository(self, entry: Found, call: CallRecord) -> Found:
        if isinstance(entry, CommitEntry):
            return entry
        if entry.root in call.repositories:
            return entry._replace(repository=call.repositories[entry.root])
        return entry._replace(repository=self.files.name_repository(entry.root))

    def _note_latest(self, entries: Sequence[Found]) -> None:
        self.latest |= {f"{entry.root}/{entry.path}": entry.after for entry in entries if isinstance(entry, Change)}

    def _read_edit(self, call: CallRecord, is_ignored: bool) -> Reading:
        root = next(iter(call.repositories), "") or self.files.root_of(call.path)
        left = as_logged(call)._replace(writes=concurrent.find_writes_of_edit(call))
        if not root or call.old_id == call.new_id:
            return Reading([], left)
        time = max(call.ended, self._find_earliest_time(call))
        change = Change(time, call.agent, root, relative(call.path, root), call.old_id, call.new_id)
        return Reading([change._replace(is_ignored=is_ignored)], left)

    def _read_command(self, call: CallRecord) -> Reading:
        output = self.ledger.calls.output_of(call.id).decode(errors="replace")
        parsed = self.parse(call, output)
        diffs = self.diffs.find(call, parsed, self._find_root(call))
        others = self._find_concurrent(call) if diffs else []
        undecided = set(call.held) or {diff.path for diff in diffs}
        parts = {
            diff.path: concurrent.find_own_parts(diff, call, parsed, others) for diff in diffs if diff.path in undecided
        }
        changes = self._find_changes(call, parsed, [part for found in parts.values() for part in found or ()])
        entries: list[Found] = [*filter(self._matters, changes)]
        if not call.held:
            entries += self._find_ignored_writes(call, parsed)
            entries += self._find_runs(call, parsed, diffs, changes, output)
            entries += find_commits(call, parsed)
        if held := [path for path, found in parts.items() if found is None]:
            return Reading(entries, call._replace(held=held))
        self._forget_others_texts(call, entries, others)
        writes = concurrent.find_writes_of_command(call, parsed, diffs)
        return Reading(entries, as_logged(call)._replace(writes=writes, runs_git=concurrent.runs_git(parsed)))

    def _find_runs(
        self, call: CallRecord, parsed: ParsedCall, diffs: Sequence[Diff], changes: Sequence[Change], output: str
    ) -> list[RunEntry]:
        root = self._find_root(call)
        if parsed.builds_image and call.status == 0 and root in call.after:
            self.ledger.state(call.session).set_image_content(root, call.after[root])
        seen = SeenContents(call, parsed, diffs, changes, self.files)
        ordered = order_runs(call, parsed, changes, [root, *call.after])
        runs = [seen.tie_to_content(run, output) for run in ordered]
        is_exact = len(parsed.writers) == 1 and bool(call.ran_from) and not call.task_id
        for step, seconds in find_suite_times(runs, self._find_steps(call), is_exact=is_exact):
            self.ledger.state(PERSON).set_suite_seconds(self.files.name_suite(step), seconds)
        if not queries.has_own_runs(self.ledger, call.started + call.clock_offset, call.ended + call.clock_offset):
            receipts = own_command.read_receipts(call, output, root, lambda folder: self.files.steps_at([folder]))
            runs += map(seen.tie_receipt, receipts)
        return list(map(with_relative_paths, runs))

    def _find_ignored_writes(self, call: CallRecord, parsed: ParsedCall) -> list[Change]:
        """No snapshot shows a source file that git ignores, but a command may name it."""
        written = {path for writer in parsed.writers if writer.effect is Effect.EDIT for path in writer.paths or ()}
        sources = [path for path in written - call.times.keys() if kind_of(path) == SOURCE and os.path.isfile(path)]
        changes = []
        for path in listing.ignored([path for path in sources if self.files.root_of(path) in call.after]):
            root = self.files.root_of(path)
            change = Change(
                call.ended, call.agent, root, relative(path, root), ABSENT, make_up_id(call.id), Cause.SHELL
            )
            changes.append(change._replace(is_ignored=True))
        return changes

    def _find_changes(self, call: CallRecord, parsed: ParsedCall, diffs: Sequence[Diff]) -> list[Change]:
        earliest = self._find_earliest_time(call)
        return find_changes(call, parsed, [diff._replace(not_before=max(diff.not_before, earliest)) for diff in diffs])

    def _find_earliest_time(self, call: CallRecord) -> float:
        """A stop that was settled before a call was read knew nothing of its changes, so they come after it."""
        return self.ledger.state(call.session).settled_at() - call.clock_offset + INSTANT

    def _forget_others_texts(
        self, call: CallRecord, entries: Sequence[Found], others: Sequence[ConcurrentCall]
    ) -> None:
        """The recorder kept the text of each file that changed during the call, not knowing whose change it was."""
        worked_on = {*self.latest, *(path for other in others for path in other.writes)}
        worked_on.update(f"{entry.root}/{entry.path}" for entry in entries if isinstance(entry, Change))
        for root, name in call.after.items():
            content = self.ledger.find_content(name) if call.times.keys() - worked_on else None
            for path, file_id in content.overlay.items() if content else ():
                if f"{root}/{path}" in call.times and f"{root}/{path}" not in worked_on:
                    self.ledger.forget_texts([file_id])

    def _find_concurrent(self, call: CallRecord) -> list[ConcurrentCall]:
        beside = [(state, other) for state, other in self._meanwhile if concurrent.overlap(call, other)]
        for state, other in beside:
            if other.id not in self._concurrent:
                self._concurrent[other.id] = self._describe(other, state)
        return [self._concurrent[other.id] for _, other in beside if other.ended or not concurrent.is_abandoned(other)]

    def _describe(self, call: CallRecord, state: str) -> ConcurrentCall:
        if state == READ:
            return ConcurrentCall(call, {path: Write(*write) for path, write in call.writes.items()}, call.runs_git)
        if call.path:
            return ConcurrentCall(call, concurrent.find_writes_of_edit(call) if call.ended else {})
        parsed = self.parse(call)
        diffs = self.diffs.find(call, parsed, self._find_root(call)) if call.ended else []
        writes = concurrent.find_writes_of_command(call, parsed, diffs)
        return ConcurrentCall(call, writes, concurrent.runs_git(parsed), parsed)

    def _matters(self, change: Change) -> bool:
        """What git or a formatter wrote does only in a file that an agent has worked on, or in what tests expect."""
        if change.cause is Cause.TOOL and (is_snapshot(change.path) or is_test(change.path)):
            return True
        return change.cause.is_own or f"{change.root}/{change.path}" in self.latest

    def _find_steps(self, call: CallRecord) -> list[Step]:
        recent = map(posixpath.dirname, list(self.latest)[-RECENT_PATHS:])
        return self.files.steps_at([call.folder, *recent])

    def _find_root(self, call: CallRecord) -> str:
        holders = [root for root in call.before if is_within(call.folder, root)]
        return max(holders, key=len, default="") or self.files.root_of(call.folder) or self.files.root


def find_commits(call: CallRecord, parsed: ParsedCall) -> list[CommitEntry]:
    if not parsed.commit:
        return []
    names = (failure.name for run in parsed.runs for failure in run.failures if failure.name)
    return [CommitEntry(call.ended, call.agent, parsed.commit, tuple(dict.fromkeys(names))[:MAX_HOOK_FAILURES])]


def line_of(call: CallRecord, output: str) -> CommandLine:
    return CommandLine(
        command=call.command,
        folder=call.folder,
        output=output,
        status=call.status,
        started=call.started,
        ended=call.ended,
        runs_git_hooks=call.runs_git_hooks,
        powershell=call.dialect == "powershell",
        zsh=call.dialect == "zsh",
        forgiven=tuple(call.forgiven),
    )


def _with_real_paths(parsed: ParsedCall) -> ParsedCall:
    """A command may reach the project through a symbolic link, as `/tmp` is on macOS."""
    return parsed._replace(
        runs=tuple(map(_with_real_selection, parsed.runs)), writers=tuple(map(_with_links, parsed.writers))
    )


def _with_real_selection(run: Run) -> Run:
    return run._replace(selection=run.selection.with_paths(_real))


def _with_links(writer: Writer) -> Writer:
    return writer._replace(paths=(*writer.paths, *map(_real, writer.paths))) if writer.paths else writer


def _real(path: str) -> str:
    return path if "\0" in path else worktrees.real(path)
