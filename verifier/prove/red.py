"""Runs the changed tests in a copy: against the present code, and then against the code as it was."""

import time
from collections.abc import Callable, Iterator, Sequence

from checks.model import Outcome
from checks.proof.changes import old_texts
from checks.proof.invocation import Pick
from checks.proof.model import Obstacle, Test, Unmeasured
from verifier.prove.in_copy import run_to_the_end
from verifier.prove.runner import Runner

# A run hangs if it takes this many times as long as with the change, and this much more.
SLOWER = 3
GRACE_S = 5.0


def run_without_change(
    runner: Runner, tests: Sequence[Test], may_continue: Callable[[], bool]
) -> dict[Test, Outcome | Unmeasured]:
    """Say how each test does without the change. One that is missing was not reached in time, or did not run."""
    if not tests or not may_continue():
        return {}
    with runner.copy.holding({}):
        started = time.monotonic()
        with_change = run_to_the_end(runner, _pick(tests), may_continue)
        limit_s = SLOWER * (time.monotonic() - started) + GRACE_S
    passing = [test for test in tests if with_change.outcome_of(test) is Outcome.PASSED]
    failing = [test for test in tests if with_change.outcome_of(test) is Outcome.FAILED]
    found: dict[Test, Outcome | Unmeasured] = dict.fromkeys(failing, Unmeasured(Obstacle.FAILS_IN_COPY))
    if passing:
        with runner.copy.holding(old_texts(runner.changes.undone)):
            found.update(_run_batch(runner, passing, may_continue, limit_s))
    return found


def _run_batch(
    runner: Runner, tests: Sequence[Test], may_continue: Callable[[], bool], limit_s: float
) -> Iterator[tuple[Test, Outcome]]:
    """A test that hangs has failed. Node's tools do not say which one that is, so the batch is halved."""
    outcomes = run_to_the_end(runner, _pick(tests), may_continue, limit_s)
    left = []
    for test in tests:
        if outcomes.outcome_of(test) is Outcome.UNKNOWN:
            left.append(test)
        else:
            yield test, outcomes.outcome_of(test)
    if outcomes.gap != Unmeasured(Obstacle.OUT_OF_TIME) or not may_continue():
        return
    if len(left) == 1:
        yield left[0], Outcome.FAILED
    elif left:
        yield from _run_batch(runner, left[::2], may_continue, limit_s)
        yield from _run_batch(runner, left[1::2], may_continue, limit_s)


def _pick(tests: Sequence[Test]) -> Pick:
    return Pick(files=tuple(dict.fromkeys(test.path for test in tests)), only=tuple(tests))
