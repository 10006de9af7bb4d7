"""What became of an old test, by how it does on three contents."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from checks.model import Outcome
from checks.paths import is_within
from checks.proof.model import Obstacle, OldResult, OldTest, Test, TestResult, Unmeasured

# A package that is not installed, in the words of Python, Node, jest, vite and Go. A project's own module has a
# dot in its name in Python, and starts with one in Node.
_MISSING_PACKAGE = r"""(?x)
    No\ module\ named\ '(\w+)'
  | (?:Cannot\ find\ (?:module|package)|Failed\ to\ resolve\ import)\ ['"]([\w@][^'"\n]*)
  | no\ required\ module\ provides\ package\ ([^\s;]+)
"""


class Outcomes:
    """How some tests did on one content."""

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

    def of(self, test: Test) -> Outcome:
        """A test that could not be loaded has failed."""
        if self.has_run(test):
            return Outcome.FAILED if Outcome.FAILED in self._outcomes_of(test) else Outcome.PASSED
        if any(is_within(test.path, path) for path in self.unloaded):
            return Outcome.FAILED
        return Outcome.UNKNOWN

    def _outcomes_of(self, test: Test) -> set[Outcome]:
        return self._found.get(test) or self._found.get(test.whole, set())


def judge_old_test(test: Test, old_on_new: Outcomes, old_on_old: Outcomes, new_on_new: Outcomes) -> OldTest:
    """The outcomes are named by the tests that ran, and by the code that they ran on."""
    if old_on_new.of(test) is Outcome.PASSED:
        return OldTest(test, OldResult.HOLDS)
    if old_on_new.of(test) is Outcome.FAILED and old_on_old.of(test) is Outcome.PASSED:
        return OldTest(test, OldResult.OUTDATED)
    doubt = _doubt_failures(test, old_on_new, old_on_old) or _doubt_new_version(test, old_on_old, new_on_new)
    return OldTest(test, OldResult.UNKNOWN if doubt else OldResult.SILENCED, doubt)


def _doubt_failures(test: Test, old_on_new: Outcomes, old_on_old: Outcomes) -> Unmeasured | None:
    """Say why it is not certain that the old test failed, and still fails."""
    for outcomes in (old_on_new, old_on_old):
        if outcomes.gap and not outcomes.has_run(test):
            return outcomes.gap
        if outcomes.of(test) is Outcome.UNKNOWN:
            return Unmeasured(Obstacle.NOT_RUN)
    if not old_on_old.has_run(test):
        missing = re.search(_MISSING_PACKAGE, old_on_old.output)
        return Unmeasured(Obstacle.MISSING_PACKAGE, "".join(missing.groups(""))) if missing else None
    if not old_on_new.has_run(test):  # its bug may have been mended under another name
        return Unmeasured(Obstacle.DOES_NOT_LOAD, test.path)
    return None


def _doubt_new_version(test: Test, old_on_old: Outcomes, new_on_new: Outcomes) -> Unmeasured | None:
    """Say why it is not certain that the test now passes or is gone."""
    if new_on_new.of(test.whole) is Outcome.FAILED:
        return Unmeasured(Obstacle.ALWAYS_FAILS)
    if new_on_new.has_run(test):
        return None
    if new_on_new.failed - old_on_old.failed:  # one of these may be it, moved or renamed
        return Unmeasured(Obstacle.ALWAYS_FAILS)
    return new_on_new.gap
