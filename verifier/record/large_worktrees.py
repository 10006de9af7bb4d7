"""Spares a large worktree the `git status` before a command.

The last status says which files were dirty. Any that has become so since shows in the status after the command,
and its ctime tells whether that was before the command began.
"""

import os
import time

from checks.file_table import is_kept
from checks.model import CLOCK_SLACK_S
from verifier.git import snapshots, worktrees
from verifier.git.command import git
from verifier.git.contents import changed_at
from verifier.git.snapshots import Snapshot, Status
from verifier.ledger.calls import CallRecord
from verifier.ledger.database import Ledger
from verifier.values import PERSON

MAX_AGE_S = 600  # after a longer pause, the person may well have been at work
MAX_WORDS = 200
SEPARATORS = str.maketrans(dict.fromkeys("\"'`;&|<>(),=", " "))


def remember(ledger: Ledger, root: str, status: Status) -> None:
    if snapshots.is_large(root):
        ledger.memos(PERSON).set_last_status(root, status._asdict())


def recall(ledger: Ledger, root: str, call: CallRecord) -> Status | None:
    """None where git must be asked. A command that runs git may hide what was dirty, by a commit or a checkout."""
    if not (stored := ledger.memos(PERSON).last_status(root)):
        return None
    last, words = Status(**stored), call.command.translate(SEPARATORS).split()
    if "git" in words or time.time() - last.time > MAX_AGE_S:
        return None
    if any(_head_of(each) != head for each, head in last.heads.items()):
        return None
    named = (os.path.join(call.folder, word) for word in words[:MAX_WORDS])
    likely = {*ledger.calls.paths_edited_since(last.time), *filter(is_kept, filter(os.path.isfile, named))}
    inside = [
        path for path in set(map(worktrees.real, likely)).difference(last.dirty) if worktrees.worktree_of(path) == root
    ]
    return last._replace(dirty=[*last.dirty, *_not_ignored(root, inside)])


def completed(before: Snapshot, after: Snapshot, started: float) -> Snapshot:
    """A file that is dirty after the command, and was last changed before it, held the same then."""
    unseen = after.files.keys() - before.files.keys()
    older = {path: after.files[path] for path in unseen if changed_at(path) < started - CLOCK_SLACK_S}
    return before._replace(files=before.files | older)


def _head_of(checkout: str) -> str | None:
    if not os.path.isdir(checkout):
        return None
    return "".join(git(checkout, "rev-parse", "--quiet", "--verify", "HEAD", statuses=(0, 1))).strip()


def _not_ignored(root: str, paths: list[str]) -> list[str]:
    """Without the index, whose reading is much of the cost."""
    if not paths:
        return []
    names = os.fsencode("\0".join(paths))
    ignored = git(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=names, statuses=(0, 1))
    return sorted(set(paths).difference(ignored))
