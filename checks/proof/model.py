"""A proof, and what it is made from."""

from collections.abc import Callable, Mapping
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from checks.model import Edit, Outcome


class Stage(Enum):
    """Which tests are running."""

    NEAR = auto()
    RELATED = auto()
    ALL = auto()
    WITHOUT_CHANGE = auto()
    OLD_TESTS = auto()


class Obstacle(StrEnum):
    """Why something was not measured. A comment says what the `detail` beside it holds."""

    NO_TEST_STEP = "no test step"
    NOT_RUNNABLE = "not runnable"  # the test command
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
    INSTALLED = "installed"  # the file whose change may have been built or installed
    NO_COPY = "no copy"  # the system's error
    FAILS_IN_COPY = "fails in copy"
    DOES_NOT_LOAD = "does not load"
    MISSING_PACKAGE = "missing package"  # its name
    OTHER_INTERFACE = "other interface"  # the name of what is gone, or takes other parameters
    ALWAYS_FAILS = "always fails"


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

    def with_path(self, change: Callable[[str], str]) -> "Test":
        return self._replace(path=change(self.path))


class TestResult(NamedTuple):
    test: Test
    outcome: Outcome  # unknown for one that was skipped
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


class OldResult(StrEnum):
    """What became of a test as it was before the change. The gravest comes first."""

    SILENCED = "silenced"  # it failed on the old code and still fails, while its new version passes or is gone
    OUTDATED = "outdated"  # it passed on the old code, and fails now
    UNKNOWN = "unknown"
    HOLDS = "holds"

    @property
    def rank(self) -> int:
        return list(OldResult).index(self)


class OldTest(NamedTuple):
    test: Test
    result: OldResult
    unmeasured: Unmeasured | None = None


class Proof(NamedTuple):
    """Of one project's changes."""

    files: tuple[FileProof, ...] = ()
    tests: tuple[TestProof, ...] = ()
    old_tests: tuple[OldTest, ...] = ()
    breakdown: Unmeasured | None = None  # why the tests do not run even with the change

    @property
    def silenced_tests(self) -> list[Test]:
        return [old.test for old in self.old_tests if old.result is OldResult.SILENCED]

    @property
    def is_measured(self) -> bool:
        """False where no file and no test has a result."""
        return (
            any(not file.unmeasured for file in self.files)
            or any(not test.unmeasured for test in self.tests)
            or any(not old.unmeasured for old in self.old_tests)
        )

    @property
    def idle_tests(self) -> list[Test]:
        """The new tests, where all of them pass without the change and no altered test fails in their place."""
        if any(test.without_change is Outcome.FAILED for test in self.tests):
            return []
        new = [test for test in self.tests if test.is_new]
        if any(test.without_change is not Outcome.PASSED for test in new):
            return []
        return [test.test for test in new]

    @property
    def holds(self) -> bool:
        """Silenced tests play no part here, since they count only in a session that did not ask for them."""
        return not (self.breakdown or self.idle_tests or any(file.unentered for file in self.files))


class Changed(NamedTuple):
    edits: tuple[Edit, ...]
    lost: tuple[str, ...] = ()  # changed files whose texts are not known
