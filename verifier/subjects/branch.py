"""What a reviewer is told of a branch's commits, besides their verdict."""

from collections.abc import Iterator, Sequence

from checks.evidence.credit import counts_for
from checks.model import TEST, Outcome, Step
from checks.paths import relative
from verifier.entries import Change, Prompt
from verifier.git.history import History
from verifier.judge.verdict import Stop
from verifier.ledger import queries
from verifier.report.markdown import Branch, BranchProof
from verifier.subjects.changed_files import ChangedFiles
from verifier.subjects.gate import Gate


def branch_of(gate: Gate, stop: Stop) -> Branch:
    history, base, head = History(gate.subject.root), gate.subject.base or "", gate.subject.head or ""
    files = [relative(path, history.root) for path in history.changed(base, head)]
    since = float(history.line("show", "-s", "--no-show-signature", "--format=%ct", base)) if base else 0
    return Branch(base, head, files, _waivers(gate, set(files), since), list(_proofs(ChangedFiles(gate, stop))))


def _proofs(files: ChangedFiles) -> Iterator[BranchProof]:
    """For each project, the latest that saw the commits' content. One of all their changes goes before one of some."""
    owed = files.owed
    for step in files.proof_steps():
        baseline = files.baseline(step)
        proofs = [
            BranchProof(step, placed.run, is_whole=placed.run.notes.baseline == baseline)
            for placed in reversed(owed.timeline.placed_runs)
            if placed.run.notes and counts_for(placed.run, step) and placed.run.outcome is not Outcome.UNKNOWN
            if not any(_bears_on(step, owed.owed_since(placed.work, path)) for path in owed.differing(placed.work))
        ]
        if proofs:
            yield max(proofs, key=lambda proof: proof.is_whole)


def _bears_on(proof: Step, owed: Sequence[Step]) -> bool:
    return any(step.name == TEST and step.project == proof.project for step in owed)


def _waivers(gate: Gate, files: set[str], since: float) -> list[Prompt]:
    """The prompts that left steps out, in turns that changed one of these files."""
    latest: dict[str, Prompt] = {}
    waivers = {}
    for session, entry, *_ in queries.prompts_and_changes_since(gate.ledger, since):
        if isinstance(entry, Prompt):
            latest[session] = entry
        elif isinstance(entry, Change) and relative(entry.path, entry.root) in files:
            prompt = latest.get(session)
            if prompt and (prompt.is_waived or prompt.waived_steps):
                waivers[prompt.time] = prompt
    return list(waivers.values())
