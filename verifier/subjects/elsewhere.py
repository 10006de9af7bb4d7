"""A pass in another worktree or another session counts here, where the content was the same."""

from collections.abc import Iterator, Sequence

from checks.commands.write_order import WriteOrder
from checks.edits.difference import steps_affected
from checks.evidence.credit import counts_for
from checks.model import STEPS, Edit, Outcome, Run, Step
from checks.paths import is_within
from checks.projects.owed_steps import owed_steps
from verifier.attribute.workspace import Workspace
from verifier.entries import Change, Entry, RunEntry
from verifier.errors import VerifierError
from verifier.git import snapshots, worktrees
from verifier.git.comparison import Comparison
from verifier.git.snapshots import Snapshot
from verifier.judge.step_status import State
from verifier.judge.verdict import Stop, Verdict, judge
from verifier.ledger import queries
from verifier.policy.values import Policy

MAX_COMPARED_RUNS = 10
MAX_DIFFERING_FILES = 300


def judge_with_passes_elsewhere(
    entries: Sequence[Entry], stop: Stop, policy: Policy, workspace: Workspace, content: Snapshot | None = None
) -> Verdict:
    """`content` is what is judged, where that is not the worktree."""
    verdict = judge(entries, stop, policy, workspace)
    passes = _passes_on_the_same_content(verdict, entries, workspace, content)
    return judge([*entries, *passes], stop, policy, workspace) if passes else verdict


def _passes_on_the_same_content(
    verdict: Verdict, entries: Sequence[Entry], workspace: Workspace, content: Snapshot | None
) -> list[RunEntry]:
    """Each as if it had just run here. A failure here stands, whatever passed elsewhere."""
    steps = [status.step for status in verdict.missing if status.state is not State.FAILED]
    changes = {each.path: each for each in entries if isinstance(each, Change) and each.path in verdict.paths}
    root = verdict.stop.root
    if not steps or not changes or not worktrees.repository_of(root):
        return []
    candidates = list(_candidates(steps, list(changes.values()), entries, root, workspace))[-MAX_COMPARED_RUNS:]
    if not candidates:
        return []
    comparison = Comparison({})
    present = content or snapshots.take(root, comparison.kept)
    return [
        entry._replace(time=entries[-1].time, write_order=WriteOrder.AFTER)
        for entry, seen in candidates
        if _is_as_good(entry.run, seen, present, comparison, root, workspace)
    ]


def moved(entry: RunEntry, root: str) -> RunEntry:
    """The same run, with its paths in another worktree."""

    def move(path: str) -> str:
        return root + path.removeprefix(entry.root) if is_within(path, entry.root) else path

    run = entry.run._replace(
        selection=entry.run.selection.with_paths(move),
        failures=tuple(failure._replace(path=move(failure.path)) for failure in entry.run.failures),
    )
    return entry._replace(run=run, root=root)


def _candidates(
    steps: Sequence[Step], changes: Sequence[Change], entries: Sequence[Entry], root: str, workspace: Workspace
) -> Iterator[tuple[RunEntry, Snapshot]]:
    """Most runs on record can be ruled out without asking git."""
    judged = {entry.time for entry in entries if isinstance(entry, RunEntry) and entry.root == root}
    for entry in queries.recent_runs(workspace.ledger):
        is_stashed = entry.write_order is WriteOrder.STASHED  # it saw another content than the session's
        if (
            not entry.fingerprint
            or entry.run.outcome is not Outcome.PASSED
            or (entry.time in judged and not is_stashed)
        ):
            continue
        here, seen = moved(entry, root), workspace.ledger.snapshot(entry.fingerprint)
        if seen and any(counts_for(here.run, step) for step in steps):
            seen = seen.moved(entry.root, root)
            if is_stashed or all(_may_have_seen(change, seen, entry.time) for change in changes):
                yield here, seen


def _may_have_seen(change: Change, seen: Snapshot, time: float) -> bool:
    if change.path in seen.files:
        return seen.files[change.path] == change.after
    return time > change.time  # it may have been committed


def _is_as_good(
    run: Run, seen: Snapshot, present: Snapshot, comparison: Comparison, root: str, workspace: Workspace
) -> bool:
    """True where nothing that differs between the two contents matters to what the run proves."""
    try:
        if len(comparison.committed(seen, present)) > MAX_DIFFERING_FILES:
            return False
        differences = comparison.differences(seen, present)
    except VerifierError:  # its commit is gone, or is another repository's
        return False
    workspace.ledger.keep(comparison.kept)
    for path, digests in differences.items():
        before, after = map(workspace.text, digests)
        affected = STEPS if before is None or after is None else steps_affected(Edit(path, before, after))
        if affected and any(counts_for(run, step) for step in owed_steps(workspace.projects(root), path, affected)):
            return False
    return True
