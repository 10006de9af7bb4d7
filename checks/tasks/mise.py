"""mise's tasks, from its configuration and from its folders of scripts."""

import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from checks.options import parse
from checks.paths import relative, resolve
from checks.tasks.definitions import entries, string, strings, table, unreadable, upwards, with_arguments
from checks.tasks.graph import Node, unfold
from checks.tasks.model import Listed, Task
from checks.tasks.scripts import script_task
from checks.tree import Tree, lookup

FILES = ("mise.toml", ".mise.toml", ".config/mise.toml", ".config/mise/config.toml", ".mise/config.toml")
FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks")
VALUED = "-C --cd -j --jobs -o --output -E --env"


def expand(argv: Sequence[str], folder: str, tree: Tree) -> tuple[Task, ...] | None:
    options = parse([arg for arg in argv[1:] if arg not in ("run", "r")], VALUED, words=1)
    folder = resolve(folder, options.last("-C --cd", "."))
    defined = {name: each for above in upwards(folder, tree)[::-1] for name, each in _defined(above, tree).items()}
    if not options.words or not ({"run", "r"} & set(argv) or options.words[0] in defined):
        return None
    if options.has("-n --dry-run -h --help"):
        return ()
    groups = "\0".join((*options.words, *options.rest)).split("\0:::\0")
    goals = {name: [arg for arg in rest if arg != "--"] for name, *rest in (g.split("\0") for g in groups)}

    def named(patterns: Sequence[str]) -> list[str]:
        wanted = [pattern.partition(" ")[0] for pattern in patterns]
        return [name for each in wanted for name in [n for n in defined if fnmatchcase(n, each)] or [each]]

    def define(name: str) -> Node[str]:
        if name not in defined:
            return Node(unreadable(name, folder, goals.get(name, ())))
        task, needs = _task(name, *defined[name], goals.get(name, []), tree)
        return Node(task, named(needs))

    return unfold(named(list(goals)), define)


def listed(folder: str, tree: Tree) -> list[Listed]:
    tasks = _defined(folder, tree).items()
    return [Listed(name, shlex.join(["mise", "run", name]), source) for name, (_, source, _) in tasks]


def _defined(folder: str, tree: Tree) -> dict[str, tuple[str, str, Any]]:
    """Each task's root, its file, and its entry there, or None for a script."""
    found: dict[str, tuple[str, str, Any]] = {}
    for scripts in (path for name in FOLDERS if tree.names(path := f"{folder}/{name}")):
        for path in tree.files(scripts):
            name = re.sub(r"/_default$|\.sh$", "", relative(path, scripts)).replace("/", ":")
            found[name] = (folder, path, None)
    for path in (f"{folder}/{name}" for name in FILES):
        found |= {name: (folder, path, entry) for name, entry in table(tree.toml(path).get("tasks")).items()}
    return found


def _task(name: str, root: str, path: str, entry: Any, arguments: list[str], tree: Tree) -> tuple[Task, list[str]]:
    if entry is None:
        depends = "".join(re.findall(r"(?m)^# ?\[?MISE\]? depends *=(.*)", tree.text(path)))
        return script_task(path, root, arguments, tree)._replace(name=name), re.findall(r'"([^"]+)"', depends)
    steps = entries(entry.get("run") if isinstance(entry, dict) else entry)
    steps = [f"mise run {shlex.quote(string(lookup(each, 'task')))}" if table(each) else each for each in steps]
    lines = ["set -e\n" + re.sub(r"\{\{.*?\}\}", "$_", line) for line in strings(steps)]
    lines[-1:] = [with_arguments(line, arguments) for line in lines[-1:]]
    folder = resolve(root, re.sub(r"\{\{.*?\}\}", ".", string(lookup(entry, "dir"))) or ".")
    task = Task(name, folder, tuple(lines), source=path, arguments=tuple(arguments))
    return task, strings(lookup(entry, "depends"))
