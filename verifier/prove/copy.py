"""The place in which tests run on any content but the worktree's own."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping

from checks.model import Step
from checks.paths import is_within
from checks.projects.discovery import Projects
from checks.proof.invocation import Invocation, invocations
from checks.tree import Tree
from verifier.git.copies import write_copy


class Copy:
    """Each content is written to the same path, so that Go and jest can use what they compiled for the last one."""

    def __init__(self, projects: Projects, scratch_folder: str) -> None:
        self.projects = projects
        self.root = projects.tree.root
        self._parent = tempfile.mkdtemp(dir=scratch_folder)
        self.folder = f"{self._parent}/{os.path.basename(self.root)}"

    @contextlib.contextmanager
    def holding(self, texts: Mapping[str, str | None]) -> Iterator[None]:
        """Hold the worktree's files, with these texts in place of its own."""
        try:
            write_copy(self.root, texts, self.folder)
            yield
        finally:
            # Moved aside first, since a test may have left a folder that cannot be emptied.
            used = tempfile.mkdtemp(dir=os.path.dirname(self._parent))
            os.rename(self._parent, f"{used}/copy")
            os.mkdir(self._parent)
            shutil.rmtree(used, ignore_errors=True)

    def to_copy(self, path: str) -> str:
        return self.folder + path.removeprefix(self.root) if is_within(path, self.root) else path

    def to_worktree(self, path: str) -> str:
        return self.root + path.removeprefix(self.folder) if is_within(path, self.folder) else path

    def read_projects(self) -> Projects:
        return Projects(Tree(self.folder), self.projects.choices, self.projects.wrappers)

    def move_step(self, step: Step) -> Step:
        return step._replace(project=self.to_copy(step.project), folder=self.to_copy(step.folder))

    def invocations(self, step: Step) -> list[Invocation]:
        """Find the step's test commands by the copy's own scripts, which may differ from the worktree's."""
        return invocations(self.move_step(step), self.read_projects())
