"""just."""

import posixpath
import re
import shlex
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from checks.paths import resolve
from checks.tasks.definitions import file_in, ignoring_failure, nearest_file, shell_settings, unreadable
from checks.tasks.flags import Flags
from checks.tasks.graph import Node, unfold
from checks.tasks.model import Listed, Task
from checks.tasks.scripts import SHELLS
from checks.tree import Tree

FILES = ("justfile", "Justfile", ".justfile")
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
)
_QUOTED = r"'[^'\n]*+'|\"[^\"\n]*+\""
_ASSIGNED = r"(?m)^(?:export )?([\w-]+) *:= *"
_RECIPE = (
    rf"(?m)^((?:\[.*\]\n){{0,9}})@?([A-Za-z_][\w-]*+)((?:{_QUOTED}|[^:\n'\"])*+):(?!=)([^\n#]*+).*+"
    r"((?:\n(?:[ \t].*+|(?=\n)))*+)"
)


class Parameter(NamedTuple):
    repetition: str  # `*` or `+` where it takes all the remaining arguments
    name: str
    default: str


class Recipe(NamedTuple):
    attributes: str
    parameters: list[Parameter]
    dependencies: str
    body: str


def expand(argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str]) -> tuple[Task, ...] | None:
    args, overrides = _without_overrides([*FLAGS.from_variables(environment), *argv[1:]])
    options = FLAGS.parse(args, words=1)
    if FLAGS.run_nothing(options):
        return ()
    named = options.last("-f --justfile")
    path = resolve(folder, named) if named else nearest_file(folder, FILES, tree)
    text, words = tree.text(path), [*options.words, *options.rest]
    recipes, values = _recipes(text), _variables(text, environment) | overrides
    aliases = dict(re.findall(r"(?m)^alias (\S+) *:= *(\S+)", text))
    goals = _goals(words or list(recipes)[:1], recipes, aliases)

    def define(name: str) -> Node[str]:
        if name not in recipes:
            return Node(unreadable(name, folder, goals.get(name, ())))
        before, _, after = re.sub(r"\(([\w-]++)[^()]*\)", r"\1", recipes[name].dependencies).partition("&&")
        task = _task(name, recipes[name], goals.get(name, []), path, values)
        if inside := options.last("-d --working-directory"):
            task = task._replace(folder=resolve(folder, inside))
        return Node(task) if options.has("--no-deps") else Node(task, before.split(), after.split())

    return FLAGS.doubting(unfold(goals, define), options)


def listed(folder: str, tree: Tree) -> list[Listed]:
    path = file_in(folder, FILES, tree)
    return [
        Listed(name, f"just {name}", path)
        for name, recipe in _recipes(tree.text(path)).items()
        if all(parameter.default or parameter.repetition == "*" for parameter in recipe.parameters)
    ]


def _without_overrides(args: list[str]) -> tuple[list[str], dict[str, str]]:
    """`name=value` and `--set name value` stand before the first recipe."""
    own: list[str] = []
    overrides = {}
    while args and not FLAGS.parse(own).words:
        word, *args = args
        if word == "--set" and args[1:]:
            name, value, *args = args
            overrides[name] = value
        elif override := re.fullmatch(r"(?s)(\w[\w-]*)=(.*)", word):
            overrides[override[1]] = override[2]
        else:
            own.append(word)
    return [*own, *args], overrides


def _variables(text: str, environment: Mapping[str, str]) -> dict[str, str]:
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
        name: Recipe(attributes, _parameters(parameters), needs, body)
        for attributes, name, parameters, needs, body in re.findall(_RECIPE, text)
    }


def _parameters(text: str) -> list[Parameter]:
    return [Parameter(*parts) for parts in re.findall(rf"([*+]?)\$?([\w-]+)(?:=({_QUOTED}|\S+))?", text)]


def _task(name: str, recipe: Recipe, arguments: list[str], path: str, variables: Mapping[str, str]) -> Task:
    values = dict(variables)
    for place, parameter in enumerate(recipe.parameters):
        given = arguments[place:] if parameter.repetition else arguments[place : place + 1]
        values[parameter.name] = shlex.join(given) or parameter.default.strip("'\"")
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
