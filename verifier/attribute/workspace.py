"""The files on this machine, as the judge asks about them."""

import copy
import functools
import os
from collections.abc import Iterable, Mapping, Sequence

from checks.commands.scan import split_wrappers
from checks.model import Edit, Step
from checks.paths import is_within
from checks.projects.chosen import Choice
from checks.projects.discovery import Projects
from checks.tree import Tree
from verifier.git import worktrees
from verifier.git.contents import digest_of_file
from verifier.git.listing import GitTree
from verifier.ledger.database import Ledger
from verifier.policy import guard
from verifier.policy.values import Policy


class Workspace:
    def __init__(self, ledger: Ledger, root: str, policy: Policy) -> None:
        self.ledger, self.root, self.policy = ledger, root, policy
        self.wrappers = split_wrappers(policy.wrappers)
        self._projects: dict[str, Projects] = {}
        self._present: dict[str, str] = {}
        self._policy_places = functools.cache(guard.policy_places)

    def projects(self, root: str) -> Projects:
        if root not in self._projects:
            self._projects[root] = projects_in(root, self.policy)
        return self._projects[root]

    def text(self, digest: str) -> str | None:
        """Bytes that are not UTF-8 stay apart from each other, so that a change to them is one."""
        content = self.ledger.content(digest)
        return None if content is None else content.decode(errors="surrogateescape")

    def present(self, path: str) -> str | None:
        if path not in self._present:
            self._present[path] = digest_of_file(path, {})
        return self._present[path]

    def take_as_present(self, digests: Mapping[str, str]) -> None:
        """For judging a commit, whose files need not be those on the disk."""
        self._present |= digests

    def holding(self, digests: Mapping[str, str]) -> "Workspace":
        """A copy in which these files are taken as present."""
        other = copy.copy(self)
        other._present = {**self._present, **digests}
        return other

    def is_protected(self, path: str, root: str) -> bool:
        return guard.is_protected(path, root, self.policy.protect)

    def changes_policy(self, path: str, root: str, edits: Sequence[Edit]) -> bool:
        if path.lower() not in self._policy_places(root):  # spares each of thousands of files the links' resolving
            return False
        return guard.changes_policy(path, root, [(edit.before or "", edit.after or "") for edit in edits])

    def has_worktree(self, root: str) -> bool:
        return os.path.isdir(root)

    def root_of(self, path: str) -> str:
        """Empty for a path that is in no worktree, nor in the folder that stands in for one."""
        return worktrees.worktree_of(path) or (self.root if is_within(path, self.root) else "")

    def steps_at(self, folders: Iterable[str]) -> list[Step]:
        steps: list[Step] = []
        for folder in dict.fromkeys(folders):
            if root := self.root_of(folder):
                steps += [step for project in self.projects(root).around(folder) for step in project.steps]
        return list(dict.fromkeys(steps))


def projects_in(root: str, policy: Policy) -> Projects:
    choices = {
        folder: {name: Choice(step.run, step.paths, policy.source) for name, step in steps.items()}
        for folder, steps in policy.steps.items()
    }
    tree = GitTree(root) if worktrees.repository_of(root) else Tree(root)
    return Projects(tree, choices, split_wrappers(policy.wrappers))
