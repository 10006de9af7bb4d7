"""What a commit, a push or a pull request would take out of the worktree."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from checks.commands.pushes import Kind, PushCommand
from checks.commands.refs import NewCommit
from checks.model import Effect, Writer
from verifier.git import outgoing, snapshots
from verifier.git.comparison import Comparison
from verifier.git.history import History
from verifier.git.snapshots import Snapshot
from verifier.values import ABSENT

UNWRITTEN = "unwritten"  # the digest of what a command has yet to write


class Leaving(NamedTuple):
    content: Snapshot
    worktree: Snapshot
    changed_at: Mapping[str, float]  # each file that its commits change, with the time of the latest


def leaving_with(departure: PushCommand, comparison: Comparison, root: str) -> Leaving | None:
    """None for a tag. A branch that does not exist yet is one that the same line makes from HEAD."""
    history = comparison.history(root)
    if outgoing.is_tag(history, departure.tips[0].start):
        return None
    head = history.commit_of("HEAD")
    commit = history.commit_of(departure.tips[0].start) or head
    changed_at: dict[str, float] = {}
    if commit and departure.kind is not Kind.COMMIT:
        changed_at |= outgoing.files_changed(history, commit, _already_there(departure, history))
    worktree, files = snapshots.take(root, comparison.kept), {}
    if (new_commit := departure.tips[0].new_commit) and commit == head:
        files = _about_to_be_committed(new_commit, worktree, comparison, root)
    return Leaving(Snapshot(heads={root: commit}, files=files), worktree, changed_at | dict.fromkeys(files, math.inf))


def _already_there(departure: PushCommand, history: History) -> list[str]:
    """A pull request puts forward all of its branch, pushed or not."""
    base = outgoing.base_branch(history, departure.target) if departure.kind is Kind.PULL_REQUEST else ""
    return [history.commit_of(base)] if base else ["--remotes"]


def _about_to_be_committed(commit: NewCommit, worktree: Snapshot, comparison: Comparison, root: str) -> dict[str, str]:
    dirty = worktree.files | dict.fromkeys(commit.written, UNWRITTEN)
    files = comparison.history(root).staged(comparison.kept)
    at_head = comparison.at_heads(worktree.heads, dirty)
    added, tracked = Writer(Effect.EDIT, commit.added), Writer(Effect.EDIT, commit.tracked)
    for path, digest in dirty.items():
        is_tracked = path in files or at_head[path] != ABSENT
        if added.names(path) or (is_tracked and tracked.names(path)):
            files[path] = digest
    return files
