"""Runners whose tasks are a table of command lines in a manifest."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from checks import documents
from checks.options import Options
from checks.paths import resolve
from checks.tasks.definitions import entries, file_in, nearest_file, string, table, unreadable, with_arguments
from checks.tasks.flags import Flags
from checks.tasks.model import Listed, Task
from checks.tree import Tree, lookup


class Runner(NamedTuple):
    files: tuple[str, ...]
    keys: tuple[str, ...]
    verbs: tuple[str, ...]  # what stands before the task's name; the first is the usual one
    chdir: str = ""  # flags that name the folder to work in
    runs_programs: bool = False  # a name that is no task is a program in the project's environment


RUNNERS = {
    "composer": Runner(("composer.json",), ("scripts",), ("", "run", "run-script"), chdir="-d --working-dir"),
    "deno": Runner(("deno.json", "deno.jsonc"), ("tasks",), ("task",), chdir="--cwd"),
    "pdm": Runner(
        ("pyproject.toml",), ("tool", "pdm", "scripts"), ("run", ""), chdir="-p --project", runs_programs=True
    ),
    "poe": Runner(("pyproject.toml",), ("tool", "poe", "tasks"), ("",), chdir="-C --directory"),
    "hatch": Runner(("pyproject.toml",), ("tool", "hatch", "envs", "default", "scripts"), ("run",), runs_programs=True),
}
FLAGS = {
    "composer": Flags(
        switches="-n -q -v -vv -vvv --ansi --dev --no-cache --no-interaction --no-plugins --profile --quiet --verbose",
        values="-d --timeout --working-dir",
        runs_nothing="-l -V --list --no-scripts",
    ),
    "deno": Flags(
        switches="""
            -q -t --env-file --frozen --lock --no-lock --no-prefix --node-modules-dir --node-modules-linker --quiet
            --tunnel --unstable*
        """,
        values="-c -f --config --cwd --filter",
        narrows="-c -f -r --config --eval --filter --recursive",
    ),
    "pdm": Flags(
        switches="-g -j -q -s -v --global --json --quiet --recreate --site-packages --verbose",
        values="-k -p --env --env-file --project --skip --venv --working-dir",
        runs_nothing="-l --list",
        narrows="-k --env=*_ADDOPTS=* --skip",
    ),
    "poe": Flags(
        switches="-q -v --ansi --quiet --verbose",
        values="-C -e -X --directory --executor --executor-opt",
        runs_nothing="-d --dry-run",
    ),
    "hatch": Flags(
        switches="-q -v --color --interactive --quiet --verbose",
        values="-e -p --cache-dir --config --data-dir --env --project",
        variables={"HATCH_ENV": "--env"},
    ),
}
_KINDS = ("cmd", "shell", "command", "composite", "sequence", "ref")
_ARGUMENTS = r"\{args:?([^{}]*+)\}"


def expand(argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str]) -> tuple[Task, ...] | None:
    program, flags = argv[0], FLAGS[argv[0]]
    options, verb = flags.parse([*flags.from_variables(environment), *argv[1:]], words=1), ""
    if options.words and options.words[0] in RUNNERS[program].verbs:
        options, verb = flags.parse(options.rest, words=1).or_else(options), options.words[0]
    if verb not in RUNNERS[program].verbs or not options.words:
        return None
    if flags.run_nothing(options):
        return ()
    folder = resolve(folder, options.last(RUNNERS[program].chdir, "."))
    tasks = _requested(program, verb, options, folder, tree)
    return tasks and flags.doubting(tasks, options)


def _requested(program: str, verb: str, options: Options, folder: str, tree: Tree) -> tuple[Task, ...] | None:
    runner = RUNNERS[program]
    name, arguments = options.words[0], [word for word in options.rest if word != "--"]
    if program == "hatch":
        named, _, name = name.rpartition(":")
        environment = named or options.last("-e --env", "default")
        runner = runner._replace(keys=("tool", "hatch", "envs", environment, "scripts"))
    path = nearest_file(folder, runner.files, tree)
    defined = _defined(runner, path, tree)
    if name in defined:
        lines = [_line(command, program, defined, name) for command in _commands(defined[name])]
        if not any(re.search(_ARGUMENTS, line) for line in lines):
            lines[-1:] = [with_arguments(line, arguments) for line in lines[-1:]]
        lines = [re.sub(_ARGUMENTS, lambda match: shlex.join(arguments) or match[1], line) for line in lines]
        return (Task(name, posixpath.dirname(path), tuple(lines), source=path, arguments=tuple(arguments)),)
    if runner.runs_programs and verb:
        return (Task("", folder, (shlex.join([name, *arguments]),)),)
    return None if path else (unreadable(name, folder, arguments),)


def listed(folder: str, tree: Tree) -> list[Listed]:
    return [
        Listed(name, shlex.join(filter(None, (program, runner.verbs[0], name))), path)
        for program, runner in RUNNERS.items()
        if (path := file_in(folder, runner.files, tree))
        for name in _defined(runner, path, tree)
    ]


def _defined(runner: Runner, path: str, tree: Tree) -> dict[str, Any]:
    document = tree.toml(path) if path.endswith(".toml") else documents.parse(path, tree.text(path))
    return table(lookup(document, *runner.keys))


def _commands(entry: object) -> list[str]:
    if isinstance(entry, dict):
        kind = next((key for key in _KINDS if key in entry), "")
        if kind == "cmd" and isinstance(entry[kind], list):
            return [shlex.join(map(str, entry[kind]))]
        entry = entry.get(kind)
    lines = (" && ".join(_commands(item)) if isinstance(item, dict) else string(item) for item in entries(entry))
    return [line for line in lines if line]


def _line(command: str, program: str, defined: dict[str, Any], name: str) -> str:
    """A line may call another task by its name, which Composer marks with `@`."""
    first = command.removeprefix("@").partition(" ")[0]
    calls_a_task = first in defined and first != name and (program != "composer" or command.startswith("@"))
    prefix = f"{program} {RUNNERS[program].verbs[0]} " if calls_a_task else ""
    return ":" if "::" in first else prefix + re.sub(r"^@| @\w+_args", "", command)
