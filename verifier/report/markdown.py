"""A branch's verdict for a pull request.

Whatever comes from the repository or from a tool stands in a code span, where no markup, mention or link is made.
"""

import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checks.model import Outcome, Run, Step
from checks.paths import shown
from verifier.entries import Prompt
from verifier.judge.findings import Kind
from verifier.judge.step_status import State, StepStatus
from verifier.judge.verdict import Verdict
from verifier.report import text
from verifier.report.findings import finding_text, merged, name_of
from verifier.report.notice import OPENINGS, describe_shortfall, width
from verifier.report.quoting import command_from, label, printable
from verifier.secrets import for_sharing

MAX_ITEMS = 40  # of one list; GitHub takes 65,536 characters for a description
MAX_FAILURES = 10
MAX_SPAN_CHARACTERS = 400
SHOWN_COMMIT_CHARACTERS = 10
HEADINGS = {
    Kind.WEAKENING: "Weakened checks",
    Kind.REWRITTEN: "Rewritten tests",
    Kind.STUB: "Stubs",
    Kind.POLICY: "Policy changes",
    Kind.PROTECTED: "Protected files",
}
OTHER_FINDINGS = "Other findings"


class BranchProof(NamedTuple):
    step: Step
    run: Run
    is_whole: bool  # false where it was made against a later commit than the base


class Branch(NamedTuple):
    base: str  # commits
    head: str
    files: Sequence[str]  # that differ between them
    waivers: Sequence[Prompt]
    proofs: Sequence[BranchProof]


def markdown(verdict: Verdict, branch: Branch) -> str:
    sections: dict[str, list[str]] = {"Steps": [_step(status, verdict) for status in verdict.statuses]}
    sections["Proof"] = [_proof(proof, branch, verdict.stop.root) for proof in branch.proofs]
    for finding in merged(verdict.findings):
        heading = HEADINGS.get(finding.kind, OTHER_FINDINGS)
        sections.setdefault(heading, []).append(code(finding_text(finding, verdict.stop.root)))
    sections["Read by no step"] = [code(shown(path, verdict.stop.root)) for path in verdict.unread]
    sections["Left to CI"] = [f"{code(left.command)}: {code(left.reason)}" for left in verdict.left_to_ci]
    sections["Waivers"] = [_waiver(prompt) for prompt in branch.waivers]
    lines = [f"## {_title(verdict)}", "", _summary(verdict, branch)]
    for heading, items in sections.items():
        if items:
            lines += ["", f"### {heading}", "", *(f"- {item}" for item in _at_most(MAX_ITEMS, items))]
    return "\n".join(lines)


def code(foreign: str) -> str:
    span = printable(for_sharing(foreign))
    if len(span) > MAX_SPAN_CHARACTERS:
        span = f"{span[:MAX_SPAN_CHARACTERS]}…"
    fence = "`" * (max(map(len, re.findall("`+", span)), default=0) + 1)
    padding = " " if "`" in span or not span else ""
    return f"{fence}{padding}{span}{padding}{fence}"


def _title(verdict: Verdict) -> str:
    if not verdict.is_verified:
        return "Not verified"
    title = OPENINGS.get(verdict.ruling, "Verified") if verdict.statuses else "Nothing is owed"
    return f"{title}, with findings" if verdict.findings else title


def _summary(verdict: Verdict, branch: Branch) -> str:
    head, base = (code(commit[:SHOWN_COMMIT_CHARACTERS]) for commit in (branch.head, branch.base))
    files = "1 file" if len(branch.files) == 1 else f"{len(branch.files)} files"
    summary = f"Commit {head} changes {files} since {base}." if branch.base else f"Commit {head} adds {files}."
    if not verdict.paths:
        return summary
    paths = [code(shown(path, verdict.stop.root)) for path in verdict.paths]
    return f"{summary} Steps are owed for {', '.join(_at_most(text.MAX_NAMES, paths))}."


def _step(status: StepStatus, verdict: Verdict) -> str:
    root = verdict.stop.root
    commands = [run.command for run in status.proofs or filter(None, [status.run])]
    commands = list(dict.fromkeys(commands)) or [command_from(root, status.to_run)]
    line = f"**{status.state}** {code(label(status.step, root))}: {', '.join(map(code, commands[-text.MAX_NAMES :]))}"
    return "\n  - ".join([line, *_details(status, root)])


def _details(status: StepStatus, root: str) -> Iterator[str]:
    if status.state is State.STALE:
        paths = _at_most(text.MAX_NAMES, [code(shown(path, root)) for path in status.paths])
        yield f"it ran on other content than the commit holds, in {', '.join(paths)}"
    elif status.state is State.PASSED and (how_wide := describe_shortfall(status, root) or width(status, root)):
        yield code(how_wide)
    elif not status.failures and (evidence := text.evidence(status, root)):
        yield code(evidence)
    for words, failures in (("fails", status.failures), ("failed before too", status.old), ("fails", status.expected)):
        names = [name for failure in failures if (name := name_of(failure, status.step, root))]
        yield from _at_most(MAX_FAILURES, [f"{code(name)} {words}" for name in names])


def _proof(proof: BranchProof, branch: Branch, root: str) -> str:
    run = proof.run
    is_empty = run.outcome is Outcome.PASSED and run.notes and not run.notes.is_measured
    word = "unmeasured" if is_empty else run.outcome
    lines = [f"**{word}** {code(label(proof.step, root))}: {code(run.evidence)}"]
    if not proof.is_whole:
        command = code(f"{run.command} --base {branch.base[:SHOWN_COMMIT_CHARACTERS]}")
        lines.append(f"it is of a part of these changes; {command} proves them all")
    return "\n  - ".join([*lines, *map(code, run.notes.lines if run.notes else ())])


def _waiver(prompt: Prompt) -> str:
    steps = "every step" if prompt.is_waived else ", ".join(map(code, prompt.waived_steps))
    return f"On {time.strftime('%Y-%m-%d', time.localtime(prompt.time))} the person waived {steps} for a turn."


def _at_most(limit: int, items: Sequence[str]) -> list[str]:
    return [*items[:limit], f"and {len(items) - limit} more"] if len(items) > limit else list(items)
