"""nx, which runs targets in the projects that its patterns pick."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from checks.options import Options, in_camel_case, parse
from checks.paths import relative, resolve
from checks.tasks import affected, workspaces
from checks.tasks.definitions import nearest_file, split, string, strings, unreadable, with_arguments
from checks.tasks.model import Task
from checks.tasks.package_json import nearest_package, script_tasks
from checks.tree import Tree, lookup

# Its own options. It hands all others to the target.
SWITCHES = """
    -h --all --batch --cloud --disableNxCache --disableRemoteCache --dte --excludeTaskDependencies --help --nxBail
    --nxIgnoreCycles --skipNxCache --skipRemoteCache --skipSync --stdin --tui --uncommitted --untracked --verbose
    --version
"""
VALUED = "-c --args --base --configuration --head --outputStyle --project --runner"
OPTIONAL = "--graph --maxParallel --parallel --tuiAutoExit"
LISTS = "-p -t --exclude --files --projects --target --targets"
IN_MANY = ("run-many", "affected")
OWN_COMMANDS = frozenset("add daemon g generate graph init list login migrate release report reset show sync".split())


def expand(argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str]) -> tuple[Task, ...] | None:
    own, passed_on = _own_and_passed_on(argv[1:])
    options = parse(own, VALUED, optional=OPTIONAL, lists=LISTS)
    if not options.words or options.words[0] in OWN_COMMANDS or options.has("--graph -h --help --version"):
        return ()
    if options.words[0] == "watch":
        return (unreadable("watch", folder),)
    arguments = [*split(options.last("--args")), *passed_on]
    targets, patterns = _request(options)
    root = posixpath.dirname(nearest_file(folder, ["nx.json"], tree)) or workspaces.workspace_root(folder, tree)
    if not root:
        return tuple(_opaque(target, folder, arguments) for target in targets)
    projects = _projects(root, tree)
    if not patterns and options.words[0] not in IN_MANY:
        chosen = [_project_around(folder, tree)]
    elif matched := _matching(patterns or ["*"], projects, root, tree):
        chosen = _without_those_left_out(matched, options, root, tree)
    else:  # only a plugin knows the project
        return tuple(_opaque(target, root, arguments) for target in targets)
    return tuple(task for target in targets for each in chosen for task in _tasks(target, each, root, arguments, tree))


def _own_and_passed_on(args: Sequence[str]) -> tuple[list[str], list[str]]:
    own: list[str] = []
    passed_on: list[str] = []
    open_flag = ""  # the one that the next word would be a value of
    words_left = 1 if set(IN_MANY).intersection(args[:1]) else 2
    for place, arg in enumerate(args):
        if arg == "--":
            return own, [*passed_on, *args[place + 1 :]]
        if arg.startswith("-"):
            flag, equals, _ = in_camel_case(arg).partition("=")
            if _is_own(flag):
                own.append(in_camel_case(arg))
            else:
                passed_on.append(arg)
            open_flag = "" if equals or flag in SWITCHES.split() else flag
        elif open_flag:
            (own if _is_own(open_flag) else passed_on).append(arg)
            open_flag = open_flag if open_flag in LISTS.split() else ""
        else:
            (own if words_left > 0 else passed_on).append(arg)
            words_left -= 1
    return own, passed_on


def _is_own(flag: str) -> bool:
    return flag.replace("--no-", "--") in f"{SWITCHES} {VALUED} {OPTIONAL} {LISTS}".split()


def _request(options: Options) -> tuple[list[str], list[str]]:
    """The targets, and the patterns of the projects."""
    named = options.values("--project")
    match options.words:
        case [command, *_] if command in IN_MANY:
            return list(dict.fromkeys(options.items("-t --target --targets"))), options.items("-p --projects")
        case ["run", address, *_] if ":" in address:
            project, target, *_ = address.split(":")
            return [target], [project]
        case ["run", target, *_]:
            return [target], named
        case words:
            return list(words[:1]), named or list(words[1:2])


def _projects(root: str, tree: Tree) -> list[str]:
    described = (posixpath.dirname(path) for path in tree.files(root) if path.endswith("/project.json"))
    return list(dict.fromkeys([*workspaces.members(root, tree), *described]))


def _project_around(folder: str, tree: Tree) -> str:
    manifest = nearest_file(folder, ["project.json", "package.json"], tree)
    return posixpath.dirname(manifest) or nearest_package(folder, tree)


def _without_those_left_out(projects: list[str], options: Options, root: str, tree: Tree) -> list[str]:
    excluded = _matching(options.items("--exclude"), projects, root, tree)
    kept = [project for project in projects if project not in excluded]
    files = [resolve(root, path) for path in options.items("--files")]
    return [project for project in kept if not files or affected.is_affected(project, files, tree)]


def _matching(patterns: Sequence[str], projects: list[str], root: str, tree: Tree) -> list[str]:
    """A later pattern overrules an earlier one."""
    chosen = set(projects) if patterns and patterns[0].startswith("!") else set()
    for pattern in patterns:
        matched = _matching_one(pattern.removeprefix("!"), projects, root, tree)
        chosen = chosen - matched if pattern.startswith("!") else chosen | matched
    return [project for project in projects if project in chosen]


def _matching_one(pattern: str, projects: list[str], root: str, tree: Tree) -> set[str]:
    """Failing all else, it may be a word of a name, as `cart` is of `@shop/cart`."""
    pattern = re.sub(r"^(?:name|directory):", "", pattern)
    if found := {each for each in projects if any(fnmatchcase(label, pattern) for label in _labels(each, root, tree))}:
        return found
    word = re.compile(rf"(?<![@a-z0-9-]){re.escape(pattern)}(?![@a-z0-9-])", re.IGNORECASE)
    return {each for each in projects if word.search(_name(each, tree))}


def _name(project: str, tree: Tree) -> str:
    name = string(_setting(project, tree, "name")) or workspaces.package_name(project, tree)
    return name or posixpath.basename(project)


def _labels(project: str, root: str, tree: Tree) -> list[str]:
    access = "npm:private" if workspaces.manifest(project, tree).get("private") else "npm:public"
    tags = [*strings(_setting(project, tree, "tags")), access]
    return [_name(project, tree), relative(project, root), *(f"tag:{tag}" for tag in tags)]


def _setting(project: str, tree: Tree, *keys: str) -> object:
    in_manifest = lookup(workspaces.manifest(project, tree), "nx", *keys)
    return lookup(tree.json(f"{project}/project.json"), *keys) or in_manifest


def _tasks(name: str, project: str, root: str, arguments: Sequence[str], tree: Tree) -> tuple[Task, ...]:
    target = _setting(project, tree, "targets", name)
    if command := string(lookup(target, "command") or lookup(target, "options", "command")):
        folder = resolve(root, string(lookup(target, "options", "cwd")).replace("{projectRoot}", project) or ".")
        line = with_arguments(command.replace("{projectRoot}", shlex.quote(project)), arguments)
        return (Task(name, folder, (line,), source=nearest_file(project, ["project.json", "package.json"], tree)),)
    return script_tasks(name, project, arguments, tree) or (_opaque(name, project, arguments),)


def _opaque(name: str, folder: str, arguments: Sequence[str]) -> Task:
    """A target that only a plugin or an executor knows. A word after a flag is its value, unless it is a path."""
    joined: list[str] = []
    for argument in arguments:
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and not re.search(r"^-|/|\.\w+$", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return unreadable(name, folder, joined)
