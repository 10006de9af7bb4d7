"""What an ecosystem's module says about its projects, and the searches that such modules share."""

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from checks.paths import folders_up
from checks.tree import Tree

if TYPE_CHECKING:
    from checks.tools import Tool


class Candidate(NamedTuple):
    """A tool, as this project's developers would call it where they have no task for it.

    `source` is the file which shows that the project uses the tool: its configuration, or the manifest for
    a compile. Without one, the step is required only if there are test files (for `test`), or if a task,
    a git hook or a CI job runs `tool`.
    """

    step: str
    tool: str  # the name of its `Tool`
    command: str
    source: str = ""
    folder: str = ""  # where the command runs, if not in the project's root


class Description(NamedTuple):
    candidates: tuple[Candidate, ...] = ()  # for each step, the likeliest first
    package_manager: str = ""
    build_system: str = ""
    uses_typescript: bool = False


class Ecosystem(NamedTuple):
    type: str
    manifests: tuple[str, ...]  # globs for the names of files that make their folder a project
    suffixes: tuple[str, ...]  # of source files
    test_files: tuple[str, ...]  # regular expressions, searched for in a source file's relative path
    configuration: Mapping[str, tuple[str, ...]]  # glob for the end of a path -> the steps that it affects
    describe: Callable[[str, Tree], Description | None]  # given the root; None if it is no project after all
    tools: "tuple[Tool, ...]" = ()
    data_folders: tuple[str, ...] = ()  # where other files owe tests, besides `src`, `tests` and the like


def find_in(folder: str, globs: Iterable[str], tree: Tree) -> str:
    """The file in `folder` that matches the earliest of `globs`, or an empty string."""
    names = tree.names(folder)
    for glob in globs:
        matches = (name for name in names if fnmatchcase(name, glob)) if "*" in glob else {glob} & set(names)
        if name := next(iter(matches), ""):
            return f"{folder}/{name}"
    return ""


def find_above(folder: str, globs: tuple[str, ...], tree: Tree) -> str:
    """As `find_in`, in `folder` or else the nearest folder above it in the worktree."""
    found = (find_in(parent, globs, tree) for parent in folders_up(folder, tree.root))
    return next(filter(None, found), "")
