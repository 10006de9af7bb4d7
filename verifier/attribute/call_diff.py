"""The files that differ between a call's start and its end, whoever changed them."""

import os
from collections.abc import Iterator, Mapping

from checks.model import CLOCK_SLACK_S, Effect, ParsedCall
from checks.paths import is_within, relative
from verifier.attribute.authorship import Diff
from verifier.attribute.project_files import ProjectFiles
from verifier.errors import VerifierError
from verifier.git.contents import changed_at
from verifier.ledger.calls import CallRecord
from verifier.values import ABSENT, Content, make_up_id


class CallDiffs:
    """`latest` holds the last recorded id of each file that the ledger has a change to."""

    def __init__(self, latest: Mapping[str, str], files: ProjectFiles) -> None:
        self.latest = latest
        self.files = files

    def find(self, call: CallRecord, parsed: ParsedCall, own_root: str) -> list[Diff]:
        if not call.policy:
            return list(self._find_by_file_times(call, parsed, own_root))
        diffs = []
        for root in call.after:
            if call.before[root] == call.after[root]:
                continue
            try:
                diffs += self._find_by_snapshots(call, root)
            except VerifierError:  # a snapshot was pruned, or git has collected its commit
                diffs += self._find_by_file_times(call, parsed, root, with_clean_files=True)
        return diffs

    def _find_by_snapshots(self, call: CallRecord, root: str) -> list[Diff]:
        before = self.files.ledger.find_content(call.before[root])
        after = self.files.ledger.find_content(call.after[root])
        if not before or not after:
            raise VerifierError("a snapshot is gone")
        diffs = []
        for path, (old, new) in self.files.find_objects(root).compare(before, after).items():
            diff = Diff(root, f"{root}/{path}", old, new, is_committed=path not in after.overlay)
            diffs.append(_with_time(diff, call))
        return diffs

    def _find_by_file_times(
        self, call: CallRecord, parsed: ParsedCall, root: str, *, with_clean_files: bool = False
    ) -> Iterator[Diff]:
        """For a call that the hooks did not see: the dirty and the named files that last changed during it."""
        if not parsed.writers or not self.files.is_in_git(root):
            return
        worktree = self.files.worktree(root)
        now = worktree.present
        written = [path for writer in parsed.writers if writer.effect is Effect.EDIT for path in writer.paths or ()]
        named = {relative(path, root) for path in written if is_within(path, root)}
        candidates = {*now.overlay, *(path for path in named if os.path.isfile(f"{root}/{path}"))}
        if with_clean_files:
            candidates.update(relative(path, root) for path in self.files.projects(root).tree.files(root))
        in_time = {path for path in candidates if _is_in_time(call, changed_at(f"{root}/{path}"))}
        paths = in_time | (named & now.overlay.keys())
        present = worktree.find_ids(now, paths)
        for path, committed in worktree.find_ids(Content(now.tree), paths).items():
            new = present[path] if path in in_time else make_up_id(f"after {call.id}")
            old = self.latest.get(f"{root}/{path}", committed if committed != new else make_up_id(f"before {call.id}"))
            if old != new and (path in now.overlay or committed != ABSENT):  # else git ignores it
                yield Diff(
                    root, f"{root}/{path}", old, new, changed_at(f"{root}/{path}"), is_committed=committed == new
                )


def _with_time(diff: Diff, call: CallRecord) -> Diff:
    """A file that the call also committed has no time on record, and may have been touched again since."""
    if (time := call.times.get(diff.path)) is not None:
        return diff._replace(time=time, is_in_time=_is_in_time(call, time))
    time = changed_at(diff.path)
    return diff._replace(time=time, is_in_time=time >= call.started - CLOCK_SLACK_S)


def _is_in_time(call: CallRecord, time: float) -> bool:
    return (call.ran_from or call.started) - CLOCK_SLACK_S <= time <= call.ended + CLOCK_SLACK_S
