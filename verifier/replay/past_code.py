"""The code of a past session: its texts from the transcript, its projects from this disk or else from what it ran."""

import functools
import os
import posixpath
import re

from checks.commands.scan import split_wrappers
from checks.ecosystems import BY_TYPE, file_kinds
from checks.model import BUILD, STEPS, TEST, Project, Run, Step
from checks.paths import is_within
from checks.projects.discovery import MANIFESTS, Projects
from checks.projects.step_tests import is_in_reach
from checks.tree import AbsentTree
from verifier.attribute.project_files import projects_in
from verifier.git import listing, worktrees
from verifier.hosts.base import FileEdit
from verifier.policy.values import Policy
from verifier.record.edits import find_versions
from verifier.replay.past_tree import PastTree
from verifier.values import ABSENT, Difference

MAX_KEPT_BYTES = 20_000_000
WORKTREE = r".*/(?:\.claude/worktrees|\.worktrees)/[^/]*"


class SeenProjects(Projects):
    """One project of each type, at the root. It has tests, and whatever other steps it was seen to run."""

    def __init__(self, root: str) -> None:
        super().__init__(AbsentTree(root))
        self._seen: dict[tuple[str, str], Run] = {}
        self._types: set[str] = set()

    def note(self, run: Run) -> None:
        if run.step in STEPS and run.selection.touches(self.tree.root) and (run.type or run.step != BUILD):
            earlier = self._seen.setdefault((run.step, run.type), run)
            if run.selection.is_whole(self.tree.root) and not earlier.selection.is_whole(self.tree.root):
                self._seen[run.step, run.type] = run

    def all(self) -> list[Project]:
        return [self._typed(type) for type in sorted(self._types | {type for _, type in self._seen if type})]

    def around(self, folder: str) -> list[Project]:
        return self.all()

    def of(self, path: str) -> Project | None:
        type = file_kinds.type_of(path)
        if type in ("", "unknown"):
            return None
        self._types.add(type)
        project = self._typed(type)
        return project._replace(steps=tuple(step for step in project.steps if is_in_reach(path, step)))

    def nearest(self, folder: str, type: str) -> Project | None:
        return self._typed(type) if type in self._types else None

    def _typed(self, type: str) -> Project:
        root = self.tree.root
        steps = []
        for name in STEPS:
            run = self._seen.get((name, type)) or self._seen.get((name, ""))
            step = Step(name, root, type, f"the {type} tests", root, source="", kind=name)
            if name == TEST:
                steps.append(step._replace(command=run.command) if run and run.selection.is_whole(root) else step)
            elif run and (name != BUILD or BY_TYPE[type].compiled or run.tool.endswith("tsc")):
                steps.append(step._replace(command=run.command, selections=(run.selection,)))
        return Project(root, type, tuple(steps))


class PastCode:
    """The texts that a transcript gave, and the projects of each worktree that it names."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.wrappers = split_wrappers(policy.wrappers)
        self.kept: dict[str, bytes] = {}
        self.root = ""
        self.suite_seconds: dict[tuple[str, str, str], float] = {}  # by a test step's project, type and name
        self.removed_worktrees: set[str] = set()
        self.is_ignored = functools.cache(self._is_ignored)
        self._projects: dict[str, Projects] = {}

    def root_of(self, path: str) -> str:
        """The folder that the session began in stands for its repository."""
        if not self.root or not is_within(path, self.root):
            return ""
        worktree = re.match(WORKTREE, path.removeprefix(self.root))
        return self.root + worktree[0] if worktree else self.root

    def begin_in(self, folder: str) -> None:
        if not self.root or (is_within(self.root, folder) and folder.count("/") > 2):
            self.root = (worktrees.worktree_of(folder) if os.path.isdir(folder) else "") or folder

    def projects(self, root: str) -> Projects:
        if root not in self._projects:
            checkouts = [folder for folder in (root, self.root) if worktrees.repository_of(folder) == folder]
            if checkouts:
                choices = projects_in(root, self.policy).choices
                self._projects[root] = Projects(PastTree(root, checkouts[0]), choices, self.wrappers)
            else:
                self._projects[root] = SeenProjects(root)
        return self._projects[root]

    def find_ids(self, edit: FileEdit, root: str, call_id: str, last_id: str) -> Difference:
        """`last_id` is what an earlier change left in the file."""
        self.removed_worktrees.discard(root)
        if edit.old_text is None and edit.replacements:
            edit = edit._replace(old_text=_text_before(edit, self.projects(root).tree.text(edit.path)))
        before, after = find_versions(edit, call_id, self.text(last_id))
        self.kept |= {version.id: version.text for version in (before, after) if version.text is not None}
        if edit.old_text or edit.new_text is not None:
            self.recall(edit.path, root, after.id)
        self._forget_old_texts()
        return Difference(before.id, after.id)

    def recall(self, path: str, root: str, file_id: str) -> None:
        """From now on, the file reads as it then was."""
        projects = self.projects(root)
        if isinstance(projects.tree, PastTree) and (file_id == ABSENT or file_id in self.kept):
            comes_or_goes = projects.tree.exists(path) == (file_id == ABSENT)
            if comes_or_goes and file_kinds.matches(MANIFESTS, posixpath.basename(path)):
                self._projects[root] = Projects(projects.tree, projects.choices, self.wrappers)
            elif comes_or_goes:
                projects.forget_test_files()
            projects.tree.recall(path, self.text(file_id))

    def _is_ignored(self, path: str, root: str) -> bool:
        tree = self.projects(root).tree
        if not isinstance(tree, PastTree) or path in tree.files(root):
            return False
        return bool(listing.ignored([tree.in_checkout(path)]))

    def note(self, run: Run) -> None:
        for projects in self._projects.values():
            if isinstance(projects, SeenProjects):
                projects.note(run)

    def text(self, file_id: str) -> str | None:
        return self.kept[file_id].decode(errors="replace") if file_id in self.kept else None

    def _forget_old_texts(self) -> None:
        size = sum(map(len, self.kept.values()))
        while size > MAX_KEPT_BYTES:
            size -= len(self.kept.pop(next(iter(self.kept))))


def _text_before(edit: FileEdit, known: str) -> str | None:
    """Where the transcript lacks it, it is taken from a text of the file from before or after the edit."""
    for replacement in reversed(edit.replacements):
        if replacement.new and known.count(replacement.new) == 1 and replacement.new not in replacement.old:
            known = known.replace(replacement.new, replacement.old)
    return known if edit.replacements[0].old in known else None
