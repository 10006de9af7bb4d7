"""What an agent is told as its session starts, so that most turns never meet a block."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from checks.model import Gate, Project, Step
from verifier.report.quoting import command_from, label, prose


class Extent(StrEnum):
    """How much of a suite is owed, in the words for the agent."""

    WHOLE = "the whole suite"
    WHOLE_AT_A_PUSH = "the tests near your change are enough, but a push needs the whole suite"
    LEFT_TO_CI = "the tests near your change are enough; the whole suite is slow, and left to CI"
    NEAR = "the tests near your change are enough"


def briefing(projects: Sequence[Project], root: str, folder: str, extents: Mapping[Step, Extent]) -> str:
    """Return the steps of the projects in words. `extents` has an entry for each test step."""
    every = [step for project in projects for step in project.steps]
    at_stop = [step for step in every if step.gate is Gate.STOP]
    at_stop = [step for step in at_stop if not step.bundles] or at_stop
    at_push = dict.fromkeys(prose(step.name) for step in every if step.gate is Gate.PUSH)
    lines = []
    if at_stop:
        lines.append("If you change code, its project's steps must pass after your last change and before you stop:")
        for step in at_stop:
            remark = f" ({extents[step]})" if step in extents else ""
            lines.append(f"- {prose(label(step, root))}: `{command_from(folder, step)}`{remark}")
    if at_push:
        lines.append(f"These must pass before a push: {', '.join(at_push)}.")
    lines.append("Leave a step's result visible. `verify` runs whatever is missing, and `verify --dry-run` shows it.")
    return "\n".join(lines)
