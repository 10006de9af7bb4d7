"""The form in which an ecosystem says what it knows about a tool.

Flags are listed in one string, separated by spaces. `--flag=value` there means only with that value.
Patterns are regular expressions in multi-line mode, matched from the start of a line.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from checks.arguments import Arguments
from checks.model import Coverage, Failure, Writer
from checks.tree import Tree


class Stream(StrEnum):
    STDOUT = "stdout"
    STDERR = "stderr"


class Marks(NamedTuple):
    """How a tool marks every failure, so that the lack of a mark can show a pass."""

    samples: tuple[str, ...]  # a marked line for each way of failing, to try a filter on
    clean_end: str = ""  # the pattern of a clean run's last line; empty where a clean run prints nothing
    ends_in_mark: bool = True  # a failing run's last line is never a clean end, so `tail` hides nothing
    stream: Stream = Stream.STDOUT


class Reader(NamedTuple):
    """The lines of a tool's own that show how a run ended."""

    passed: tuple[str, ...] = ()  # a closing summary of success; the group `summary` is shown to people
    failed: tuple[str, ...] = ()  # likewise of failure; groups that start `count` add up to the failures
    empty: tuple[str, ...] = ()  # no test ran, unless `passed` or `failed` matches too
    broken: tuple[str, ...] = ()  # it never got to check: wrong use, or a bad configuration
    failures: tuple[str, ...] = ()  # one failure each: the group `path`, and groups that start `name`
    warnings: tuple[str, ...] = ()  # in the same form, but they alone do not fail a run
    heading: str = ""  # a line whose `path` and `name` groups hold for the failures beneath it
    footing: str = ""  # likewise for the failures above it
    stopped: tuple[str, ...] = ()  # it gave up early, so there may be failures that it did not name
    marks: Marks | None = None
    one_summary: bool = True  # false where each package or suite closes with a summary of its own
    # Makes a failure's path absolute, where the tool prints something other than a path from its folder.
    locate: Callable[[Failure, str, Tree], Failure] | None = None


class Report(NamedTuple):
    """What a run's output, or its JUnit file, shows. At most one of the first four is true."""

    passed: bool = False
    failed: bool = False
    empty: bool = False
    broken: bool = False
    summary: str = ""
    failures: tuple[Failure, ...] = ()
    all_failures_named: bool = False


class Check(NamedTuple):
    """A step that a command would run."""

    tool: str
    step: str
    type: str  # the type of project that the tool checks
    proves: tuple[str, ...]
    coverage: Coverage
    reader: Reader
    reports: tuple[str, ...] = ()  # JUnit files that it may write: absolute paths or globs
    trusts_status: bool = True  # false where it was told to exit with zero whatever it finds
    fixes: bool = False
    bundles: bool = False
    end_to_end: bool = False


class Recognised(NamedTuple):
    """What a known tool would do. Listing, collecting and formatting have no checks."""

    checks: tuple[Check, ...] = ()
    writer: Writer | None = None
    endless: bool = False


class Operands(StrEnum):
    """What the arguments that are not flags select."""

    PATHS = "paths"  # files, folders and globs; `file::test` and `file:12` pick one test
    SUBSTRINGS = "substrings"  # parts of a test file's path
    PATTERNS = "patterns"  # regular expressions for a test file's path
    NAMES = "names"  # test names
    OTHER = "other"  # nothing, or something that `refine` reads


class Tool(NamedTuple):
    """A program, or one subcommand of it. Flags listed from `values` to `junit` take a value."""

    name: str
    spellings: tuple[str, ...]  # the program and its subcommands; the longest that fits a command wins
    step: str = ""  # empty for what is no check: formatters, servers and the tool's other subcommands
    reader: Reader = Reader()
    proves: tuple[str, ...] = ()
    operands: Operands = Operands.PATHS

    values: str = ""  # take a value that is of no interest, or that only `refine` reads
    chdir: str = ""  # name the folder to work in
    paths: str = ""  # select as an operand does
    names: str = ""  # pick tests by name
    skips: str = ""  # leave tests out by name, or pick a share of them
    excludes: str = ""  # leave files out
    markers: str = ""  # pick tests by marker; an expression that only leaves some out narrows nothing
    junit: str = ""  # name a JUnit file

    partial: str = ""  # run only some tests, such as those that failed last time
    no_check: str = ""  # list, collect or explain; `--help` and `--version` need no mention
    watch: str = ""
    exit_zero: str = ""
    fix: str = ""  # rewrite source; for a formatter, empty means that it does so unless `no_check` is given
    snapshots: str = ""  # rewrite the tests' expected values

    reports: tuple[str, ...] = ()  # globs of JUnit files that it writes unasked, from its folder
    single_dash: bool = False  # `-run` is one flag, not three, and the same as `--run`
    crosses_projects: bool = True
    formats: bool = False
    endless: bool = False
    bundles: bool = False
    end_to_end: bool = False
    captured: bool = True  # false where the reader follows the tool's documentation, not captured output
    # For what tables cannot say: given the check that they describe, the checks that really run.
    refine: Callable[[Check, Arguments, Tree], tuple[Check, ...]] | None = None
