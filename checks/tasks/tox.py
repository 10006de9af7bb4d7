"""tox."""

import itertools
import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from checks import documents
from checks.options import Options
from checks.paths import resolve
from checks.tasks.definitions import (
    entries,
    ignoring_failure,
    nearest_file,
    string,
    strings,
    table,
    unreadable,
)
from checks.tasks.flags import Flags
from checks.tasks.model import Task
from checks.tree import Tree, lookup

MAX_ENVIRONMENTS = 100  # of one name
FILES = ("tox.ini", "tox.toml", "pyproject.toml")
FLAGS = Flags(
    switches="""
        -i -o -q -r -v --develop --fail-fast --list-dependencies --no-capture --no-recreate-pkg --no-recreate-provision
        --parallel-live --parallel-no-spinner --quiet --recreate --skip-env-install --skip-pkg-install --verbose
    """,
    values="""
        -c -e -x --colored --conf --cpus-per-worker --exit-and-dump-after --hashseed --installpkg --override
        --result-json --root --runner --skip-env --stderr-color --workdir
    """,
    optional="-p -s --no-provision --parallel --skip-missing-interpreters",
    lists="-f -m --discover",
    runs_nothing="-a -b -l -n --notest --pkg-only --sdistonly --showconfig",
    narrows="-x=*commands* -x=*ignore_* --override=*commands* --override=*ignore_*",
    variables={"TOXENV": "-e", "TOX_SKIP_ENV": "--skip-env", "TOX_OVERRIDE": "--override"},
)
_ONLY_SHOW = frozenset({"list", "l", "config", "c", "depends", "de", "devenv", "d", "quickstart", "q", "schema"})
_A_PYTHON = r"(?:py|pypy)?[\d.]*t?(?:-.*)?"


class Settings(NamedTuple):
    default: list[str]  # the environments that run unless others are picked
    commands: dict[str, list[str]]  # by environment; "" is the base of all
    labels: dict[str, list[str]]  # the environments that have each


def expand(argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str]) -> tuple[Task, ...] | None:
    options = FLAGS.parse(argv[1:]).or_else(FLAGS.parse(FLAGS.from_variables(environment)))
    if FLAGS.run_nothing(options) or set(options.words) & _ONLY_SHOW:
        return ()
    named = resolve(folder, options.last("-c --conf", "."))
    path = named if named.endswith((".ini", ".toml")) else nearest_file(named, FILES, tree)
    settings = _ini(tree.text(path)) if path.endswith(".ini") else _toml(tree.toml(path))
    folder = posixpath.dirname(path) or folder
    tasks: dict[object, Task] = {}
    for env in _picked(options, settings):
        name = "test" if re.fullmatch(_A_PYTHON, env) else env
        lines = tuple(_lines(settings.commands.get(env) or settings.commands.get(""), env, options.rest))
        task = Task(name, resolve(folder, "."), lines, source=path, arguments=options.rest)
        tasks.setdefault(lines or name, task if lines else unreadable(name, folder, options.rest))
    return FLAGS.doubting(tasks.values(), options)


def _picked(options: Options, settings: Settings) -> list[str]:
    known = [env for env in dict.fromkeys([*settings.default, *settings.commands]) if env]
    if named := options.items("-e"):
        picked = known if named == ["ALL"] else named
    elif labels := options.values("-m"):
        picked = [env for label in labels for env in settings.labels.get(label, [label])]
    elif factors := options.values("-f"):
        picked = [env for env in known if set(env.split("-")).issuperset("-".join(factors).split("-"))] or factors
    else:
        picked = settings.default or ["py"]
    return [env for env in picked if not _is_skipped(env, options.last("--skip-env"))]


def _is_skipped(env: str, pattern: str) -> bool:
    try:
        return bool(pattern and re.match(pattern, env))
    except re.error:
        return True


def _ini(text: str) -> Settings:
    sections = table(documents.parse("tox.ini", text))
    listed = string(lookup(sections, "tox", "envlist") or lookup(sections, "tox", "env_list"))
    commands = {
        env: string(section.get("commands")).replace("\\\n", " ").split("\n")
        for name, section in sections.items()
        if name.startswith("testenv") and section.get("commands")
        for env in _names(name.partition(":")[2]) or [""]
    }
    assignments = (line.partition("=") for line in string(lookup(sections, "tox", "labels")).splitlines())
    labels = {label.strip(): _names(envs) for label, _, envs in assignments}
    for name, section in sections.items():
        for label in _names(string(section.get("labels"))) if name.startswith("testenv:") else ():
            labels.setdefault(label, []).append(name.removeprefix("testenv:"))
    return Settings(_names(listed), commands, labels)


def _names(listed: str) -> list[str]:
    """`lint-{ruff,docs}` stands for both, and a choice of versions such as `py{311,312}` for its first."""
    listed = re.sub(r"\{(\w*?\d\w*)[^{}]*\}", r"\1", re.sub(r"#.*", "", listed))
    names: list[str] = []
    for name in re.findall(r"(?:[^\s,{]|\{[^{}]*+\})+", listed):
        choices = [part.replace(" ", "").split(",") for part in re.split(r"[{}]", name)]
        names += map("".join, itertools.islice(itertools.product(*choices), MAX_ENVIRONMENTS))
    return names


def _toml(document: dict[str, Any]) -> Settings:
    settings = table(lookup(document, "tool", "tox") or document)
    if legacy := string(settings.get("legacy_tox_ini")):
        return _ini(legacy)
    environments = {"": settings.get("env_run_base"), **table(settings.get("env"))}
    commands = {
        name: [" ".join(map(_word, entries(command))) for command in entries(lookup(settings, "commands"))]
        for name, settings in environments.items()
    }
    labels = {label: strings(envs) for label, envs in table(settings.get("labels")).items()}
    for name, environment in environments.items():
        for label in strings(lookup(environment, "labels")):
            labels.setdefault(label, []).append(name or "py")
    return Settings(strings(settings.get("env_list")), commands, labels)


def _word(word: object) -> str:
    return shlex.quote(word) if isinstance(word, str) else f"{{posargs:{shlex.join(strings(lookup(word, 'default')))}}}"


def _lines(commands: list[str] | None, env: str, arguments: Sequence[str]) -> list[str]:
    lines = []
    for command in filter(None, map(str.strip, commands or ())):
        if factor := re.match(r"(!?)([\w,-]+): +", command):
            is_negated = factor[1] == "!"
            is_named = not set(env.split("-")).isdisjoint(re.split("[,-]", factor[2]))
            if is_named == is_negated:
                continue
            command = command[factor.end() :]
        line = re.sub(r"'?\{posargs:?([^{}]*+)\}'?", lambda match: shlex.join(arguments) or match[1], command)
        line = re.sub(r"\{[^{}]*+\}", "$_", re.sub(r"\{env_?python\}", "python", line))
        lines.append(ignoring_failure(line[1:]) if line.startswith("-") else line)
    return lines
