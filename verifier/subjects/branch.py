"""What a reviewer is told of a branch's commits, besides their verdict."""

from collections.abc import Iterator, Sequence

from checks.evidence.credit import counts_for
from checks.model import TEST, Outcome, Step
from verifier.entries import Change, Prompt
from verifier.git.history import History
from verifier.judge.verdict import Stop
from verifier.ledger import queries
from verifier.report.markdown import Branch, BranchProof
from verifier.subjects.changed_files import ChangedFiles
from verifier.subjects.evaluation import Evaluation
from verifier.values import Content


def branch_of(evaluation: Evaluation, stop: Stop) -> Branch:
    history, base, head = History(evaluation.subject.root), evaluation.subject.base or "", evaluation.subject.head or ""
    files = list(evaluation.files.worktree(history.root).compare(Content(base), Content(head)))
    since = float(history.line("show", "-s", "--no-show-signature", "--format=%ct", base)) if base else 0
    return Branch(
        base, head, files, _waivers(evaluation, set(files), since), list(_proofs(ChangedFiles(evaluation, stop)))
    )


def _proofs(files: ChangedFiles) -> Iterator[BranchProof]:
    """For each project, the latest that saw the commits' content. One of all their changes goes before one of some."""
    (owed,) = files.worktrees
    for step in files.proof_steps():
        baseline = files.baseline(step)
        proofs = [
            BranchProof(step, placed.run, is_whole=placed.run.notes.baseline == baseline)
            for placed in reversed(owed.work.runs)
            if placed.run.notes and counts_for(placed.run, step) and placed.run.outcome is not Outcome.UNKNOWN
            if not any(_bears_on(step, owed.find_steps_outdated_by(placed, path)) for path in placed.differences)
        ]
        if proofs:
            yield max(proofs, key=lambda proof: proof.is_whole)


def _bears_on(proof: Step, owed: Sequence[Step]) -> bool:
    return any(step.kind == TEST and step.project == proof.project for step in owed)


def _waivers(evaluation: Evaluation, files: set[str], since: float) -> list[Prompt]:
    """The prompts that left steps out, in turns that changed one of these files."""
    latest: dict[str, Prompt] = {}
    waivers = {}
    for session, entry, *_ in queries.prompts_and_changes_since(evaluation.ledger, since):
        if isinstance(entry, Prompt):
            latest[session] = entry
        elif isinstance(entry, Change) and entry.path in files:
            prompt = latest.get(session)
            if prompt and (prompt.is_waived or prompt.waived_steps):
                waivers[prompt.time] = prompt
    return list(waivers.values())
