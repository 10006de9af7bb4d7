"""The state of each step that is owed."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from checks import files
from checks.credit import counts_for
from checks.model import LINT, TEST, Failure, Outcome, Run, Step
from checks.paths import is_within, relative
from verifier.judge.debt import Debt
from verifier.judge.failures import UNNAMED, is_agents_test, old_failures, standing_failures
from verifier.judge.scope import uncovered
from verifier.judge.timeline import Sighting


class State(StrEnum):
    PASSED = "passed"
    NOT_RUN = "not run"
    STALE = "stale"
    FAILED = "failed"
    UNKNOWN = "unknown"
    NARROW = "too narrow"
    RUNNING = "running"


class Due(NamedTuple):
    step: Step
    state: State
    run: Run | None = None  # the one that decided
    paths: tuple[str, ...] = ()  # what made it stale, or what it left out
    failures: tuple[Failure, ...] = ()
    old: tuple[Failure, ...] = ()  # failures that are not the agent's
    expected: tuple[Failure, ...] = ()  # new tests that were written to fail

    @property
    def is_missing(self) -> bool:
        return self.state not in (State.PASSED, State.RUNNING)

    @property
    def was_tried(self) -> bool:
        return self.state not in (State.NOT_RUN, State.STALE)


def due_of(step: Step, debt: Debt) -> Due:
    paths = debt.steps[step]
    root = debt.root_of(paths[0])  # a worktree may lie inside another, whose runs do not reach it
    here = (each for each in debt.timeline.sightings if any(is_within(path, root) for path in each.run.coverage.paths))
    sightings = [each for sighting in here if (each := _for_step(sighting, step))]
    usable = [each for each in sightings if not each.is_stashed]
    if step.name == LINT:
        fresh = {path: tuple(each for each in usable if _saw(each, path, debt)) for path in paths}
    else:
        fresh = dict.fromkeys(paths, tuple(each for each in usable if _is_fresh(each, step, debt)))
    if unseen := [path for path in paths if not fresh[path]]:
        if not usable or not any(usable[-1].work.get(path) != debt.timeline.settled.get(path) for path in paths):
            return Due(step, State.NOT_RUN)
        stale_by = unseen if step.name == LINT else list(debt.outdating(usable[-1].work, step))
        return Due(step, State.STALE, usable[-1].run, tuple(stale_by))
    groups: dict[tuple[float, ...], list[str]] = {}
    for path in paths:
        groups.setdefault(tuple(each.time for each in fresh[path]), []).append(path)
    dues = [_weigh(step, group, [each.run for each in fresh[group[0]]], sightings, debt) for group in groups.values()]
    return max(dues, key=lambda due: (due.state is State.FAILED, due.is_missing))


def _for_step(sighting: Sighting, step: Step) -> Sighting | None:
    """A run of another step says something only by passing, or by getting as far as its last test."""
    run = sighting.run
    if not counts_for(run, step):
        return None
    if step.name not in run.proves or run.step == step.name or run.outcome is Outcome.PASSED:
        return sighting
    if run.step == TEST and run.all_failures_named:
        return sighting._replace(run=run._replace(outcome=Outcome.PASSED, failures=(), evidence="its tests ran"))
    return sighting if run.step != TEST and run.step != LINT else None


def _is_fresh(sighting: Sighting, step: Step, debt: Debt) -> bool:
    """A run from before the last settlement can only have seen content that has since come back exactly."""
    is_settled = sighting.time <= debt.timeline.settled_at
    if is_settled and not all(_saw(sighting, path, debt) for path in debt.steps[step]):
        return False
    return not any(debt.outdating(sighting.work, step))


def _saw(sighting: Sighting, path: str, debt: Debt) -> bool:
    return sighting.work.get(path, ()) == debt.timeline.work[path]


def _weigh(step: Step, paths: Sequence[str], runs: Sequence[Run], sightings: Sequence[Sighting], debt: Debt) -> Due:
    standing = standing_failures(runs, step)
    if step.name == LINT:  # a finding in another changed file is for the runs that saw that file to decide
        standing = [each for each in standing if each.failure.path in paths or each.failure.path not in debt.paths]
    failures = [each.failure for each in standing]
    old = old_failures(failures, step, sightings, debt) if failures else []
    new = list((Counter(failures) - Counter(old)).elements())
    expected = [failure for failure in new if step.name == TEST and _is_red_on_purpose(failure, step, debt)]
    new = [failure for failure in new if failure not in expected]
    if named := [failure for failure in new if failure != UNNAMED]:
        return Due(step, State.FAILED, standing[-1].run, failures=tuple(named), old=tuple(old))
    excusable = (step.name == LINT and bool(old)) or bool(expected)
    proofs = [run for run in runs if run.outcome is Outcome.PASSED or run.all_failures_named or expected]
    left_out = list(dict.fromkeys(each for path in paths for each in uncovered(path, step, proofs, debt)))
    if new and not (excusable and proofs and not left_out):
        return Due(step, State.FAILED, standing[-1].run, old=tuple(old))
    if not proofs or (left_out and runs[-1].outcome is Outcome.UNKNOWN):
        return Due(step, State.UNKNOWN, runs[-1])
    state = State.NARROW if left_out else State.PASSED
    return Due(step, state, proofs[-1], tuple(left_out), old=tuple(old), expected=tuple(expected))


def _is_red_on_purpose(failure: Failure, step: Step, debt: Debt) -> bool:
    only_tests = all(files.is_test_support(relative(path, step.project)) for path in debt.paths)
    return failure != UNNAMED and only_tests and is_agents_test(failure, debt, only_new=True)
