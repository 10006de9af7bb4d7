"""The project's own shell scripts."""

import posixpath
import re
from collections.abc import Sequence

from checks.options import parse
from checks.paths import is_within, resolve
from checks.tasks.definitions import shell_settings, unreadable
from checks.tasks.model import Task, Tasks
from checks.tasks.names import step_of_task
from checks.tree import Tree

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
# Scripts that stand in for a tool, and are known as that tool.
STAND_INS = (
    r"(^|/)(gradlew|mvnw|artisan|manage\.py|bin/(rails|rake|rspec|rubocop|phpunit))$|(node_modules|venv|vendor)/"
)


def expand(argv: Sequence[str], folder: str, tree: Tree) -> Tasks | None:
    shell: Sequence[str] = ()
    if posixpath.basename(argv[0]) in SHELLS:
        options = parse(argv[1:], "-o", words=1)
        if not options.words or options.has("-n"):
            return None
        shell = argv[: -len(options.rest) - 1]
        argv = (*options.words, *options.rest)
    elif "/" not in argv[0]:
        return None
    path = resolve(folder, argv[0])
    if not is_within(path, tree.root) or re.search(STAND_INS, path):
        return None
    task = script_task(path, folder, argv[1:], tree, shell)
    is_named = step_of_task(task.name) and (tree.exists(path) or path.endswith(".sh"))
    return (task,) if task.lines is not None or is_named else None


def script_task(path: str, folder: str, arguments: Sequence[str], tree: Tree, shell: Sequence[str] = ()) -> Task:
    name = posixpath.splitext(posixpath.basename(path))[0]
    text = tree.text(path)
    shell = shell or _interpreter(path, text)
    if not text or SHELLS.isdisjoint(map(posixpath.basename, shell)):
        return unreadable(name, folder, arguments)
    return Task(name, folder, (shell_settings(shell) + text,), source=path, arguments=tuple(arguments), is_script=True)


def _interpreter(path: str, text: str) -> list[str]:
    if text.startswith("#!"):
        return text.partition("\n")[0].split()
    return ["sh"] if path.endswith(".sh") else []
