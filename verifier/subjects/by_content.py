"""A history for work that no one session accounts for, such as a branch.

It leads from the base, through the content that each run on record saw, to the head. A run thus counts by what it
saw, and not by when it ran or in which worktree.
"""

from collections.abc import Collection, Mapping

from checks.commands.write_order import WriteOrder
from checks.file_table import is_lock_file
from verifier.attribute.workspace import Workspace
from verifier.entries import Cause, Change, Entry, RunEntry
from verifier.errors import VerifierError
from verifier.git import snapshots, worktrees
from verifier.git.comparison import Comparison
from verifier.git.contents import changed_at, digest_of, digest_of_file
from verifier.git.snapshots import Snapshot
from verifier.ledger import queries
from verifier.ledger.database import Kept
from verifier.subjects.elsewhere import MAX_DIFFERING_FILES, moved
from verifier.subjects.subject import Subject
from verifier.values import ABSENT, MAIN

MAX_CONTENTS = 20  # the latest that any runs saw

Differences = Mapping[str, tuple[str, str]]  # from the base: by path, the digest there and the digest here


def history_of(
    subject: Subject, workspace: Workspace, earlier: Mapping[str, str], only: Collection[str] | None = None
) -> list[Entry]:
    """`earlier` holds files that count from an older content than the base's. `only` leaves all other files out."""
    contents = Contents(subject, workspace, earlier, only)
    runs = queries.recent_runs(workspace.ledger)
    latest = list(dict.fromkeys(run.fingerprint for run in reversed(runs)))[:MAX_CONTENTS]
    history = Journey(subject.root, queries.recent_changes(workspace.ledger))
    for run in runs:
        seen = contents.seen_by(run) if run.fingerprint in latest else None
        if seen is not None and run.write_order is WriteOrder.STASHED:
            if run.fingerprint and seen == contents.at_head:
                run = run._replace(write_order=WriteOrder.AFTER)
            else:
                seen = {}
        if seen is not None:
            history.go_to(seen, run.time)
            history.entries.append(moved(run, subject.root) if run.fingerprint else run)
    history.go_to(contents.at_head, runs[-1].time if runs else 0)
    workspace.ledger.keep(contents.comparison.kept)
    workspace.take_as_present({each.path: each.after for each in history.entries if isinstance(each, Change)})
    return history.entries


class Contents:
    """How the head differs from the base, and how the content that a run saw did."""

    def __init__(
        self, subject: Subject, workspace: Workspace, earlier: Mapping[str, str], only: Collection[str] | None
    ) -> None:
        self.root, self.ledger, self.only = subject.root, workspace.ledger, only
        self.comparison = Comparison(Kept(self.ledger))
        self.worktree = Snapshot(heads={}, files={path: digest_of_file(path, self.comparison.kept) for path in earlier})
        if worktrees.repository_of(self.root):
            self.worktree = snapshots.take(self.root, self.comparison.kept)
        if subject.base is None:
            self.base = Snapshot(heads=self.worktree.heads, files=dict(earlier))
        else:
            self.base = snapshots.of_commit(self.root, subject.base)
        self.head = snapshots.of_commit(self.root, subject.head) if subject.head else self.worktree
        self.at_head = self._from_base(self.head)
        self._seen: dict[str, Differences | None] = {}

    def seen_by(self, run: RunEntry) -> Differences | None:
        """None for a run that can say nothing about the subject."""
        if not run.fingerprint:
            return self._by_file_times(run)
        if run.fingerprint not in self._seen:
            self._seen[run.fingerprint] = self._by_fingerprint(run)
        return self._seen[run.fingerprint]

    def _by_fingerprint(self, run: RunEntry) -> Differences | None:
        if not (seen := self.ledger.snapshot(run.fingerprint)):
            return None
        try:
            seen = self._as_committed(seen.moved(run.root, self.root))
            distance = min(len(self.comparison.committed(seen, each)) for each in (self.base, self.head))
            return self._from_base(seen) if distance <= MAX_DIFFERING_FILES else None
        except VerifierError:  # its commit is gone, or is another repository's
            return None

    def _as_committed(self, seen: Snapshot) -> Snapshot:
        """Git may hold a file in another form than the disk, and a large one goes by another name there."""
        clean = [path for path in seen.files if path not in self.worktree.files]
        committed = [path for path in clean if digest_of_file(path, {}) == seen.files[path]]
        files = seen.files | self.comparison.at_heads(self.worktree.heads, committed)
        # Installing leaves a lock file behind in a project that commits none.
        locks = self.comparison.held(list(filter(is_lock_file, files)), self.head)
        return seen._replace(files=files | {path: digest for path, digest in locks.items() if digest == ABSENT})

    def _by_file_times(self, run: RunEntry) -> Differences:
        """For a run that no hook saw: it saw the files that have not been touched since."""
        unknown = digest_of(f"at {run.time}".encode())
        on_disk = self._from_base(self.worktree)
        return {path: (old, new if changed_at(path) <= run.time else unknown) for path, (old, new) in on_disk.items()}

    def _from_base(self, snapshot: Snapshot) -> Differences:
        if self.only is None:
            return self.comparison.differences(self.base, snapshot)
        return self.comparison.differences_in(self.only, self.base, snapshot)


class Journey:
    """Entries that lead from one content to the next."""

    def __init__(self, root: str, recorded: list[Change]) -> None:
        self.root = root
        self.entries: list[Entry] = []
        self._here: Differences = {}
        self._by_tools = {(each.path, each.before, each.after) for each in recorded if each.cause is Cause.TOOL}

    def go_to(self, there: Differences, time: float) -> None:
        for path, (base, _) in sorted({**self._here, **there}.items()):
            before = self._here[path][1] if path in self._here else base
            after = there[path][1] if path in there else base
            if before != after:
                cause = Cause.TOOL if (path, before, after) in self._by_tools else Cause.SHELL
                self.entries.append(Change(time, MAIN, self.root, path, before, after, cause))
        self._here = there
