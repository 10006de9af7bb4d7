"""Task, of Taskfile.yml."""

import posixpath
import re
import shlex

from checks.paths import resolve
from checks.tasks.definitions import (
    entries,
    file_in,
    find_file,
    ignoring_failure,
    string,
    table,
    unreadable,
)
from checks.tasks.flags import Flags
from checks.tasks.graph import Node, unfold
from checks.tasks.model import Invocation, Listed, Task, Tasks
from checks.tree import Tree, lookup

FILES = ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml")
FLAGS = Flags(
    switches="""
        -c -f -F -j -p -s -v -x -y --color --disable-fuzzy --exit-code --failfast --force --insecure --interactive
        --json --nested --no-status --output-group-error-only --parallel --silent --verbose --yes
    """,
    values="""
        -C -I -o -t --concurrency --interval --output --output-group-begin --output-group-end --sort --taskfile
    """,
    runs_nothing="-a -i -l -n -w --completion --dry --experiments --init --list --list-all --status --summary --watch",
    chdir="-d --dir",
    narrows="-g --global",
    variables={"TASK_DRY": "--dry"},
)


def expand(call: Invocation) -> Tasks:
    options = call.options
    path = find_file(call, "-t --taskfile", FILES)
    document = call.tree.yaml(path)
    given = dict(word.split("=", 1) for word in options.words if "=" in word)
    shared = {**call.environment, **table(document.get("vars")), **given, "CLI_ARGS": shlex.join(options.rest)}

    def define(name: str) -> Node:
        entry = lookup(document, "tasks", name)
        if entry is None:
            return Node(unreadable(name, call.folder, options.rest))
        values = shared | table(lookup(entry, "vars"))
        steps = entries(entry.get("cmds", entry.get("cmd")) if isinstance(entry, dict) else entry)
        lines = tuple(_filled(line, values) for step in steps if (line := _line(step)))
        inside = resolve(posixpath.dirname(path), _filled(string(lookup(entry, "dir")), values).replace("$_", "."))
        needs = [string(lookup(item, "task") or item) for item in entries(lookup(entry, "deps"))]
        return Node(Task(name, inside, lines, source=path, arguments=options.rest), needs)

    goals = [word for word in options.words if "=" not in word] or ["default"]
    return unfold(goals, define)


def listed(folder: str, tree: Tree) -> list[Listed]:
    path = file_in(folder, FILES, tree)
    tasks = table(tree.yaml(path).get("tasks")).items()
    return [Listed(name, shlex.join(["task", name]), path) for name, task in tasks if not lookup(task, "internal")]


def _line(step: object) -> str:
    if called := string(lookup(step, "task")):
        return shlex.join(["task", called])
    line = string(lookup(step, "cmd") or step)
    return ignoring_failure(line) if lookup(step, "ignore_error") else line


def _filled(line: str, values: dict[str, object]) -> str:
    def value(match: re.Match[str]) -> str:
        found = values.get(match[1].partition("| default ")[0].strip().removeprefix("."))
        return found if isinstance(found, str) and "{{" not in found else "$_"

    return re.sub(r"\{\{([^{}]*+)\}\}", value, line)
