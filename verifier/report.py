"""A verdict as JSON: what `--json` prints, `notify` gets and the log keeps."""

from checks.paths import shown
from verifier import messages
from verifier.events import Json, Ruling
from verifier.judge.dues import Due
from verifier.judge.findings import name_of
from verifier.judge.verdict import Verdict
from verifier.quoting import command_from


def as_json(verdict: Verdict) -> Json:
    is_block = verdict.ruling is Ruling.BLOCKED
    return {
        "verdict": "block" if is_block else "allow",
        "ruling": verdict.ruling,
        "agent": verdict.stop.agent,
        "changed": [shown(path, verdict.stop.root) for path in verdict.paths],
        "steps": [_step(due, verdict) for due in verdict.dues],
        "findings": [finding._asdict() for finding in verdict.findings],
        "reason": messages.reason(verdict) if is_block else "",
        "notice": messages.notice(verdict),
    }


def _step(due: Due, verdict: Verdict) -> Json:
    root = verdict.stop.root
    return {
        "step": due.step.name,
        "project": shown(due.step.project, root),
        "command": command_from(verdict.stop.folder, due.step),
        "state": due.state,
        "evidence": messages.evidence(due, root),
        "run": due.run.command if due.run else "",
        "failures": [name_of(failure, due.step, root) for failure in due.failures],
        "old_failures": [name_of(failure, due.step, root) for failure in due.old],
    }
