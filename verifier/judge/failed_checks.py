"""Checks that nothing owes, but that the agent ran and saw fail."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checks import file_table
from checks.evidence.credit import counts_for
from checks.evidence.unknown_tools import steps_named_by
from checks.model import LINT, PROOF_COMMAND, Failure, Outcome, Run, Step
from checks.paths import is_within
from checks.tasks import tasks_in
from verifier.judge.failures import UNNAMED, standing_failures
from verifier.judge.owed import Owed
from verifier.judge.work import PlacedRun
from verifier.values import MAIN


class FailedCheck(NamedTuple):
    run: Run
    failures: tuple[Failure, ...]  # the named ones that are not old
    step: Step | None  # where it is one of a project's steps
    is_agents: bool  # there is reason to think that the agent's changes broke it


def failed_checks(owed: Owed) -> Iterator[FailedCheck]:
    """Those that last failed on the present content, unless they failed without the agent's changes too."""
    if all(map(owed.is_ignored, owed.changed)):
        return
    first_change = min(placed.position for placed in owed.timeline.changes)
    recent = (placed for placed in owed.work.runs if placed.position > min(first_change, owed.timeline.prompt_at))
    latest = {
        (each.run.step, each.run.tool, each.run.selection.paths): each.run
        for each in recent
        if each.run.outcome is Outcome.FAILED and _is_on_present_content(each, owed)
        if each.run.tool != PROOF_COMMAND  # which counts only where the policy makes it a step
    }
    reported: set[Run] = set()
    for run in latest.values():
        is_here = any(is_within(path, owed.root) for path in run.selection.paths)
        if not is_here or steps_named_by(run) or any(_is_run_of(step, run) for step in owed.steps):
            continue
        if (check := _failed_check(run, owed)) and check.run not in reported:
            reported.add(check.run)
            yield check


def _failed_check(run: Run, owed: Owed) -> FailedCheck | None:
    root = owed.root
    projects = owed.head.projects
    around = projects.around(run.selection.paths[0])
    step = next((step for project in around for step in project.steps if _is_run_of(step, run)), None)
    like = step or Step(run.step, around[0].root if around else root, run.type, run.command, root, "", run.step)
    same = [each for each in owed.work.runs if _is_same_check(each.run, run, like)]
    standing = standing_failures((each.run for each in same if _is_on_present_content(each, owed)), like)
    old = {each.failure for each in standing_failures((each.run for each in same if _is_before(each, owed)), like)}
    new = [each for each in standing if each.failure not in old and not _is_elsewhere(each.failure, like, owed)]
    named = tuple(each.failure for each in new if each.failure != UNNAMED)
    if not named and (not new or len(new) < len(standing)):
        return None
    run = new[-1].run
    names_a_change = any(_names_a_change(failure, owed) for failure in named)
    if not names_a_change and all(map(file_table.is_inert, owed.changed)) and not _passed_earlier(run, same, like):
        return None
    # Its parent or its siblings may have changed the code under a subagent.
    regressed = owed.timeline.agent == MAIN and _passed_earlier(run, same, like)
    is_task = any(task.command in run.command for task in tasks_in(like.project, projects.tree))
    return FailedCheck(run, named, step, is_agents=regressed or (names_a_change and (step is not None or is_task)))


def _names_a_change(failure: Failure, owed: Owed) -> bool:
    """Go names the package that does not compile, and not its file."""
    return failure.path in (map(posixpath.dirname, owed.changed) if failure.name == "build failed" else owed.changed)


def _is_run_of(step: Step, run: Run) -> bool:
    return counts_for(run, step) and (run.step == step.name or run.tool in step.tools)


def _is_same_check(other: Run, run: Run, step: Step) -> bool:
    """`verify` may report a step by its command, where a call of the same command names the tool."""
    is_alike = other.step == run.step and other.tool in (run.tool, step.command)
    return is_alike and other.selection.touches(step.project)


def _is_on_present_content(placed: PlacedRun, owed: Owed) -> bool:
    """Prose that was written afterwards mends nothing, unless the failure was in it."""
    named = {failure.path for failure in placed.run.failures}
    since = owed.find_own_differences(placed)
    return all(file_table.is_inert(path) and path not in named for path in since)


def _is_before(placed: PlacedRun, owed: Owed) -> bool:
    """True for a run without the changes that are being judged."""
    seen = (path for path in owed.changed if owed.work.find_edits_seen(placed, path))
    named = {failure.path for failure in placed.run.failures}
    return all(file_table.is_inert(path) and path not in named for path in seen)


def _is_elsewhere(failure: Failure, step: Step, owed: Owed) -> bool:
    return step.kind == LINT and bool(failure.path) and failure.path not in owed.changed


def _passed_earlier(run: Run, same: Sequence[PlacedRun], step: Step) -> bool:
    passes = (each.run.selection for each in same if each.run.outcome is Outcome.PASSED)
    return any(each == run.selection or each.is_whole(step.project) for each in passes)
