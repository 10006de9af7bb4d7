"""Runs the changed tests in a copy: against the code as it was, and then those that failed against the present one."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from checks.model import Outcome
from checks.proof.changes import old_texts
from checks.proof.invocation import Pick
from checks.proof.model import Obstacle, Test, TestResult, Unmeasured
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
        self.runner = runner
        self.go_on = go_on
        self.start_s = start_s
        self.is_cold = runner.compiles_anew
        self.variants = Counter(result.test.whole for result in passes)
        self.limits = dict.fromkeys(self.variants, 0.0)
        for result in passes:
            self.limits[result.test.whole] += SLOWER * result.seconds

    def outcomes(self) -> dict[Test, Outcome | Unmeasured]:
        """Say how each test does without the change. A failure counts only if the test passes in a copy with it."""
        without_change = self._run_all(list(self.variants), old_texts(self.runner.changes.undone))
        failed = [test for test in without_change if without_change[test] is Outcome.FAILED]
        with_change = self._run_all(failed, {})
        found: dict[Test, Outcome | Unmeasured] = {}
        for test, outcome in without_change.items():
            if outcome is Outcome.PASSED or with_change.get(test) is Outcome.PASSED:
                found[test] = outcome
            elif test in with_change:
                found[test] = Unmeasured(Obstacle.FAILS_IN_COPY)
        return found

    def _run_all(self, tests: list[Test], texts: Mapping[str, str | None]) -> dict[Test, Outcome]:
        """A test that is missing was not reached in time, or did not run."""
        found: dict[Test, Outcome] = {}
        if not tests or not self.go_on():
            return found
        with self.runner.copy.holding(texts):
            batches = [tests]
            while batches and self.go_on():
                decided, again = self._run(batches.pop())
                found |= decided
                batches += again
        return found

    def _run(self, batch: list[Test]) -> tuple[dict[Test, Outcome], list[list[Test]]]:
        """Return what one run decides, and the batches to try again. A crash or a hang takes later tests along."""
        out = self.runner.new_folder()
        grace = COMPILE_GRACE_S if self.runner.shows_starts or self.is_cold else START_GRACE_S
        limits = {test: self.limits[test] for test in batch}
        watch = Watch(limits, start_limit=START_SLOWER * self.start_s + grace)

        def keep_waiting() -> bool:
            journal = self.runner.journal_of_copy(out)
            if len(self._ended(journal, batch, is_complete=False)) == len(batch):
                watch.end_within(START_SLOWER * self.start_s + GRACE_S)  # a failed test may leave a thread behind
            return self.go_on() and watch.is_in_time(journal)

        pick = Pick(files=tuple(dict.fromkeys(test.path for test in batch)), only=tuple(batch))
        status = self.runner.run_in_copy(pick, out, keep_waiting)
        self.is_cold = False
        journal = self.runner.journal_of_copy(out)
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
        return decided | dict.fromkeys(left, Outcome.FAILED), []  # they could not be loaded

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
