"""GNU make."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

from checks.options import parse
from checks.paths import resolve
from checks.tasks.definitions import file_in, ignoring_failure, shell_settings, unreadable
from checks.tasks.graph import Node, unfold
from checks.tasks.make_variables import literal, stem
from checks.tasks.makefile import Makefile, Rule
from checks.tasks.model import Listed, Task
from checks.tasks.names import step_of_task
from checks.tree import Tree

FILES = ("GNUmakefile", "makefile", "Makefile")
VALUED = "-C --directory -f --file --makefile -I --include-dir -o -W -E --eval"
NO_BUILDS = ("", "help", "usage", "install", "clean", "run", "deploy")
RUNS_NOTHING = "-n --dry-run --just-print --recon -q --question -t --touch -v --version -h --help"


def expand(argv: Sequence[str], folder: str, tree: Tree) -> tuple[Task, ...] | None:
    options = parse(list(_without_job_counts(argv[1:])), VALUED)
    if options.has(RUNS_NOTHING):
        return ()
    folder = reduce(resolve, options.values("-C --directory"), folder)
    words = options.words + options.rest
    goals = [word for word in words if "=" not in word]
    assignments = tuple(word for word in words if "=" in word)
    overrides = {name.rstrip(":+?"): value for name, _, value in (w.partition("=") for w in assignments)}
    makefile = _read(options.values("-f --file --makefile"), goals, overrides, folder, tree)
    default = makefile.variables.expand("$(.DEFAULT_GOAL)").split()
    goals = goals or default or ["build"]
    inherited: dict[str, dict[str, str]] = {goal: {} for goal in goals}

    def define(target: str) -> Node[str] | None:
        if (rule := _rule(target, makefile)) is None:
            return Node(unreadable(target, folder, assignments)) if target in goals else None
        local = {**inherited.get(target, {}), **makefile.target_variables.get(target, {})}
        inherited.update({name: local for name in rule.prerequisites if name not in inherited})
        lines = tuple(_lines(rule, makefile, local, options.has("-i --ignore-errors")))
        task = Task(target, folder, None if makefile.variables.exhausted else lines, (), rule.source, assignments)
        return Node(task, rule.prerequisites)

    tasks = unfold(goals, define)
    # In C and its kin, the default goal is the build whatever it is called.
    builds = goals in (default, ["all"]) and _compiles(makefile) and not step_of_task(goals[0])
    return (Task("build", folder, (), tasks),) if builds else tasks


def listed(folder: str, tree: Tree) -> list[Listed]:
    makefile = _read([], [], {}, folder, tree)
    rules = [(name, rule) for name, rule in makefile.rules.items() if re.fullmatch(r"\w[\w:-]*", name)]
    default = makefile.variables.expand("$(.DEFAULT_GOAL)")
    builds = _compiles(makefile) and default not in NO_BUILDS and not step_of_task(default)
    tasks = [Listed(name, shlex.join(["make", name]), rule.source) for name, rule in rules]
    return [Listed("build", "make", file_in(folder, FILES, tree))] * builds + tasks


def _compiles(makefile: Makefile) -> bool:
    text = makefile.variables.tree.text(file_in(makefile.variables.folder, FILES, makefile.variables.tree))
    return bool(re.search(r"\$[({](?:CC|CXX|MAKE)[)}]|\b(?:gcc|clang|cc|[gc]\+\+) |CFLAGS|\.o\b", text)) and (
        not re.search(r"\b(?:pytest|npm|cargo|go (?:test|build))\b", text) or "CFLAGS" in text
    )


def _without_job_counts(args: Sequence[str]) -> Iterator[str]:
    """The value of `-j` is optional, and no goal looks like one."""
    for previous, arg in zip(["", *args], args, strict=False):
        is_count = previous in ("-j", "--jobs", "-l") and re.match(r"[\d$`]", arg)
        if not is_count and not re.match(r"-[jlO]", arg):
            yield arg


def _read(
    names: Sequence[str], goals: Sequence[str], overrides: Mapping[str, str], folder: str, tree: Tree
) -> Makefile:
    # Variables from the command line reach the makes that recipes start.
    make = literal(shlex.join(["make", *(f"{name}={value}" for name, value in overrides.items())]))
    makefile = Makefile(folder, tree, {**overrides, "MAKE": make, "MAKECMDGOALS": " ".join(goals)})
    for name in names or [posixpath.basename(file_in(folder, FILES, tree))]:
        makefile.read(name)
    return makefile


def _rule(target: str, makefile: Makefile) -> Rule | None:
    explicit = makefile.rules.get(target)
    if explicit and explicit.recipe:
        return explicit
    for rule in makefile.patterns:
        # A rule for `%` alone is usually there to swallow arguments.
        if rule.recipe and (found := stem(rule.target, target)) and not (explicit and rule.target == "%"):
            needed = [name.replace("%", found, 1) for name in rule.prerequisites]
            return Rule(target, needed + (explicit.prerequisites if explicit else []), rule.recipe, rule.source, found)
    return explicit


def _lines(rule: Rule, makefile: Makefile, local: Mapping[str, str], ignore_errors: bool) -> Iterator[str]:
    everything = " ".join(dict.fromkeys(rule.prerequisites))
    automatic = {
        "@": rule.target,
        "*": rule.stem,
        "<": "".join(rule.prerequisites[:1]),
        "^": everything,
        "?": everything,
    }
    local = {**local, **{name: literal(value) for name, value in automatic.items()}}
    expanded = "\n".join(makefile.variables.expand(line, local) for line in rule.recipe)
    commands = [_without_prefix(line) for line in re.split(r"(?<!\\)\n", expanded)]
    commands = [(prefix, line) for prefix, line in commands if line and not line.startswith("#")]
    if ".ONESHELL" in makefile.rules and commands:
        commands = [(commands[0][0], "\n".join(line for _, line in commands))]
    settings = shell_settings(makefile.variables.expand("$(SHELL) $(.SHELLFLAGS)", local).split())
    for prefix, line in commands:
        yield ignoring_failure(settings + line) if ignore_errors or "-" in prefix else settings + line


def _without_prefix(line: str) -> tuple[str, str]:
    command = line.lstrip("@+- \t")
    return line[: len(line) - len(command)], command.rstrip()
