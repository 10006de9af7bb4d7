"""Coverage thresholds. The tools that measure coverage wrap any test runner, so no one reader knows their lines."""

import posixpath

from checks.ecosystems.tool import Check
from checks.evidence.output import lines_matching
from checks.model import Failure

MISSED_THRESHOLD = Failure("coverage threshold")
SUITE_FOLDERS = ("test", "tests", "spec", "src")
_MISSED = (
    r"FAIL Required test coverage of \S+ not reached",  # pytest-cov
    r"(?:ERROR: )?Coverage failure: total of \S+ is less than",  # coverage.py
    r"Jest: .{0,300}(?:coverage threshold for .* not met|does not meet .*threshold|uncovered count)",
    r"ERROR: (?:Coverage for|Uncovered) \w+ \(\S+\) (?:does not meet|exceed) ",  # vitest, c8, nyc
    r"[#ℹ] Error: \S+ \w+ coverage does not meet threshold",  # node --test
    r"(?:\w+ c|C)overage .{0,300}is below the expected minimum coverage",  # SimpleCov
    r" *(?:FAIL|ERROR) +Code coverage below expected",  # Pest, artisan test
)


def missed_threshold(text: str) -> str:
    """The line that says so, if any does."""
    return next(lines_matching(_MISSED, text), "")


def is_whole_suite(check: Check) -> bool:
    """A threshold is set for all the tests together, so some of them are bound to miss it."""
    selection = check.selection
    if all(posixpath.basename(path) in SUITE_FOLDERS for path in selection.paths):
        selection = selection._replace(paths=(check.folder,))
    return selection.is_whole(check.folder)
