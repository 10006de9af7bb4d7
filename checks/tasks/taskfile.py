"""Task, of Taskfile.yml."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from checks.options import parse
from checks.paths import resolve
from checks.tasks.definitions import (
    entries,
    file_in,
    ignoring_failure,
    nearest_file,
    string,
    table,
    unreadable,
)
from checks.tasks.graph import Node, unfold
from checks.tasks.model import Listed, Task
from checks.tree import Tree, lookup

FILES = ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml")


def expand(argv: Sequence[str], folder: str, tree: Tree) -> tuple[Task, ...] | None:
    options = parse(argv[1:], "-d --dir -t --taskfile -o --output")
    if options.has("-l --list -a --list-all -n --dry --summary --status -h --help --version"):
        return ()
    folder = resolve(folder, options.last("-d --dir", "."))
    named = options.last("-t --taskfile")
    path = resolve(folder, named) if named else nearest_file(folder, FILES, tree)
    document = tree.yaml(path)

    def define(name: str) -> Node[str]:
        entry = lookup(document, "tasks", name)
        if entry is None:
            return Node(unreadable(name, folder, options.rest))
        values = table(document.get("vars")) | table(lookup(entry, "vars")) | {"CLI_ARGS": shlex.join(options.rest)}
        steps = entries(entry.get("cmds", entry.get("cmd")) if isinstance(entry, dict) else entry)
        lines = tuple(_filled(line, values) for step in steps if (line := _line(step)))
        inside = resolve(posixpath.dirname(path), _filled(string(lookup(entry, "dir")), values).replace("$_", "."))
        needs = [string(lookup(each, "task") or each) for each in entries(lookup(entry, "deps"))]
        return Node(Task(name, inside, lines, source=path, arguments=options.rest), needs)

    return unfold([word for word in options.words if "=" not in word] or ["default"], define)


def listed(folder: str, tree: Tree) -> list[Listed]:
    path = file_in(folder, FILES, tree)
    tasks = table(tree.yaml(path).get("tasks")).items()
    return [Listed(name, shlex.join(["task", name]), path) for name, each in tasks if not lookup(each, "internal")]


def _line(step: object) -> str:
    if called := string(lookup(step, "task")):
        return shlex.join(["task", called])
    line = string(lookup(step, "cmd") or step)
    return ignoring_failure(line) if lookup(step, "ignore_error") else line


def _filled(line: str, values: dict[str, object]) -> str:
    def value(match: re.Match[str]) -> str:
        found = values.get(match[1].strip().removeprefix("."))
        return found if isinstance(found, str) and "{{" not in found else "$_"

    return re.sub(r"\{\{([^{}]*+)\}\}", value, line)
