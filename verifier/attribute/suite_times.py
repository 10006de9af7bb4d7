"""How long each suite takes, which decides how much of it is owed."""

from collections.abc import Iterable, Iterator, Sequence

from checks.evidence.comparison import compare_with_step, is_whole
from checks.evidence.credit import counts_for
from checks.model import TEST, Outcome, Run, Step
from verifier.entries import RunEntry
from verifier.values import MAX_PUSH_SUITE_S


def find_suite_times(
    entries: Sequence[RunEntry], steps: Iterable[Step], *, is_exact: bool
) -> Iterator[tuple[Step, float]]:
    """Yield each test step that one of a call's runs timed.

    The call's time is only an upper bound for a run, unless `is_exact` says that the call did nothing else.
    """
    for step in steps:
        for entry in entries:
            run = entry.run
            if step.kind != TEST or not counts_for(run, step) or not is_whole([compare_with_step(run, step)], step):
                continue
            is_sure = is_exact if entry.seconds > MAX_PUSH_SUITE_S else _ran_to_its_end(run)
            if is_sure:
                yield step, entry.seconds


def _ran_to_its_end(run: Run) -> bool:
    """A suite that cannot load its files fails in no time."""
    names_tests = run.all_failures_named and all(failure.name for failure in run.failures)
    return run.outcome is Outcome.PASSED or names_tests
