"""Records what a session's prompts and calls do, without judging it."""

import os
from collections.abc import Mapping

from checks.model import CUT_MARK
from verifier.errors import VerifierError, fault_notice
from verifier.git import snapshots, worktrees
from verifier.git.contents import changed_at, digest_of_file
from verifier.git.snapshots import Snapshot
from verifier.hosts.base import CallEnded
from verifier.ledger.calls import BACKGROUND, OPEN, RAN, READ, WROTE, CallRecord
from verifier.ledger.database import Kept, Ledger
from verifier.policy import sources, texts
from verifier.record import large_worktrees
from verifier.record.read_only import only_reads
from verifier.record.records import as_logged
from verifier.values import MAX_OUTPUT_CHARACTERS


class Recorder:
    def __init__(self, ledger: Ledger, session: str, root: str) -> None:
        self.ledger, self.session, self.root = ledger, session, root
        self.memos = ledger.memos(session)

    def prompt(self, text: str, when: float, adds_to_last: bool = False) -> None:
        """A prompt of the person's own."""
        from verifier.record.prompts import marks_of

        with self.ledger.transaction():
            marks, standing = marks_of(text, self.memos.standing_marks(), adds_to_last)
            self.memos.set_standing_marks(standing)
            self.ledger.add_prompt(self.session, when, marks)

    def identified(self, event: CallEnded, since: float = 0.0) -> CallEnded:
        """With the id that its start was recorded under, where the host gives each event another."""
        if not event.call.likeness:
            return event
        recorded = self.ledger.calls.latest_like(event.call.likeness, self.session, since, event.time)
        return event._replace(call=event.call._replace(id=recorded or event.call.id))

    def open(self, call: CallRecord) -> None:
        if not call.path and only_reads(call.command):
            return
        kept = Kept(self.ledger)
        call = self._with_before(call._replace(policy=texts.of_worktree(self.root).digest()), kept)
        with self.ledger.transaction():
            if not self.memos.policy_texts():
                sources.capture(self.memos, self.root)
            self.ledger.keep(kept)
            self.ledger.calls.put(call, OPEN)

    def send_to_background(self, call: CallRecord) -> None:
        opened = self.ledger.calls.unended(call.id) or call
        self.ledger.calls.put(opened._replace(task_id=call.task_id, task_output=call.task_output), BACKGROUND)

    def drop(self, call_id: str) -> None:
        """For a call that never ran."""
        if opened := self.ledger.calls.unended(call_id):
            self.ledger.calls.put(as_logged(opened), READ)

    def close(self, ended: CallRecord, output: str) -> None:
        """`ended` says how and when."""
        opened = self.ledger.calls.unended(ended.id)
        if not opened or not opened.policy:
            self._close_unopened(ended, output)
            return
        kept = Kept(self.ledger)
        call = opened._replace(status=ended.status, ended=ended.ended, ran_from=ended.ran_from, forgiven=ended.forgiven)
        call = self._with_after(call, kept)
        policy = texts.of_worktree(self.root).digest()
        wrote = call.old_digest != call.new_digest or call.before != call.after or policy != call.policy
        with self.ledger.transaction():
            self.ledger.keep(kept)
            if policy != call.policy:
                self.memos.add_agents_policy(policy)
            self.ledger.calls.put(call, WROTE if wrote else RAN, _end_of(output))

    def _close_unopened(self, call: CallRecord, output: str) -> None:
        """For a command, file times stand in for the snapshots. An edit is left to the transcript."""
        if call.path:
            return
        if only_reads(call.command):
            self.ledger.calls.put(as_logged(call), READ)
        else:
            self.ledger.calls.put(call, WROTE, _end_of(output))

    def _roots(self, call: CallRecord) -> list[str]:
        """The worktree that the call starts in, and any other that it names."""
        roots = [worktrees.worktree_of(call.folder) or worktrees.worktree_of(self.root)]
        if worktrees.worktree_of(self.root):
            roots += [
                root for root in (self.root, *worktrees.siblings(self.root)) if os.path.basename(root) in call.command
            ]
        return [root for root in dict.fromkeys(roots) if root]

    def _with_before(self, call: CallRecord, kept: dict[str, bytes]) -> CallRecord:
        if call.path:
            return call._replace(old_digest=digest_of_file(call.path, kept))
        before, recalled = {}, []
        for root in filter(os.path.isdir, self._roots(call)):
            try:
                if status := large_worktrees.recall(self.ledger, root, call):
                    recalled.append(root)
                before[root] = snapshots.of_status(status or snapshots.status_of(root), kept)
            except VerifierError as error:
                self._note_fault(error)
        return call._replace(before=before, recalled=recalled, old_fingerprints=_fingerprints(before, kept))

    def _with_after(self, call: CallRecord, kept: dict[str, bytes]) -> CallRecord:
        if call.path:
            return call._replace(new_digest=digest_of_file(call.path, kept))
        before, after, old_fingerprints = dict(call.before), {}, dict(call.old_fingerprints)
        for root in filter(os.path.isdir, call.before):
            try:
                status = snapshots.status_of(root, before[root])
            except VerifierError as error:
                self._note_fault(error)
                continue
            large_worktrees.remember(self.ledger, root, status)
            after[root] = snapshots.of_status(status, kept, before[root])
            if root in call.recalled:
                before[root] = large_worktrees.completed(before[root], after[root], call.started)
                is_whole = before[root].heads[root] == status.heads[root]  # a commit hides what was dirty
                old_fingerprints[root] = snapshots.fingerprint_of(before[root], kept) if is_whole else ""
        call = call._replace(old_fingerprints=old_fingerprints, new_fingerprints=_fingerprints(after, kept))
        return _with_differences_only(call._replace(before=before, after=after))

    def _note_fault(self, error: VerifierError) -> None:
        self.memos.set_fault(fault_notice(error, self.ledger.folder))


def _fingerprints(taken: Mapping[str, Snapshot], kept: dict[str, bytes]) -> dict[str, str]:
    return {root: snapshots.fingerprint_of(snapshot, kept) for root, snapshot in taken.items()}


def _with_differences_only(call: CallRecord) -> CallRecord:
    """Drops the paths that stayed as they were, and notes when the others changed."""
    befores, afters = {}, {}
    times: dict[str, float] = {}
    for root, after in call.after.items():
        before = call.before[root]
        changed = [path for path, digest in after.files.items() if before.files.get(path) != digest]
        times |= {path: changed_at(path) for path in changed}
        if before.heads == after.heads:
            before = before._replace(files={path: before.files[path] for path in changed if path in before.files})
            after = after._replace(files={path: after.files[path] for path in changed})
        befores[root], afters[root] = before, after
    return call._replace(before=befores, after=afters, times=times)


def _end_of(output: str) -> str:
    if len(output) <= MAX_OUTPUT_CHARACTERS:
        return output
    return CUT_MARK + output[len(CUT_MARK) - MAX_OUTPUT_CHARACTERS :]
