"""Has unittest, and Django through it, run only the picked tests and note each in the journal."""

from __future__ import annotations

import os
import re
import sys
import unittest
from typing import Any

from . import probe

# unittest's names for a module that it could not import, and for a module or class that it could not set up
NOT_LOADED = r"(?:unittest\.loader\._FailedTest\.|setUp\w+ \()([\w.]+)"


class Noting:
    """Stands in for some methods of the one result that the tool itself makes."""

    def __init__(self, result: Any) -> None:
        self.result = result
        self.problems = 0
        self.excuses = 0
        self.original_start = result.startTest
        self.original_stop = result.stopTest
        self.original_error = result.addError
        result.failfast = False
        result.startTest = self.start
        result.stopTest = self.stop
        result.addError = self.error

    def start(self, case: Any) -> None:
        if not re.match(NOT_LOADED, case.id()):
            probe.note("start", test=_test(type(case), _name(case)))
        self.problems = self._problems()
        self.excuses = self._excuses()
        self.original_start(case)

    def stop(self, case: Any) -> None:
        self.original_stop(case)
        if re.match(NOT_LOADED, case.id()):
            return
        if self._problems() > self.problems:
            outcome = "failed"
        elif self._excuses() > self.excuses:
            outcome = "unknown"
        else:
            outcome = "passed"
        probe.note_end(_test(type(case), _name(case)), type(case), outcome)

    def error(self, case: Any, error: Any) -> None:
        self.original_error(case, error)
        if module := re.match(NOT_LOADED, case.id()):
            probe.note("unloaded", path=_file_of_module(module[1]))

    def _problems(self) -> int:
        return len(self.result.failures) + len(self.result.errors) + len(self.result.unexpectedSuccesses)

    def _excuses(self) -> int:
        return len(self.result.skipped) + len(self.result.expectedFailures)


def install() -> None:
    original_names = unittest.TestLoader.getTestCaseNames
    original_result = unittest.TextTestRunner._makeResult

    def is_tools_own() -> bool:
        return probe.TESTS_HAVE_BEGUN not in os.environ and f"{__package__}.for_pytest" not in sys.modules

    def names(loader: Any, group: Any) -> list[str]:
        found = original_names(loader, group)
        return [name for name in found if not is_tools_own() or probe.is_picked(_test(group, name))]

    def result(runner: Any) -> Any:
        made = original_result(runner)
        if is_tools_own():
            probe.note_tool()
            os.environ[probe.TESTS_HAVE_BEGUN] = "1"
            Noting(made)
        return made

    unittest.TestLoader.getTestCaseNames = names  # type: ignore[method-assign, assignment]
    unittest.TextTestRunner._makeResult = result  # type: ignore[method-assign, assignment]


def _file_of_module(name: str) -> str:
    """`name` may end with that of a class."""
    stems = [name.replace(".", "/"), name.rpartition(".")[0].replace(".", "/")]
    paths = (os.path.join(folder, f"{stem}.py") for stem in stems for folder in sys.path)
    return probe.real_path(next(filter(os.path.isfile, paths), name))


def _name(case: Any) -> str:
    return str(case.id()).rpartition(".")[2]


def _test(group: type, name: str) -> probe.Test:
    return probe.file_of(group), [group.__name__], name, ""
