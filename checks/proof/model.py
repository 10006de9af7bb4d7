"""A proof, and what it is made from."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from checks.model import Edit, Outcome


class Stage(Enum):
    """Which tests are running."""

    NEAR = auto()
    RELATED = auto()
    ALL = auto()
    WITHOUT_CHANGE = auto()


class Obstacle(StrEnum):
    """Why something was not measured. A comment says what the `detail` beside it holds."""

    NO_TEST_STEP = "no test step"
    UNSUPPORTED = "unsupported"  # the test command
    NO_REPORT = "no report"  # the test command
    NO_TEST_PASSED = "no test passed"  # the last line of output
    BROKE_OFF = "broke off"  # likewise
    NOT_IN_REPORT = "not in report"
    NOT_FOR_TESTS = "not for tests"
    OTHER_COPY = "other copy"  # the file that the tests loaded
    UNREADABLE = "unreadable"
    OUT_OF_TIME = "out of time"
    NOT_RUN = "not run"
    FAILS_WITH_CHANGE = "fails with change"
    NO_OLD_CODE = "no old code"  # the file


class Unmeasured(NamedTuple):
    obstacle: Obstacle
    detail: str = ""


class Function(NamedTuple):
    name: str
    first: int
    last: int
    is_entered: bool = False


class LineCoverage(NamedTuple):
    """What some runs executed of one file."""

    executed: frozenset[int]
    missed: frozenset[int]
    functions: tuple[Function, ...] = ()
    continued: Mapping[int, int] = {}  # each later line of a statement, and the line that it starts on
    is_loaded: bool = True  # false where no tool saw the file, so that its lines were told from its text
    through: str = ""  # the built or installed copy that ran in its place


class Test(NamedTuple):
    path: str  # its file, or else its package's folder
    groups: tuple[str, ...]  # the classes or blocks around it
    name: str
    variant: str = ""  # its parameters

    @property
    def whole(self) -> "Test":
        return self._replace(variant="")


class TestResult(NamedTuple):
    test: Test
    outcome: Outcome  # unknown for one that was skipped
    seconds: float = 0.0
    inherited_from: Test | None = None  # where it is written, if a subclass ran it

    @property
    def as_written(self) -> Test:
        return self.inherited_from or self.test


class FileProof(NamedTuple):
    path: str
    reached: tuple[int, ...] = ()
    unreached: tuple[int, ...] = ()
    unentered: tuple[Function, ...] = ()
    unmeasured: Unmeasured | None = None


class TestProof(NamedTuple):
    test: Test
    is_new: bool
    without_change: Outcome
    unmeasured: Unmeasured | None = None


class Proof(NamedTuple):
    """Of one project's changes."""

    files: tuple[FileProof, ...] = ()
    tests: tuple[TestProof, ...] = ()

    @property
    def idle_tests(self) -> list[Test]:
        """The new tests, where all of them pass without the change and no altered test fails in their place."""
        new = [each for each in self.tests if each.is_new]
        if any(each.without_change is Outcome.FAILED for each in self.tests):
            return []
        return [each.test for each in new] if all(each.without_change is Outcome.PASSED for each in new) else []

    @property
    def holds(self) -> bool:
        return not self.idle_tests and not any(file.unentered for file in self.files)


class Changed(NamedTuple):
    edits: tuple[Edit, ...]
    lost: tuple[str, ...] = ()  # changed files whose texts are not known
