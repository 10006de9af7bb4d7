"""A fix that stays in the worktree, while what was pushed is known to fail."""

from collections.abc import Sequence

from checks.commands.pushes import Kind as DepartureKind
from verifier.attribute.workspace import Workspace
from verifier.entries import Change, Entry, PushEntry, Ruling
from verifier.git import outgoing
from verifier.git.history import History
from verifier.judge.findings import Finding, Kind
from verifier.judge.step_status import State
from verifier.judge.verdict import Verdict, judge
from verifier.subjects.as_committed import AsCommitted


def unpushed_fixes(verdict: Verdict, entries: Sequence[Entry], workspace: Workspace) -> list[Finding]:
    pushes = [each for each in entries if isinstance(each, PushEntry) and _has_left(each)]
    if not pushes or verdict.missing:
        return []
    digests = dict(pushes[-1].contents)
    fixes = [path for path in verdict.paths if digests.get(path) != workspace.present(path)]
    if not fixes:
        return []
    pushed = AsCommitted(_as_at_the_push(pushes[-1], entries) | digests, digests, workspace)
    statuses = judge(pushed.history(entries), verdict.stop, workspace.policy, pushed.workspace).statuses
    failed = [status.step.name for status in statuses if status.state is State.FAILED]
    if not failed or not _is_on_a_remote(pushed, fixes, verdict.stop.root):
        return []
    return [Finding(Kind.UNPUSHED_FIX, fixes[0], failed[0])]


def _has_left(push: PushEntry) -> bool:
    return push.gate != DepartureKind.COMMIT and push.ruling is not Ruling.BLOCKED


def _as_at_the_push(push: PushEntry, entries: Sequence[Entry]) -> dict[str, str]:
    """What the files that the agent has changed since held then."""
    later = (each for each in reversed(entries) if isinstance(each, Change) and each.time > push.time)
    return {change.path: change.before for change in later}


def _is_on_a_remote(pushed: AsCommitted, fixes: Sequence[str], root: str) -> bool:
    """The push may have been rejected, or the person may have pushed the fix."""
    history = History(root)
    wanted = {path: digest for path, digest in pushed.digests.items() if path in fixes or path in pushed.carried}
    return any(history.digests(tip, wanted, {}) == wanted for tip in outgoing.latest_on_remotes(history))
