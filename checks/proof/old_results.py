"""What became of an old test, by how it does on three contents."""

import re

from checks.model import Outcome
from checks.proof.model import Obstacle, OldResult, OldTest, Test, Unmeasured
from checks.proof.outcomes import Outcomes

# A package that is not installed, in the words of Python, Node, jest, vite and Go. A project's own module has a
# dot in its name in Python, and starts with one in Node.
_MISSING_PACKAGE = r"""(?x)
    No\ module\ named\ '(\w+)'
  | (?:Cannot\ find\ (?:module|package)|Failed\ to\ resolve\ import)\ ['"]([\w@][^'"\n]*)
  | no\ required\ module\ provides\ package\ ([^\s;]+)
"""


def judge_old_test(test: Test, old_on_new: Outcomes, old_on_old: Outcomes, new_on_new: Outcomes) -> OldTest:
    """The outcomes are named by the tests that ran, and by the code that they ran on."""
    if old_on_new.outcome_of(test) is Outcome.PASSED:
        return OldTest(test, OldResult.HOLDS)
    if old_on_new.outcome_of(test) is Outcome.FAILED and old_on_old.outcome_of(test) is Outcome.PASSED:
        return OldTest(test, OldResult.OUTDATED)
    doubt = _doubt_failures(test, old_on_new, old_on_old) or _doubt_new_version(test, old_on_old, new_on_new)
    return OldTest(test, OldResult.UNKNOWN if doubt else OldResult.SILENCED, doubt)


def _doubt_failures(test: Test, old_on_new: Outcomes, old_on_old: Outcomes) -> Unmeasured | None:
    """Say why it is not certain that the old test failed, and still fails."""
    for outcomes in (old_on_new, old_on_old):
        if outcomes.gap and not outcomes.has_run(test):
            return outcomes.gap
        if outcomes.outcome_of(test) is Outcome.UNKNOWN:
            return Unmeasured(Obstacle.NOT_RUN)
    if not old_on_old.has_run(test):
        missing = re.search(_MISSING_PACKAGE, old_on_old.output)
        return Unmeasured(Obstacle.MISSING_PACKAGE, "".join(missing.groups(""))) if missing else None
    if not old_on_new.has_run(test):  # its bug may have been mended under another name
        return Unmeasured(Obstacle.DOES_NOT_LOAD, test.path)
    return None


def _doubt_new_version(test: Test, old_on_old: Outcomes, new_on_new: Outcomes) -> Unmeasured | None:
    """Say why it is not certain that the test now passes or is gone."""
    if new_on_new.outcome_of(test.whole) is Outcome.FAILED:
        return Unmeasured(Obstacle.ALWAYS_FAILS)
    if new_on_new.has_run(test):
        return None
    other_names = {failed.name for failed in old_on_old.failed} - {test.name}
    newly_failed = new_on_new.failed - old_on_old.failed
    if any(failed.name not in other_names for failed in newly_failed):  # that may be it, moved or renamed
        return Unmeasured(Obstacle.ALWAYS_FAILS)
    return new_on_new.gap
