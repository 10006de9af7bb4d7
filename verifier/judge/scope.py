"""Whether the runs that passed are wide enough for what changed."""

from collections.abc import Sequence

from checks import files
from checks.model import BUILD, STEPS, TEST, Run, Step
from checks.nearness import Nearness
from verifier.judge.debt import Debt


def is_wide(runs: Sequence[Run], step: Step) -> bool:
    """The step's own command, or a run that is not narrowed."""
    coverages = [run.coverage for run in runs]
    if step.name not in STEPS or any(coverage.is_whole(step.project) for coverage in coverages):
        return bool(runs)
    return bool(step.coverages) and all(coverage in coverages for coverage in step.coverages)


def is_in_reach(path: str, step: Step) -> bool:
    """Nothing is asked for that the step's own command would leave out."""
    return not step.coverages or any(coverage.includes(path, step.project) for coverage in step.coverages)


def uncovered(path: str, step: Step, runs: Sequence[Run], debt: Debt) -> list[str]:
    """What `runs` would have had to cover as well, for the sake of one changed file."""
    if is_wide(runs, step):
        return []
    nearness = Nearness(debt.projects_of(path), step)
    if step.name == TEST:
        return _tests_left_out(path, step, runs, nearness, debt)
    if files.type_of(path) != step.type or debt.is_deleted(path) or not is_in_reach(path, step):
        return []
    is_compiled = step.name == BUILD and any(nearness.is_compiled_by(run, path) for run in runs)
    return [] if is_compiled or _covers(runs, path, step) else [path]


def _tests_left_out(path: str, step: Step, runs: Sequence[Run], nearness: Nearness, debt: Debt) -> list[str]:
    if debt.policy.scope == "full":
        return [step.project]
    if debt.policy.scope == "related":
        tests = nearness.related(path)
    elif nearness.is_test(path):
        tests = [] if debt.is_deleted(path) else [path]
    else:
        left_out = []
        for test in nearness.near(path):
            if _covers(runs, test, step):
                return []
            left_out.append(test)
        tests = left_out
    return [test for test in tests if is_in_reach(test, step) and not _covers(runs, test, step)]


def _covers(runs: Sequence[Run], path: str, step: Step) -> bool:
    """A test run that picks by name covers no whole file, though it compiles them all."""
    whole = (run for run in runs if not run.coverage.partial or run.step != step.name)
    return any(run.coverage.includes(path, step.project) for run in whole)
