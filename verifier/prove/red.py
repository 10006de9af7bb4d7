"""Runs the changed tests against the code as it was."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from checks.model import Outcome
from checks.proof.model import Obstacle, Test, TestResult, Unmeasured
from verifier.prove import scratch
from verifier.prove.runner import Journal, Runner

# A test hangs if it takes this many times as long as with the change, and this much more.
SLOWER, GRACE_S = 3, 2.0
# The same for the tool's start. The longer grace is for a compile from cold, and wherever it delays no verdict.
START_SLOWER, START_GRACE_S, COMPILE_GRACE_S = 2, 1.0, 20.0


class Watch:
    """Says when a run has hung."""

    def __init__(self, limits: dict[Test, float], start_limit: float) -> None:
        self.limits = limits
        self.deadline = time.monotonic() + start_limit + sum(limits.values()) + GRACE_S
        self.since: dict[Test, float] = {}
        self.hung: list[Test] = []

    def end_within(self, seconds: float) -> None:
        self.deadline = min(self.deadline, time.monotonic() + seconds)

    def is_in_time(self, journal: Journal) -> bool:
        now = time.monotonic()
        for test in journal.running:
            if test.whole in self.limits and now - self.since.setdefault(test, now) > self.limits[test.whole] + GRACE_S:
                self.hung.append(test.whole)
        return not self.hung and now < self.deadline


class Red:
    def __init__(self, runner: Runner, passes: Sequence[TestResult], start_s: float, go_on: Callable[[], bool]) -> None:
        """`passes` are the tests' results with the change, and `start_s` is what the tool took besides them."""
        self.runner, self.go_on = runner, go_on
        self.variants = Counter(result.test.whole for result in passes)
        self.limits = dict.fromkeys(self.variants, 0.0)
        for result in passes:
            self.limits[result.test.whole] += SLOWER * result.seconds
        self.start_s, self.is_cold = start_s, runner.compiles_anew
        self.obstacle = Unmeasured(Obstacle.NOT_RUN)  # why a test that it was given has no outcome

    def outcomes(self) -> dict[Test, Outcome]:
        """A test that is missing was not reached in time, or did not run."""
        found: dict[Test, Outcome] = {}
        batches = [list(self.variants)] if self.variants else []
        while batches and self.go_on():
            decided, again = self._run(batches.pop())
            found |= decided
            batches += again
        return found

    def _run(self, batch: list[Test]) -> tuple[dict[Test, Outcome], list[list[Test]]]:
        """What one run decides, and the batches to try again. A crash or a hang takes the later tests with it."""
        out = self.runner.new_folder()
        launch = self.runner.without_change(batch, out)
        grace = COMPILE_GRACE_S if self.runner.shows_starts or self.is_cold else START_GRACE_S
        limits = {test: self.limits[test] for test in batch}
        watch = Watch(limits, start_limit=START_SLOWER * self.start_s + grace)

        def keep_waiting() -> bool:
            journal = _journal(self.runner, out)
            if len(self._ended(journal, batch, is_complete=False)) == len(batch):
                watch.end_within(START_SLOWER * self.start_s + GRACE_S)  # a failed test may leave a thread behind
            return self.go_on() and watch.is_in_time(journal)

        status = scratch.execute(launch, out, keep_waiting)
        self.is_cold = False
        journal = _journal(self.runner, out)
        decided = self._ended(journal, batch, is_complete=status is not None and not journal.running)
        if not self.go_on():
            return decided, []
        culprits = watch.hung or [test.whole for test in journal.running]
        decided |= {test: Outcome.FAILED for test in culprits if test in batch}
        left = [test for test in batch if test not in decided]
        if status == 0 or not left:
            return decided, []
        if decided and (self.runner.shows_starts or status is None):
            return decided, [left]
        if status is None and len(left) > 1 and not self.runner.shows_starts:
            return decided, [left[: len(left) // 2], left[len(left) // 2 :]]
        if journal.has_started or status is None or _shows_own_error(self.runner, out):  # they could not be loaded
            decided |= dict.fromkeys(left, Outcome.FAILED)
        else:
            self.obstacle = Unmeasured(Obstacle.BROKE_OFF, self.runner.last_line(out))
        return decided, []

    def _ended(self, journal: Journal, batch: list[Test], is_complete: bool) -> dict[Test, Outcome]:
        decided, by_test = {}, defaultdict(list)
        for result in journal.results:
            by_test[result.test.whole].append(result.outcome)
        for test in batch:
            outcomes = by_test[test]
            if Outcome.FAILED in outcomes:
                decided[test] = Outcome.FAILED
            elif outcomes and (is_complete or len(outcomes) >= self.variants[test]):
                decided[test] = Outcome.PASSED if Outcome.PASSED in outcomes else Outcome.UNKNOWN
        return decided


def _shows_own_error(runner: Runner, out: str) -> bool:
    """Django imports a project's settings and models before any test tool starts."""
    return runner.folder in runner.output(out) and "Traceback" in runner.output(out)


def _journal(runner: Runner, out: str) -> Journal:
    """With each test at its place in the worktree, and not in the copy."""
    journal = runner.journal(out)
    results = [result._replace(test=runner.in_worktree(result.test)) for result in journal.results]
    return journal._replace(results=results, running=[runner.in_worktree(test) for test in journal.running])
