"""What a task runner would run, read from its files. Nothing is ever executed."""

import posixpath
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import MappingProxyType
from typing import Protocol, cast

from checks.tasks import scripts
from checks.tasks.git_hooks import git_hooks
from checks.tasks.model import Listed, Task
from checks.tree import Tree

__all__ = ["Listed", "Task", "expand", "git_hooks", "tasks_in"]


class Runner(Protocol):
    """A module of this package. One without files of its own needs no `listed`."""

    def expand(
        self, argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str]
    ) -> tuple[Task, ...] | None: ...

    def listed(self, folder: str, tree: Tree) -> list[Listed]: ...


# Module: the programs that it reads, and the files whose tasks a developer would type.
RUNNERS = {
    "package_scripts": ("npm pnpm yarn bun", "package.json"),
    "script_tables": ("composer deno pdm poe hatch", "composer.json deno.json deno.jsonc pyproject.toml"),
    "make": ("make gmake", "GNUmakefile makefile Makefile"),
    "just": ("just", "justfile Justfile .justfile"),
    "mise": ("mise", "mise.toml .mise.toml mise-tasks .mise"),
    "taskfile": ("task go-task", "Taskfile.yml Taskfile.yaml taskfile.yml"),
    "tox": ("tox", ""),
    "nox": ("nox", ""),
    "pre_commit": ("pre-commit pre_commit prek", ""),
    "monorepo": ("turbo lerna", ""),
    "nx": ("nx", ""),
    "batches": ("npm-run-all npm-run-all2 run-s run-p concurrently lint-staged lefthook", ""),
}
_MODULE_OF = {program: module for module, (programs, _) in RUNNERS.items() for program in programs.split()}


def expand(
    argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str] = MappingProxyType({})
) -> tuple[Task, ...] | None:
    """The tasks that a command runs, in order, or None if it is no task runner or project script."""
    program = posixpath.basename(argv[0]).removesuffix(".cmd").partition("@")[0]
    if module := _MODULE_OF.get(program):
        return _runner(module).expand([program, *argv[1:]], folder, tree, environment)
    return scripts.expand(argv, folder, tree)


def tasks_in(folder: str, tree: Tree) -> tuple[Listed, ...]:
    """The tasks defined in this very folder."""
    names = set(tree.names(folder))
    modules = [module for module, (_, files) in RUNNERS.items() if names.intersection(files.split())]
    return tuple(task for module in modules for task in _runner(module).listed(folder, tree))


def _runner(module: str) -> Runner:
    return cast(Runner, import_module(f"checks.tasks.{module}"))
