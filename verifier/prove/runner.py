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


class Runner(ABC):
    """Each run has a folder of its own, `out`, for what it is told and what it reports."""

    names_tests = True  # false where it can only run the whole step, and say whether that passed
    shows_starts = True  # its journal can be followed while it runs
    compiles_anew = False  # its first run in a copy has no use of the cache that the others had

    def __init__(self, step: Step, projects: Projects, changes: Changes, folder: str) -> None:
        self.step = step
        self.projects = projects
        self.changes = changes
        self.folder = folder
        self.copy = Copy(projects, folder)

    @abstractmethod
    def measuring(self, pick: Pick, out: str) -> Launch:
        """In the worktree, with line coverage."""

    @abstractmethod
    def measurements(self, out: str) -> dict[str, Measurement]:
        """For each changed source file."""

    def read_ahead(self) -> None:  # noqa: B027
        """Work that `measurements` will need, and that can be done while the first tests run."""

    def finds_another_way(self, out: str) -> bool:
        """After a run whose test tool never came up. If true, `measuring` goes that way from now on."""
        return False

    def needs_a_first_run(self) -> bool:
        """True until it has learnt from a run in the worktree how to start the tests in a copy."""
        return False

    def in_copy(self, pick: Pick, out: str) -> Launch:
        """Without coverage. The pick names files and tests by their places in the worktree."""
        raise NotImplementedError("only for a runner that names tests")

    def run_in_copy(self, pick: Pick, out: str, keep_waiting: Callable[[], bool]) -> int | None:
        return scratch.execute(self.copy.without_git(self.in_copy(pick, out)), out, keep_waiting)

    def journal_of_copy(self, out: str) -> Journal:
        """Read the journal, and give each test its place in the worktree."""
        journal = self.journal(out)
        results = []
        for result in journal.results:
            written = result.inherited_from and self.copy.original_test(result.inherited_from)
            results.append(result._replace(test=self.copy.original_test(result.test), inherited_from=written))
        return journal._replace(
            results=results,
            running=[self.copy.original_test(test) for test in journal.running],
            unloaded=[self.copy.original_of(path) for path in journal.unloaded],
        )

    def journal(self, out: str) -> Journal:
        return Journal()

    def output(self, out: str) -> str:
        return scratch.text_of(out, scratch.OUTPUT)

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
