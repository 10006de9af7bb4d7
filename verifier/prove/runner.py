"""What proving needs from one language's way of running tests."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from checks.evidence.output import clean
from checks.model import Step
from checks.projects.discovery import Projects
from checks.proof.changes import Changes
from checks.proof.invocation import Pick
from checks.proof.model import Test, TestResult
from checks.proof.reach import Measurement
from verifier.git.old_copy import OldCopy
from verifier.prove import scratch
from verifier.prove.scratch import Launch


class Journal(NamedTuple):
    """How far a run has got."""

    results: Sequence[TestResult] = ()
    running: Sequence[Test] = ()
    has_started: bool = False  # the test tool itself came up


class Runner(ABC):
    """Each run has a folder of its own, `out`, for what it is told and what it reports."""

    names_tests = True  # false where it can only run the whole step, and say whether that passed
    shows_starts = True  # its journal can be followed while it runs
    compiles_anew = False  # its first run without the change has no use of the cache that the others had

    def __init__(self, step: Step, projects: Projects, changes: Changes, folder: str) -> None:
        self.step, self.projects, self.changes, self.folder = step, projects, changes, folder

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

    def without_change(self, tests: Sequence[Test], out: str) -> Launch:
        raise NotImplementedError("only for a runner that names tests")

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

    def in_worktree(self, test: Test) -> Test:
        return test._replace(path=test.path.replace(self._copy_folder, self.projects.tree.root, 1))

    @cached_property
    def _copy_folder(self) -> str:
        return f"{self.new_folder()}/{os.path.basename(self.projects.tree.root)}"

    @cached_property
    def old_copy(self) -> OldCopy:
        copy = OldCopy(self.projects.tree.root, self._copy_folder)
        copy.make(self.changes.undone)
        return copy
