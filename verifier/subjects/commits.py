"""Judges the agent's own changes as they stand in the commits that would leave."""

import time
from collections.abc import Sequence

from checks.commands.pushes import PushCommand
from checks.evidence.credit import own_run
from checks.model import Outcome, Run
from checks.paths import is_within
from verifier.entries import Change, Entry, Prompt, PushEntry, Ruling, RunEntry
from verifier.git.comparison import Comparison
from verifier.judge.step_status import State
from verifier.judge.verdict import Stop, Verdict
from verifier.ledger import queries
from verifier.report.data import as_json
from verifier.report.push import worded
from verifier.subjects.as_committed import AsCommitted
from verifier.subjects.elsewhere import judge_with_passes_elsewhere
from verifier.subjects.gate import Gate
from verifier.subjects.leaving import UNWRITTEN, leaving_with
from verifier.values import ABSENT, MAIN, Json

MAX_REMEMBERED_FILES = 200


def pass_judgement(gate: Gate, departure: PushCommand, stop: Stop) -> Json | None:
    """Keeps the verdict, and returns it as it is reported. None where no changed code of the agent's would leave."""
    entries = _entries_by_then(gate, departure, stop.root)
    own_changes = [each for each in reversed(entries) if isinstance(each, Change) and each.cause.is_own]
    first_changed_at = {change.path: change.time for change in own_changes}
    comparison = Comparison({})
    if not first_changed_at or not (leaving := leaving_with(departure, comparison, stop.root)):
        return None
    carried = {path for path, since in first_changed_at.items() if leaving.changed_at.get(path, 0) >= int(since)}
    differing = comparison.differences_in(first_changed_at, leaving.worktree, leaving.content)
    # Git may hold a file in another form than the disk, and a large one goes by another name there.
    digests = {path: gate.workspace.present(path) or ABSENT for path in first_changed_at}
    committed = AsCommitted(digests | {path: new for path, (_, new) in differing.items()}, carried, gate.workspace)
    gate.ledger.keep(comparison.kept)
    if not committed.carries_code(entries):
        return None

    def verdict_after(guards: Sequence[Run]) -> Verdict:
        history = committed.history([*entries, *(RunEntry(time.time(), MAIN, run) for run in guards)])
        return judge_with_passes_elsewhere(history, stop, gate.policy, committed.workspace, leaving.content)

    verdict = verdict_after(departure.guards)
    if by_verify := _run_by_verify(verdict, departure):
        verdict = verdict_after([*departure.guards, *by_verify])
    verdict = verdict._replace(ruling=_ruling(verdict, entries, gate), findings=())
    report = as_json(verdict) | worded(verdict, departure.kind, committed.differing_from_the_worktree(entries))
    contents = tuple(committed.digests.items())[:MAX_REMEMBERED_FILES]
    entry = PushEntry(time.time(), MAIN, verdict.ruling, departure.kind, contents)
    queries.add_verdict(gate.ledger, gate.subject.session, entry, report)
    return report


def _entries_by_then(gate: Gate, departure: PushCommand, root: str) -> list[Entry]:
    """Those of this worktree, with the edits that the same line would make first."""
    entries = [each for each in gate.entries() if not isinstance(each, Change) or each.root == root]
    new_commit = departure.tips[0].new_commit
    for path in new_commit.written if new_commit else ():
        if is_within(path, root):
            entries.append(Change(time.time(), MAIN, root, path, gate.workspace.present(path) or "", UNWRITTEN))
            gate.workspace.take_as_present({path: UNWRITTEN})
    return entries


def _run_by_verify(verdict: Verdict, departure: PushCommand) -> list[Run]:
    if departure.verified is None:
        return []
    steps = (status.step for status in verdict.missing)
    return [
        own_run(step, Outcome.PASSED) for step in steps if step.name in departure.verified or not departure.verified
    ]


def _ruling(verdict: Verdict, entries: Sequence[Entry], gate: Gate) -> Ruling:
    """Findings wait for the stop, where the agent can answer them."""
    if not verdict.missing:
        return Ruling.WAIVED if verdict.ruling is Ruling.WAIVED or verdict.waived else Ruling.VERIFIED
    if gate.policy.mode in ("audit", "warn"):
        return Ruling.AUDITED if gate.policy.mode == "audit" else Ruling.WARNED
    is_known_to_fail = any(status.state is State.FAILED for status in verdict.missing)
    limit = gate.policy.max_blocks if is_known_to_fail else 1
    return Ruling.BLOCKED if _refusals_since_the_prompt(entries) < limit else Ruling.RELEASED


def _refusals_since_the_prompt(entries: Sequence[Entry]) -> int:
    refusals = 0
    for entry in entries:
        if isinstance(entry, Prompt):
            refusals = 0
        elif isinstance(entry, PushEntry) and entry.ruling is Ruling.BLOCKED:
            refusals += 1
    return refusals
