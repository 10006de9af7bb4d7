"""just."""

import posixpath
import re
import shlex
import sys
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from checks.paths import resolve
from checks.shell.words import Environment
from checks.tasks.definitions import file_in, find_file, ignoring_failure, shell_settings, unreadable
from checks.tasks.flags import Flags
from checks.tasks.graph import Node, unfold
from checks.tasks.model import Invocation, Listed, Task, Tasks
from checks.tasks.scripts import SHELLS
from checks.tree import Tree

FILES = ("justfile", "Justfile", ".justfile")
SYSTEMS = {"linux": ("linux", "unix"), "darwin": ("macos", "unix"), "win32": ("windows",)}  # as its attributes say


def _without_set(args: list[str]) -> list[str]:
    """`--set name value` is `name=value`."""
    while "--set" in args[:-2]:
        place = args.index("--set")
        args[place : place + 3] = ["=".join(args[place + 1 : place + 3])]
    return args


FLAGS = Flags(
    switches="""
        -q -u -v --allow-missing --check --clear-shell-args --explain --highlight --list-submodules --no-aliases
        --no-deps --no-dotenv --one --quiet --shell-command --timestamp --unsorted --unstable --verbose --yes
    """,
    values="""
        -d -E -f --alias-style --ceiling --chooser --color --command-color --cygpath --dotenv-filename --dotenv-path
        --dump-format --group --justfile --list-heading --list-prefix --set --shell --shell-arg --tempdir
        --timestamp-format --working-directory
    """,
    runs_nothing="""
        -e -l -n -s -V --changelog --completions --dry-run --dump --edit --evaluate --fmt --groups --init --json --list
        --man --show --summary --usage --variables
    """,
    narrows="-c -g --choose --command --global-justfile",
    variables={"JUST_DRY_RUN": "--dry-run", "JUST_JUSTFILE": "--justfile", "JUST_NO_DEPS": "--no-deps"},
    verbs=r"(?s)\w[\w-]*=.*",  # a variable's value
    respell=_without_set,
)
_QUOTED = r"'[^'\n]*+'|\"[^\"\n]*+\""
_ASSIGNED = r"(?m)^(?:export )?([\w-]+) *:= *"
_PARAMETER = rf"([*+]?)\$?([\w-]+)(?:=({_QUOTED}|\S+))?"
_RECIPE = (
    rf"(?m)^((?:\[.*\]\n){{0,9}})@?([A-Za-z_][\w-]*+)((?:{_QUOTED}|[^:\n'\"])*+):(?!=)([^\n#]*+).*+"
    r"((?:\n(?:[ \t].*+|(?=\n)))*+)"
)


class Recipe(NamedTuple):
    attributes: str
    parameters: list[tuple[str, str, str]]  # `*` or `+` where it takes all remaining arguments, name, and default
    dependencies: str
    body: str


def expand(call: Invocation) -> Tasks:
    options = call.options
    path, words = _follow_modules(find_file(call, "-f --justfile", FILES), options.words + options.rest, call.tree)
    text = call.tree.text(path)
    recipes = _recipes(text)
    values = _variables(text, call.environment) | dict(verb.split("=", 1) for verb in call.verbs)
    aliases = dict(re.findall(r"(?m)^alias (\S+) *:= *(\S+)", text))
    goals = _goals(words or list(recipes)[:1], recipes, aliases)

    def define(name: str) -> Node:
        arguments = goals.get(name, [])
        if name not in recipes:
            return Node(unreadable(name, call.folder, arguments))
        before, _, after = re.sub(r"\(([\w-]++)[^()]*\)", r"\1", recipes[name].dependencies).partition("&&")
        task = _task(name, recipes[name], arguments, path, values)
        if inside := options.last("-d --working-directory"):
            task = task._replace(folder=resolve(call.folder, inside))
        return Node(task) if options.has("--no-deps") else Node(task, before.split(), after.split())

    return unfold(goals, define)


