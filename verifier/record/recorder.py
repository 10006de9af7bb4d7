"""Records what a session's prompts and calls do, without judging it."""

import itertools
from collections.abc import Iterable

from checks.file_table import is_kept
from checks.model import CUT_MARK
from checks.paths import is_within
from verifier.errors import VerifierError, fault_notice
from verifier.git import listing, worktrees
from verifier.git.contents import changed_at
from verifier.git.ids import hash_blob, read_file_id, read_small_file
from verifier.git.snapshots import MAX_UNTRACKED_FILES, take_snapshot
from verifier.hosts.base import CallEnded
from verifier.ledger.calls import BACKGROUND, OPEN, RAN, READ, WROTE, CallRecord
from verifier.ledger.database import Ledger
from verifier.policy import sources, texts
from verifier.record.read_only import only_reads
from verifier.record.records import as_logged
from verifier.record.watched import find_named_roots
from verifier.secrets import masked_for_storage
from verifier.values import ABSENT, MAX_COMPARED_FILES, MAX_OUTPUT_CHARACTERS, Content, blob_of

MAX_WATCHED_ROOTS = 4  # besides those that a call names


class Recorder:
    def __init__(self, ledger: Ledger, session: str, root: str) -> None:
        self.ledger = ledger
        self.session = session
        self.root = root
        self.state = ledger.state(session)

    def identified(self, event: CallEnded, since: float = 0.0) -> CallEnded:
        """With the id that its start was recorded under, where the host gives each event another."""
        if not event.call.likeness:
            return event
        recorded = self.ledger.calls.latest_like(event.call.likeness, self.session, since, event.time)
        return event._replace(call=event.call._replace(id=recorded or event.call.id))

    def open(self, call: CallRecord) -> None:
        if not call.path and only_reads(call.command):
            return
        call = call._replace(policy=texts.read_from_worktree(self.root).digest())
        old_text = None
        if call.path:
            call = call._replace(old_id=read_file_id(call.path))
            old_text = read_small_file(call.path) if self.may_keep_text(call.path) else None
        roots = self._find_roots(call)
        call = call._replace(repositories={root: worktrees.name_repository(root, self.ledger.folder) for root in roots})
        contents = {} if call.path else self._take_snapshots(roots)
        with self.ledger.transaction():
            if not self.state.policy_texts():
                sources.capture(self.state, self.root)
            call = call._replace(before={root: self.ledger.keep_content(contents[root]) for root in contents})
            self.ledger.calls.put(call, OPEN, old_text or b"")

    def send_to_background(self, call: CallRecord) -> None:
        opened = self.ledger.calls.unended(call.id) or call
        self.ledger.calls.put(opened._replace(task_id=call.task_id, task_output=call.task_output), BACKGROUND)

    def drop(self, call_id: str) -> None:
        """For a call that never ran."""
        if opened := self.ledger.calls.unended(call_id):
            self.ledger.calls.put(as_logged(opened), READ)

    def close(self, ended: CallRecord, output: str) -> None:
        """`ended` says how and when."""
        ended = ended._replace(clock_offset=self.ledger.clock_offset)
        opened = self.ledger.calls.unended(ended.id)
        if not opened or not opened.policy:
            self._close_unopened(ended, output)
            return
        call = opened._replace(
            status=ended.status,
            ended=ended.ended,
            ran_from=ended.ran_from,
            forgiven=ended.forgiven,
            clock_offset=ended.clock_offset,
        )
        contents = self._take_snapshots(call.before)
        policy = texts.read_from_worktree(self.root).digest()
        stored_output = _prepare_output(output)
        keeps_text = bool(call.path) and (bool(self.ledger.calls.output_of(call.id)) or self.may_keep_text(call.path))
        with self.ledger.transaction():
            call = self._close_edit(call, keeps_text) if call.path else self._close_command(call, contents)
            if policy != call.policy:
                self.state.add_agents_policy(policy)
            has_written = call.old_id != call.new_id or call.before != call.after or policy != call.policy
            self.ledger.calls.put(call, WROTE if has_written else RAN, stored_output)

    def may_keep_text(self, path: str) -> bool:
        """True for source and settings that lie in the session's folder or in a repository, and are not ignored."""
        if not is_kept(path) or not (is_within(path, self.root) or worktrees.repository_of(path)):
            return False
        try:
            return not listing.ignored([path])
        except VerifierError:
            return False

    def _close_unopened(self, call: CallRecord, output: str) -> None:
        """For a command, file times stand in for the snapshots. An edit is left to the transcript."""
        if call.path:
            return
        if only_reads(call.command):
            self.ledger.calls.put(as_logged(call), READ)
        else:
            self.ledger.calls.put(call, WROTE, _prepare_output(output))

    def _close_edit(self, call: CallRecord, keeps_text: bool) -> CallRecord:
        call = call._replace(new_id=read_file_id(call.path))
        if keeps_text and call.old_id != call.new_id:
            old_text = self.ledger.calls.output_of(call.id)
            if hash_blob(old_text) == blob_of(call.old_id):
                self.ledger.keep_text(call.old_id, old_text)
            self._keep_text(call.path, call.new_id)
        return call

    def _close_command(self, call: CallRecord, contents: dict[str, Content]) -> CallRecord:
        """Note when each dirty file that changed did so. Its text goes again if it proves to be another's change."""
        times: dict[str, float] = {}
        for root, after in contents.items():
            before = self.ledger.find_content(call.before[root]) or Content("")
            changed = {path: file_id for path, file_id in after.overlay.items() if before.overlay.get(path) != file_id}
            times |= {f"{root}/{path}": changed_at(f"{root}/{path}") for path in changed}
            for path in itertools.islice(filter(is_kept, changed), MAX_COMPARED_FILES):
                self._keep_text(f"{root}/{path}", changed[path])
        return call._replace(after={root: self.ledger.keep_content(contents[root]) for root in contents}, times=times)

    def _keep_text(self, path: str, file_id: str) -> None:
        text = read_small_file(path) if file_id != ABSENT else None
        if text is not None and hash_blob(text) == blob_of(file_id):
            self.ledger.keep_text(file_id, text)

    def _find_roots(self, call: CallRecord) -> list[str]:
        """Return the worktrees that a call may write to. For a command they include those that recent calls named."""
        own = worktrees.worktree_of(call.folder) or worktrees.worktree_of(self.root)
        earlier = self.state.watched_roots()
        named = find_named_roots(call, self.root)
        if not set(named) <= {self.root, *earlier}:
            self.state.set_watched_roots(list(dict.fromkeys([*named, *earlier]))[:MAX_WATCHED_ROOTS])
        if call.path:
            return named
        return [root for root in dict.fromkeys([own, worktrees.worktree_of(self.root), *named, *earlier]) if root]

    def _take_snapshots(self, roots: Iterable[str]) -> dict[str, Content]:
        """What cannot be seen is told at the next stop."""
        contents = {}
        for root in roots:
            if worktrees.repository_of(root) != root:  # it has been removed
                continue
            try:
                contents[root] = take_snapshot(root)
            except VerifierError as error:
                self.state.set_fault(fault_notice(error, self.ledger.folder))
                continue
            if contents[root].unwatched:
                self.state.set_fault(describe_unwatched(root, contents[root]))
        return contents


def describe_unwatched(root: str, content: Content) -> str:
    folder = repr(f"{root}/{content.unwatched[0]}")
    return (
        f"Verifier error: there are more than {MAX_UNTRACKED_FILES:,} untracked files, so new files in {folder}"
        " were not judged. Have git ignore them."
    )


def _prepare_output(output: str) -> bytes:
    """Return the end of an output, with its secrets masked."""
    if len(output) > MAX_OUTPUT_CHARACTERS:
        output = CUT_MARK + output[len(CUT_MARK) - MAX_OUTPUT_CHARACTERS :]
    return masked_for_storage(output).encode(errors="replace")
