"""Reads the recorder's calls into changes and runs. A call's output is dropped once it has been read."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from checks.commands.write_order import WriteOrder
from checks.evidence.read_call import read_call
from checks.file_table import is_inert
from checks.model import CLOCK_SLACK_S, Call, Effect, ParsedCall, Run, Writer
from checks.tasks.git_hooks import PUT_ASIDE
from verifier.attribute import own_command, rivals
from verifier.attribute.authorship import INSTANT, Diff, entries_of
from verifier.attribute.call_diff import CallDiffs
from verifier.attribute.git_bases import with_picked_files
from verifier.attribute.rivals import Rival, Write
from verifier.attribute.workspace import Workspace
from verifier.entries import Change, Entry, RunEntry
from verifier.errors import VerifierError, fault_notice
from verifier.git import listing, worktrees
from verifier.ledger import queries
from verifier.ledger.calls import RAN, READ, WROTE, CallRecord
from verifier.ledger.database import Kept
from verifier.record.records import as_logged

BATCH = 50  # calls in one transaction, so that a hook that runs out of time keeps what it has done
RECENT_PATHS = 100  # a command may be the step of any project that these lie in


class Reading(NamedTuple):
    entries: list[Entry]
    left: CallRecord  # what the ledger keeps of the call


class CallReader:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.ledger = workspace, workspace.ledger
        self.kept = Kept(self.ledger)
        self.latest: dict[str, str] = {}
        self.diffs = CallDiffs(self.latest, self.kept)
        self._meanwhile: list[tuple[str, CallRecord]] = []  # the calls that went on during a batch, with their states
        self._rivals: dict[str, Rival] = {}

    def read_all(self) -> None:
        """Those of every session, in the order of their ends."""
        calls = sorted([*self.ledger.calls.unread(WROTE), *self.ledger.calls.unread(RAN)], key=lambda call: call.ended)
        self.latest |= {change.path: change.after for change in queries.recent_changes(self.ledger)}
        for start in range(0, len(calls), BATCH):
            self._read_batch(calls[start : start + BATCH])

    def parse(self, call: CallRecord, output: str = "") -> ParsedCall:
        folders = [call.folder, *(posixpath.dirname(path) for path in list(self.latest)[-RECENT_PATHS:])]
        tree = self.workspace.projects(self._root(call)).tree
        steps = self.workspace.steps_at(folders)
        try:
            parsed = read_call(line_of(call, output), tree, steps, self.workspace.wrappers)
        except VerifierError:
            raise
        except Exception as error:  # it would come again at every stop, of every session
            self.ledger.memos(call.session).set_fault(fault_notice(error, self.ledger.folder))
            return ParsedCall(writers=(Writer(Effect.UNKNOWN),))
        return parsed._replace(
            runs=tuple(map(_as_stored, parsed.runs)), writers=tuple(map(_with_links, parsed.writers))
        )

    def _read_batch(self, calls: Sequence[CallRecord]) -> None:
        ignored = listing.ignored({call.path for call in calls if call.path})
        start, end = min(call.started for call in calls), calls[-1].ended + CLOCK_SLACK_S
        self._meanwhile = self.ledger.calls.during(start, end)
        readings = [Reading([], as_logged(call)) if call.path in ignored else self._read(call) for call in calls]
        with self.ledger.transaction():
            self.ledger.keep(self.kept)
            for call, reading in zip(calls, readings, strict=True):
                if self.ledger.calls.mark_as_read(call, reading.left):
                    queries.add(self.ledger, call.session, reading.entries)
        self.kept.clear()

    def _read(self, call: CallRecord) -> Reading:
        reading = self._of_edit(call) if call.path else self._of_command(call)
        self.latest |= {entry.path: entry.after for entry in reading.entries if isinstance(entry, Change)}
        return reading

    def _of_edit(self, call: CallRecord) -> Reading:
        root, left = self.workspace.root_of(call.path), as_logged(call)._replace(writes=rivals.writes_of_edit(call))
        if not root or call.old_digest == call.new_digest:
            return Reading([], left)
        return Reading([Change(call.ended, call.agent, root, call.path, call.old_digest, call.new_digest)], left)

    def _of_command(self, call: CallRecord) -> Reading:
        output = self.ledger.calls.output_of(call.id)
        parsed = self.parse(call, output)
        others = self._rivals_of(call) if parsed.writers and (call.before != call.after or not call.policy) else []
        is_beside_git = rivals.is_beside_git(parsed, others)
        diffs = self.diffs.of(call, parsed, self._root(call), is_beside_git=is_beside_git)
        undecided = set(call.held) or {diff.path for diff in diffs}
        parts = {diff.path: rivals.own_parts(diff, call, parsed, others) for diff in diffs if diff.path in undecided}
        own = [part for each in parts.values() for part in each or ()]
        entries = self._late_changes(call, parsed, own) if call.held else self._entries(call, parsed, own, output)
        if held := [path for path, each in parts.items() if each is None]:
            return Reading(entries, call._replace(held=held))
        writes = rivals.writes_of_command(call, parsed, diffs)
        return Reading(entries, as_logged(call)._replace(writes=writes, runs_git=rivals.runs_git(parsed)))

    def _entries(self, call: CallRecord, parsed: ParsedCall, diffs: Sequence[Diff], output: str) -> list[Entry]:
        root = self._root(call)
        is_on_record = queries.has_own_runs(self.ledger, call.started, call.ended)
        by_receipt = []
        if not is_on_record:
            by_receipt = list(own_command.runs_in(call, output, root, lambda folder: self.workspace.steps_at([folder])))
        entries = entries_of(call, parsed, diffs, root, ran_verify=is_on_record or bool(by_receipt))
        if parsed.runs and any(line in output for line in PUT_ASIDE):
            from verifier.attribute.stashes import without_unstaged

            worked_on = [path for path in (*self.latest, *(diff.path for diff in diffs)) if not is_inert(path)]
            entries = [without_unstaged(each, call, worked_on, self.workspace) for each in entries]
        return [*(self._resolved(each, call, parsed) for each in entries if self._matters(each)), *by_receipt]

    def _late_changes(self, call: CallRecord, parsed: ParsedCall, diffs: Sequence[Diff]) -> list[Entry]:
        """A stop that was settled meanwhile knew nothing of them, so they come after it."""
        settled_at = self.ledger.memos(call.session).settled_at()
        late = [diff._replace(not_before=max(diff.not_before, settled_at + INSTANT)) for diff in diffs]
        return entries_of(call, parsed._replace(runs=()), late, self._root(call))

    def _rivals_of(self, call: CallRecord) -> list[Rival]:
        beside = [(state, other) for state, other in self._meanwhile if rivals.overlap(call, other)]
        for state, other in beside:
            if other.id not in self._rivals:
                self._rivals[other.id] = self._as_rival(other, state)
        return [self._rivals[other.id] for _, other in beside if other.ended or not rivals.is_abandoned(other)]

    def _as_rival(self, call: CallRecord, state: str) -> Rival:
        if state == READ:
            return Rival(call, {path: Write(*write) for path, write in call.writes.items()}, call.runs_git)
        if call.path:
            return Rival(call, rivals.writes_of_edit(call) if call.ended else {})
        parsed = self.parse(call)
        diffs = self.diffs.of(call, parsed, self._root(call)) if call.ended else []
        return Rival(call, rivals.writes_of_command(call, parsed, diffs), rivals.runs_git(parsed), parsed)

    def _resolved(self, entry: Entry, call: CallRecord, parsed: ParsedCall) -> Entry:
        if isinstance(entry, RunEntry) and entry.write_order is WriteOrder.STASHED and entry.root:
            from verifier.attribute.stashes import with_stashed_content

            entry = with_stashed_content(entry, call, parsed, self.workspace, self.kept)
        if not (isinstance(entry, RunEntry) and entry.run.selection.since and entry.fingerprint):
            return entry
        tree = self.workspace.projects(entry.root).tree
        return with_picked_files(entry, call, parsed, tree, self.ledger.snapshot(entry.fingerprint))

    def _matters(self, entry: Entry) -> bool:
        """What git or a formatter wrote does only in a file that an agent has worked on."""
        return not isinstance(entry, Change) or entry.cause.is_own or entry.path in self.latest

    def _root(self, call: CallRecord) -> str:
        return self.workspace.root_of(call.folder) or self.workspace.root


def line_of(call: CallRecord, output: str) -> Call:
    return Call(
        command=call.command,
        folder=call.folder,
        output=output,
        status=call.status,
        started=call.started,
        ended=call.ended,
        runs_git_hooks=call.runs_git_hooks,
        powershell=call.dialect == "powershell",
        forgiven=tuple(call.forgiven),
    )


def _as_stored(run: Run) -> Run:
    return run._replace(selection=run.selection.with_paths(_real))


def _with_links(writer: Writer) -> Writer:
    return writer._replace(paths=(*writer.paths, *map(_real, writer.paths))) if writer.paths else writer


def _real(path: str) -> str:
    """A command may reach the project through a symbolic link, as `/tmp` is on macOS."""
    return path if "\0" in path else worktrees.real(path)
