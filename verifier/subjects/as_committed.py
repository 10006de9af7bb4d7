"""A session's history, led on to what its commits hold, which need not be what the worktree does."""

import time
from collections.abc import Collection, Mapping, Sequence

from verifier.attribute.workspace import Workspace
from verifier.entries import Cause, Change, Entry, Ruling, StopEntry
from verifier.judge.owed import Owed
from verifier.judge.timeline import Timeline
from verifier.values import MAIN

UNVERIFIED = (Ruling.RELEASED, Ruling.WARNED, Ruling.AUDITED)
# To stash what is not committed is the way to test a commit, so such a run is one like any other.
WITHOUT_STASHES = {Cause.STASH: Cause.RESTORE}


class AsCommitted:
    """`digests` holds what each of the agent's files is in the commit. In those `carried`, its work leaves now."""

    def __init__(self, digests: Mapping[str, str], carried: Collection[str], on_disk: Workspace) -> None:
        self.digests, self.carried, self._on_disk = digests, carried, on_disk
        self.workspace = on_disk.holding(digests)

    def history(self, entries: Sequence[Entry]) -> list[Entry]:
        """A stop that was let through unverified has settled nothing for a commit."""
        moves = self._moves(entries)
        relevant = {*self.carried, *(move.path for move in moves)}
        history: list[Entry] = []
        for entry in entries:
            if isinstance(entry, Change):
                if entry.path in relevant:
                    history.append(entry._replace(cause=WITHOUT_STASHES.get(entry.cause, entry.cause)))
            elif not (isinstance(entry, StopEntry) and entry.ruling in UNVERIFIED):
                history.append(entry)
        return [*history, *moves]

    def carries_code(self, entries: Sequence[Entry]) -> bool:
        changes = [each for each in self.history(entries) if isinstance(each, Change) and each.path in self.carried]
        return bool(Owed(Timeline(changes, MAIN, self.workspace.present), self.workspace, self.workspace.policy).steps)

    def differing_from_the_worktree(self, entries: Sequence[Entry]) -> list[str]:
        """The files whose uncommitted state matters to some step."""
        timeline = Timeline(self._moves(entries), MAIN, self.workspace.present)
        return Owed(timeline, self.workspace, self.workspace.policy).paths

    def _moves(self, entries: Sequence[Entry]) -> list[Change]:
        changes: dict[str, list[Change]] = {}
        for entry in entries:
            if isinstance(entry, Change) and entry.path in self.digests:
                changes.setdefault(entry.path, []).append(entry)
        moves = []
        for path, earlier in changes.items():
            present, digest = self._on_disk.present(path) or "", self.digests[path]
            is_agents = path in self.carried or any(digest == change.after for change in earlier)
            after = digest if is_agents else earlier[0].before
            if digest != present and after != present:
                moves.append(Change(time.time(), MAIN, earlier[0].root, path, present, after))
        return moves
