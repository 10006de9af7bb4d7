"""What proving needs from one language's way of running tests."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from checks.evidence.output import clean
from checks.model import Step
from checks.projects.discovery import Projects
from checks.proof.changes import Changes
from checks.proof.invocation import Pick
from checks.proof.model import Test, TestResult
from checks.proof.reach import Measurement
from verifier.prove import scratch
from verifier.prove.copy import Copy
from verifier.prove.scratch import Launch


class Journal(NamedTuple):
    """How far a run has got."""

    results: Sequence[TestResult] = ()
    running: Sequence[Test] = ()
    has_started: bool = False  # the test tool itself came up
    unloaded: Collection[str] = ()  # files or packages that could not be imported or compiled
    has_crashed: bool = False  # a test that has its result took the later ones along

    def with_paths(self, change: Callable[[str], str]) -> "Journal":
        results = []
        for test, outcome, written in self.results:
            results.append(TestResult(test.with_path(change), outcome, written and written.with_path(change)))
        running = [test.with_path(change) for test in self.running]
        return self._replace(results=results, running=running, unloaded=list(map(change, self.unloaded)))


class Runner(ABC):
    """Each run has a folder of its own, `out`, for what it is told and what it reports."""

    names_tests = True  # false where it can only run the whole step, and say whether that passed

    def __init__(self, step: Step, projects: Projects, changes: Changes, folder: str) -> None:
        self.step = step
        self.projects = projects
        self.changes = changes
        self.folder = folder
        self.copy = Copy(projects, folder)

    @abstractmethod
    def plan_measuring(self, pick: Pick, out: str) -> Launch:
        """In the worktree, with line coverage."""

    @abstractmethod
    def measurements(self, out: str) -> dict[str, Measurement]:
        """For each changed source file."""

    def finds_another_way(self, out: str) -> bool:
        """After a run whose test tool never came up. If true, `plan_measuring` goes that way from now on."""
        return False

    def needs_a_first_run(self) -> bool:
        """True until it has learnt from a run in the worktree how to start the tests in a copy."""
        return False

    def plan_copy_run(self, pick: Pick, out: str) -> Launch:
        """Without coverage. The pick names files and tests by their places in the worktree."""
        raise NotImplementedError("only for a runner that names tests")

    def read_journal(self, out: str) -> Journal:
        return Journal()

    def output(self, out: str) -> str:
        return scratch.read_text(out, scratch.OUTPUT)

    def last_line(self, out: str) -> str:
        line = clean(self.output(out)).strip().rpartition("\n")[2]
        return re.sub(rf"^{re.escape(out)}/\S+ line \d+: ", "", line).strip()  # as the shell names our script

    def stands_for_step(self, out: str) -> bool:
        """Whether this run of all the tests checked everything that the step's own command does."""
        return True

    def new_folder(self) -> str:
        return tempfile.mkdtemp(dir=self.folder)

    @cached_property
    def temporary(self) -> str:
        """For the tests' own temporary files, which a killed run would leave. Short, for the sake of sockets."""
        os.makedirs(folder := f"{self.folder}/t", exist_ok=True)
        return folder