def listed(folder: str, tree: Tree) -> list[Listed]:
    path = file_in(folder, FILES, tree)
    return [
        Listed(name, f"just {name}", path)
        for name, recipe in _recipes(tree.text(path)).items()
        if all(default or repetition == "*" for repetition, _, default in recipe.parameters)
    ]


def _follow_modules(path: str, words: tuple[str, ...], tree: Tree) -> tuple[str, tuple[str, ...]]:
    """Return the file that `just web::test` or `just web test` means, and the words that are left."""
    name, _, rest = words[0].partition("::") if words else ("", "", "")
    declared = re.search(rf"(?m)^mod\?? +{re.escape(name)}(?: +({_QUOTED}))? *(?:#.*)?$", tree.text(path))
    if not declared:
        return path, words
    place = resolve(posixpath.dirname(path), declared[1][1:-1] if declared[1] else name)
    module = file_in(place, ("mod.just", *FILES), tree) or (place if declared[1] else f"{place}.just")
    return _follow_modules(module, (rest, *words[1:]) if rest else words[1:], tree)


def _variables(text: str, environment: Environment) -> dict[str, str]:
    """Those that are a string, or `env("NAME", "default")`."""
    values = {name: value[1:-1] for name, value in re.findall(rf"{_ASSIGNED}({_QUOTED})", text)}
    for name, key, default in re.findall(rf"{_ASSIGNED}env\w*\(({_QUOTED}), *({_QUOTED})\)", text):
        values[name] = environment.get(key[1:-1], default[1:-1])
    return values


def _goals(words: Sequence[str], recipes: dict[str, Recipe], aliases: dict[str, str]) -> dict[str, list[str]]:
    """Each recipe that is asked for, with its arguments."""
    goals: dict[str, list[str]] = {}
    last = ""
    for word in words:
        name = aliases.get(word, word)
        takes_arguments = last in recipes and recipes[last].parameters
        if last and (takes_arguments or name not in recipes):
            goals[last].append(word)
        elif "=" not in word:
            goals[name] = []
            last = name
    return goals


def _recipes(text: str) -> dict[str, Recipe]:
    return {
        name: Recipe(attributes, re.findall(_PARAMETER, parameters), needs, body)
        for attributes, name, parameters, needs, body in re.findall(_RECIPE, text)
        if _is_for_this_system(attributes)
    }


def _is_for_this_system(attributes: str) -> bool:
    named = set(re.findall(r"[\[ ,](unix|linux|macos|windows|openbsd)(?=[\],])", attributes))
    return not named or not named.isdisjoint(SYSTEMS.get(sys.platform, ("unix",)))


def _task(name: str, recipe: Recipe, arguments: list[str], path: str, variables: Mapping[str, str]) -> Task:
    values = dict(variables)
    for place, (repetition, parameter, default) in enumerate(recipe.parameters):
        given = arguments[place:] if repetition else arguments[place : place + 1]
        values[parameter] = shlex.join(given) or default.strip("'\"")
    body = re.sub(r"\{\{([^{}]*+)\}\}", lambda match: values.get(match[1].strip(), "$_"), recipe.body)
    body = textwrap.dedent(body).strip()
    inside = re.search(r"working-directory\W+([^'\"\n]+)", recipe.attributes)
    folder = resolve(posixpath.dirname(path), inside[1] if inside else ".")
    lines: tuple[str, ...] | None
    if body.startswith("#!"):
        shell = [posixpath.basename(word) for word in body.partition("\n")[0].split()]
        lines = None if SHELLS.isdisjoint(shell) else (shell_settings(shell) + body,)
    else:
        commands = [line.strip().lstrip("@") for line in re.split(r"(?<!\\)\n", body) if line.strip()]
        lines = tuple(ignoring_failure(line.lstrip("-@")) if line[:1] == "-" else line for line in commands)
    return Task(name, folder, lines, source=path, arguments=tuple(arguments))
