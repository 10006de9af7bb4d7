"""What keeps a step that has passed from being whole."""

import itertools
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from checks.evidence.comparison import is_whole
from checks.model import Step
from verifier.judge.owed import Owed
from verifier.judge.work import PlacedRun

MAX_NAMED_FILES = 20


class Lack(Enum):
    CHANGED = auto()  # its inputs are not what it ran on
    DOUBT = auto()
    NARROW = auto()
    OLD_FAILURES = auto()
    FLAKY = auto()
    LEFT_TO_CI = auto()  # it was narrow, and the whole suite takes too long


class Shortfall(NamedTuple):
    lack: Lack
    details: tuple[str, ...] = ()  # the changed files, or the words of the doubt

    @property
    def is_mended_by_running(self) -> bool:
        return self.lack in (Lack.CHANGED, Lack.DOUBT, Lack.NARROW, Lack.FLAKY)


def find_shortfall(step: Step, passes: Sequence[PlacedRun], owed: Owed) -> Shortfall | None:
    """Return None where some of the passes, all on the head's own inputs, add up to the whole step."""
    present = [placed.run for placed in passes if not any(owed.find_changed_inputs(placed, step))]
    if is_whole([run for run in present if not run.doubt], step):
        return None
    if is_whole(present, step):
        return Shortfall(Lack.DOUBT, tuple(run.doubt for run in present if run.doubt)[-1:])
    wide = [placed for placed in passes if is_whole([placed.run], step)]
    if wide or not present:
        changed = owed.find_changed_inputs((wide or passes)[-1], step)
        return Shortfall(Lack.CHANGED, tuple(itertools.islice(changed, MAX_NAMED_FILES)))
    return Shortfall(Lack.LEFT_TO_CI if owed.is_left_to_ci(step) else Lack.NARROW)
