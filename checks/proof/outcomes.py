"""The results of some runs on one content."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from checks.model import Outcome
from checks.paths import is_within
from checks.proof.model import Test, TestResult, Unmeasured


class Outcomes:
    def __init__(
        self,
        results: Iterable[TestResult] = (),
        unloaded: Collection[str] = (),
        gap: Unmeasured | None = None,
        output: str = "",
    ) -> None:
        """`gap` says why tests may be missing that would have run."""
        self.results = list(results)
        self.unloaded = unloaded
        self.gap = gap
        self.output = output
        self.failed = {result.test.whole for result in self.results if result.outcome is Outcome.FAILED}
        self._found: dict[Test, set[Outcome]] = defaultdict(set)
        for result in self.results:
            self._found[result.test].add(result.outcome)
            self._found[result.test.whole].add(result.outcome)

    def has_run(self, test: Test) -> bool:
        return bool(self._outcomes_of(test) - {Outcome.UNKNOWN})

    def outcome_of(self, test: Test) -> Outcome:
        """A test that could not be loaded has failed."""
        if self.has_run(test):
            return Outcome.FAILED if Outcome.FAILED in self._outcomes_of(test) else Outcome.PASSED
        if any(is_within(test.path, path) for path in self.unloaded):
            return Outcome.FAILED
        return Outcome.UNKNOWN

    def _outcomes_of(self, test: Test) -> set[Outcome]:
        return self._found.get(test) or self._found.get(test.whole, set())
