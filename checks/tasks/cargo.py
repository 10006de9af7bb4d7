"""Cargo's aliases, from `.cargo/config.toml`."""

import shlex
from collections.abc import Sequence

from checks.tasks.definitions import strings, upwards
from checks.tasks.model import Task, Tasks
from checks.tree import Tree, lookup

BUILT_IN = ("bench", "build", "check", "clean", "doc", "run", "test")  # Cargo ignores an alias with such a name
RUN_A_PROGRAM = ("run", "xtask")  # of the project's, which we cannot read


def expand(argv: Sequence[str], folder: str, tree: Tree) -> Tasks | None:
    if len(argv) < 2 or argv[1] in BUILT_IN:
        return None
    _, name, *arguments = argv
    for above in upwards(folder, tree):
        source = f"{above}/.cargo/config.toml"
        alias = lookup(tree.toml(source), "alias", name)
        words = alias.split() if isinstance(alias, str) else strings(alias)
        if words and words[0] not in RUN_A_PROGRAM:
            line = shlex.join(["cargo", *words, *arguments])
            return (Task(name, folder, (line,), source=source, arguments=tuple(arguments)),)
    return None
