"""The values that pass between the parts of `checks`, and out of it."""

import posixpath
import re
from enum import StrEnum
from typing import NamedTuple

from checks.paths import is_within

TEST, LINT, BUILD, TYPECHECK = "test", "lint", "build", "typecheck"
STEPS = (TEST, LINT, BUILD, TYPECHECK)


class Step(NamedTuple):
    name: str
    project: str  # the project's root
    type: str  # the project's type
    command: str  # the step's own command
    folder: str  # where that command runs
    source: str  # the file that it was inferred from
    tools: tuple[str, ...] = ()  # the known tools that the command runs for this step


class Project(NamedTuple):
    root: str
    type: str
    steps: tuple[Step, ...]
    package_manager: str = ""
    build_system: str = ""
    uses_typescript: bool = False


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Failure(NamedTuple):
    """A failing test, a lint finding or a type error."""

    name: str  # holds no line number or duration, so that it is the same in the next run
    path: str = ""  # its file, or else its package's folder; empty where the output shows neither


class Coverage(NamedTuple):
    """What a run looked at."""

    paths: tuple[str, ...]  # files, and folders with all beneath them; `folder/*` is that folder's own files
    excluded: tuple[str, ...] = ()  # in the same form
    matching: tuple[str, ...] = ()  # if any, a file's path must match one of these regular expressions
    narrowed: bool = False  # it was told to look at less than it would by default
    partial: bool = False  # tests were picked by name, so no file is covered whole
    names: tuple[str, ...] = ()  # the test names, or parts of names, that were picked
    crosses_projects: bool = True  # false for `go test ./...`, which stops at a nested module

    def includes(self, path: str, project: str) -> bool:
        reach = [p for p in self.paths if self.crosses_projects or is_within(p, project)]
        return (
            any(_holds(pattern, path) for pattern in reach)
            and not any(_holds(pattern, path) for pattern in self.excluded)
            and (not self.matching or any(re.search(pattern, path) for pattern in self.matching))
        )


def _holds(pattern: str, path: str) -> bool:
    if pattern.endswith("/*"):
        return pattern[:-2] in (path, posixpath.dirname(path))
    return is_within(path, pattern)


class Sight(StrEnum):
    """Which code a run saw, given the writers in the same call."""

    ANY = "any"  # no known writer; `BEFORE` and `AFTER` are the same code unless something unknown wrote
    BEFORE = "before"
    AFTER = "after"
    NEITHER = "neither"
    STASHED = "stashed"  # between `git stash` and its `pop`


class Run(NamedTuple):
    """One check that a call ran."""

    step: str  # the step that it is
    tool: str  # or the task's name, where no known tool stands behind it
    type: str  # the type of project that the tool checks; empty where that is not known
    command: str  # as typed, for people to read
    folder: str
    coverage: Coverage
    outcome: Outcome
    evidence: str  # a few words: "4 passed", "exit status 0", or what hid the result: "`head` cut it off"
    proves: tuple[str, ...] = ()  # further steps that a pass proves
    failures: tuple[Failure, ...] = ()
    all_failures_named: bool = False  # `failures` is the whole list: nothing was cut off or left unrun
    own_for: tuple[str, ...] = ()  # roots of the projects whose own command for `step` ran it, unnarrowed
    sight: Sight = Sight.ANY


class Effect(StrEnum):
    """How a command may change the code."""

    EDIT = "edit"  # a known writer: `sed -i`, `rm`, a redirect, `git apply`, `git checkout --theirs`
    UNKNOWN = "unknown"  # a program that we know nothing about
    FORMAT = "format"
    CHECK = "check"  # a check's own writes: `--fix`, snapshots, reports
    RESTORE = "restore"  # git replaces content: checkout, switch, reset, restore, stash, clean, `--abort`
    MERGE = "merge"  # git adds content: pull, merge, rebase, cherry-pick, submodule update
    UNSTASH = "unstash"


class Writer(NamedTuple):
    effect: Effect
    paths: tuple[str, ...] | None = None  # the files and folders that it writes; None for "any"


class Call(NamedTuple):
    """A command line that ran, and what came back."""

    command: str
    folder: str
    output: str
    status: int | None  # None where it was not seen to end, or was interrupted
    started: float = 0.0  # seconds since the epoch; a log or report counts only if written in between
    ended: float = 0.0
    powershell: bool = False


class Command(NamedTuple):
    """A simple command of a call, with its prefixes taken off."""

    argv: tuple[str, ...]
    folder: str
    succeeded: bool | None = None  # what the call shows of its exit status
    sight: Sight = Sight.ANY


class Reading(NamedTuple):
    """What a call did, each part in the order of the line."""

    runs: tuple[Run, ...] = ()
    writers: tuple[Writer, ...] = ()
    commands: tuple[Command, ...] = ()


class Edit(NamedTuple):
    """A file's text before and after; None where the file does not exist."""

    path: str
    before: str | None
    after: str | None
