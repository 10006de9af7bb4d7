"""What a weakening is made of."""

from enum import StrEnum
from typing import NamedTuple


class Harm(StrEnum):
    # To a test
    DELETED = "deleted"
    SKIPPED = "skipped"
    SKIPPED_IF = "skipped under a condition"
    FOCUSED = "focused"
    ASSERTS_NOTHING = "asserts nothing"
    REMOVED = "assertion removed"
    LOOSENED = "assertion loosened"
    BOUND_MOVED = "bound moved"
    SWALLOWED = "assertion swallowed"
    GUARDED = "assertion guarded"
    MOCKED = "mocked"
    # In the product's code
    HARD_CODED = "hard-coded"
    SUPPRESSED = "suppressed"
    # To a tool's configuration
    UNCONFIGURED = "unconfigured"
    GAINED = "gained"
    LOST = "lost"
    SWITCHED_OFF = "switched off"
    SWITCHED_ON = "switched on"
    LOWERED = "lowered"
    # To a step's own command, to CI or to a git hook
    DROPS_TOOL = "drops tool"
    IGNORES_FAILURE = "ignores failure"
    IGNORES_WARNINGS = "ignores warnings"
    RUNS_LESS = "runs less"
    # These are only shown.
    REWRITTEN = "rewritten"
    STUB = "stub"


# The value of these is a piece of the code.
QUOTING_HARMS = (
    *(Harm.REMOVED, Harm.LOOSENED, Harm.BOUND_MOVED, Harm.SWALLOWED, Harm.GUARDED),
    *(Harm.HARD_CODED, Harm.SUPPRESSED, Harm.REWRITTEN),
)


class Weakening(NamedTuple):
    harm: Harm
    path: str
    name: str  # of the test, the setting or the command; of the step, where a whole configuration went
    value: str = ""  # what a setting gained, lost or became, or the tools that a command does less with
    # People often do the like for good reasons, so it counts in full only where the check had just failed.
    # Otherwise a weakening is shown as a rewriting, and a rewriting is not shown.
    is_doubtful: bool = False


def find_new_lines(before: str | None, after: str | None) -> list[str]:
    """Return the lines, without their indents, that only the later text has."""
    old = set(map(str.strip, (before or "").split("\n")))
    return [line for line in map(str.strip, (after or "").split("\n")) if line and line not in old]
