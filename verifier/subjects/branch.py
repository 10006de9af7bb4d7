"""What a reviewer is told of a branch's commits, besides their verdict."""

from collections.abc import Iterator

from checks.evidence.credit import counts_for
from checks.model import TEST, Outcome, Step
from verifier.entries import Change, Prompt
from verifier.git.history import History
from verifier.judge.owed import Owed
from verifier.judge.verdict import Stop
from verifier.judge.work import PlacedRun
from verifier.ledger import queries
from verifier.report.markdown import Branch, BranchProof
from verifier.subjects.changed_files import ChangedFiles
from verifier.subjects.evaluation import Evaluation
from verifier.values import Content


def describe_branch(evaluation: Evaluation, stop: Stop) -> Branch:
    history = History(evaluation.subject.root)
    base = evaluation.subject.base or ""
    head = evaluation.subject.head or ""
    files = list(evaluation.files.worktree(history.root).compare(Content(base), Content(head)))
    since = float(history.line("show", "-s", "--no-show-signature", "--format=%ct", base)) if base else 0
    waivers = _find_waivers(evaluation, set(files), since)
    proofs = list(_find_proofs(ChangedFiles(evaluation, stop)))
    return Branch(base, head, files, waivers, proofs)


def _find_proofs(files: ChangedFiles) -> Iterator[BranchProof]:
    """Yield each project's latest proof of the commits' content. One of all their changes goes before one of some."""
    (owed,) = files.worktrees
    for step in files.proof_steps():
        baseline = files.baseline(step)
        runs = [placed.run for placed in reversed(owed.work.runs) if _is_present_proof(placed, step, owed)]
        proofs = [BranchProof(step, run, is_whole=run.notes.baseline == baseline) for run in runs if run.notes]
        if proofs:
            yield max(proofs, key=lambda proof: proof.is_whole)


def _is_present_proof(placed: PlacedRun, proof: Step, owed: Owed) -> bool:
    """Whether a run is of this proof, came to a result, and saw what the project's tests would see now."""
    if not counts_for(placed.run, proof) or placed.run.outcome is Outcome.UNKNOWN:
        return False
    outdated = (step for path in placed.differences for step in owed.find_steps_outdated_by(placed, path))
    return not any(step.kind == TEST and step.project == proof.project for step in outdated)


def _find_waivers(evaluation: Evaluation, files: set[str], since: float) -> list[Prompt]:
    """Return the prompts that left steps out, in turns that changed one of these files."""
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
