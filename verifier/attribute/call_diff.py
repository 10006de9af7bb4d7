"""The files that differ between a call's start and its end, whoever changed them."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping

from checks.model import CLOCK_SLACK_S, Effect, ParsedCall
from checks.paths import is_within
from verifier.attribute.authorship import Diff
from verifier.attribute.rivals import runs_git
from verifier.errors import VerifierError
from verifier.git import snapshots, worktrees
from verifier.git.comparison import Comparison
from verifier.git.contents import changed_at, digest_of, digest_of_file
from verifier.git.listing import GitTree
from verifier.git.snapshots import Snapshot
from verifier.ledger.calls import CallRecord


class CallDiffs:
    """`latest` holds the last recorded content of each file that the ledger has a change to."""

    def __init__(self, latest: Mapping[str, str], kept: dict[str, bytes]) -> None:
        self.latest, self.kept = latest, kept
        self._comparison = Comparison(kept)
        self._now = functools.cache(lambda root: snapshots.take(root, kept))

    def of(self, call: CallRecord, parsed: ParsedCall, root: str, *, is_beside_git: bool = False) -> list[Diff]:
        """`is_beside_git` says that another call had git bring content in meanwhile."""
        if not parsed.writers:
            return []
        if not call.policy:
            return list(self._by_file_times(call, parsed, root)) if worktrees.repository_of(root) else []
        diffs: list[Diff] = []
        for worktree in call.after:
            try:
                diffs += self._by_snapshots(call, parsed, worktree, ran_git=is_beside_git or runs_git(parsed))
            except VerifierError:
                if self._has_commits(call.before[worktree]) and self._has_commits(call.after[worktree]):
                    raise
                diffs += self._without_commits(call, parsed, worktree)
        return diffs

    def _by_snapshots(self, call: CallRecord, parsed: ParsedCall, root: str, *, ran_git: bool) -> list[Diff]:
        before, after = call.before[root], call.after[root]
        committed = self._comparison.committed(before, after)
        if ran_git:  # what it brought in matters only where it replaced the agent's work
            committed = [path for path in committed if path in self.latest or _is_named(path, parsed)]
        differences = self._comparison.differences_in({*after.files, *committed}, before, after)
        at_head = self._comparison.at_heads(after.heads, differences) if ran_git else {}
        return [
            _timed(Diff(root, path, old, new, is_committed=at_head.get(path) == new), call)
            for path, (old, new) in differences.items()
        ]

    def _has_commits(self, snapshot: Snapshot) -> bool:
        heads = {root: head for root, head in snapshot.heads.items() if head and os.path.isdir(root)}
        return all(self._comparison.history(root).commit_of(head) for root, head in heads.items())

    def _without_commits(self, call: CallRecord, parsed: ParsedCall, root: str) -> list[Diff]:
        """Git has since collected a commit that the call stood on. Its dirty files are still on record."""
        if worktrees.repository_of(root) != root:  # it is no worktree any more
            return []
        before, after = call.before[root], call.after[root]
        diffs = {}
        if before.heads != after.heads:
            diffs = {diff.path: diff for diff in self._by_file_times(call, parsed, root, GitTree(root).files(root))}
        for path, held in self._comparison.at_heads(self._now(root).heads, after.files).items():
            new = after.files[path]
            old = before.files.get(path) or self._earlier(call, path, held, new)
            diffs[path] = _timed(Diff(root, path, old, new, is_committed=held == new), call)
        return [diff for diff in diffs.values() if diff.before != diff.after]

    def _by_file_times(
        self, call: CallRecord, parsed: ParsedCall, root: str, clean: Iterable[str] = ()
    ) -> Iterator[Diff]:
        """For a call that the hooks did not see: the dirty, named and `clean` files that last changed during it."""
        now = self._now(root)
        named = {path for writer in parsed.writers if writer.effect is Effect.EDIT for path in writer.paths or ()}
        committed = [path for path in named if is_within(path, root) and os.path.isfile(path)]
        in_time = {path for path in {*now.files, *committed, *clean} if _is_in_time(call, changed_at(path))}
        for path, held in self._comparison.at_heads(now.heads, in_time | (named & now.files.keys())).items():
            new = digest_of_file(path, self.kept) if path in in_time else digest_of(f"after {call.id}".encode())
            old = self._earlier(call, path, held, new)
            if old != new:
                yield Diff(root, path, old, new, time=changed_at(path), is_committed=held == new)

    def _earlier(self, call: CallRecord, path: str, held: str, new: str) -> str:
        """What a file held before the call, at best. `held` is what the present commit holds."""
        return self.latest.get(path, held if held != new else digest_of(f"before {call.id}".encode()))


def _timed(diff: Diff, call: CallRecord) -> Diff:
    """A file that the call also committed has no time on record, and may have been touched again since."""
    if (time := call.times.get(diff.path)) is not None:
        return diff._replace(time=time, is_in_time=_is_in_time(call, time))
    time = changed_at(diff.path)
    return diff._replace(time=time, is_in_time=time >= call.started - CLOCK_SLACK_S)


def _is_named(path: str, parsed: ParsedCall) -> bool:
    return any(writer.names(path) for writer in parsed.writers)


def _is_in_time(call: CallRecord, time: float) -> bool:
    return (call.ran_from or call.started) - CLOCK_SLACK_S <= time <= call.ended + CLOCK_SLACK_S
