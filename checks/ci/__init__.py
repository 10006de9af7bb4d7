"""What a project enforces: the commands of its CI jobs, its git hooks and its instructions for agents."""

import posixpath

from checks.ci import github, gitlab, hooks, instructions, other_services, pre_commit
from checks.ci.model import Line
from checks.tree import Tree

UNREAD_SERVICES = ("Jenkinsfile", ".buildkite", ".drone.yml", ".woodpecker.yml")
READERS = (github, gitlab, other_services, pre_commit, hooks, instructions)


def enforced_lines(tree: Tree) -> list[Line]:
    """Return every command that the repository enforces. CI's come first, each job's in their order."""
    return [line for reader in READERS for line in reader.read_lines(tree)]


def files(tree: Tree) -> list[str]:
    """The files that define the CI jobs."""
    workflows = [f"{github.FOLDER}/{name}" for name in tree.names(f"{tree.root}/{github.FOLDER}")]
    paths = [f"{tree.root}/{name}" for name in (*workflows, gitlab.FILE, *other_services.FILES) if is_ci_file(name)]
    return [path for path in paths if tree.exists(path)]


def is_ci_file(name: str) -> bool:
    """Tell whether a path from the repository's root defines CI jobs."""
    if posixpath.dirname(name) == github.FOLDER:
        return name.endswith((".yml", ".yaml"))
    return name == gitlab.FILE or name in other_services.FILES


def has_ci(tree: Tree) -> bool:
    return bool(files(tree)) or any(name in UNREAD_SERVICES for name in tree.names(tree.root))
