"""What an agent is told as its session starts, so that most turns never meet a block."""

from collections.abc import Sequence

from checks.model import Gate, Project
from verifier.report.quoting import command_from, label, prose


def briefing(projects: Sequence[Project], root: str, folder: str) -> str:
    every = [step for project in projects for step in project.steps]
    at_stop = [step for step in every if step.gate is Gate.STOP]
    at_stop = [step for step in at_stop if not step.bundles] or at_stop
    at_push = dict.fromkeys(prose(step.name) for step in every if step.gate is Gate.PUSH)
    lines = []
    if at_stop:
        lines.append("If you change code, its project's steps must pass after your last change and before you stop:")
        lines += [f"- {prose(label(step, root))}: `{command_from(folder, step)}`" for step in at_stop]
        lines.append(
            "The tests near what you changed are enough unless the policy says otherwise. Leave a step's result visible."
        )
    if at_push:
        lines.append(f"These must pass before a push: {', '.join(at_push)}.")
    lines.append("`verify` runs whatever is missing, and `verify --dry-run` shows it.")
    return "\n".join(lines)
