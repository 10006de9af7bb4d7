"""What an agent is told as its session starts, so that most turns never meet a block."""

from collections.abc import Collection, Sequence

from checks.model import TEST, Gate, Project, Step
from verifier.report.quoting import command_from, label, prose


def briefing(projects: Sequence[Project], root: str, folder: str, whole_suites: Collection[Step]) -> str:
    """`whole_suites` are the test steps of which the tests near a change are not enough."""
    every = [step for project in projects for step in project.steps]
    at_stop = [step for step in every if step.gate is Gate.STOP]
    at_stop = [step for step in at_stop if not step.bundles] or at_stop
    at_push = dict.fromkeys(prose(step.name) for step in every if step.gate is Gate.PUSH)
    lines = []
    if at_stop:
        lines.append("If you change code, its project's steps must pass after your last change and before you stop:")
        for step in at_stop:
            remark = " (the whole suite)" if step in whole_suites else ""
            lines.append(f"- {prose(label(step, root))}: `{command_from(folder, step)}`{remark}")
    if any(step.kind == TEST and step not in whole_suites for step in at_stop):
        lines.append("At a stop, the tests near what you changed are enough of a suite that is slow.")
    if at_push:
        lines.append(f"These must pass before a push: {', '.join(at_push)}.")
    lines.append("Leave a step's result visible. `verify` runs whatever is missing, and `verify --dry-run` shows it.")
    return "\n".join(lines)
