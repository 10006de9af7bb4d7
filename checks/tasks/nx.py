"""nx. A target is its project's command or script, or else counts by its own name."""

import posixpath
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

from checks.options import Options, in_camel_case
from checks.paths import relative, resolve
from checks.tasks import workspaces
from checks.tasks.definitions import nearest_file, string, unreadable, with_arguments
from checks.tasks.flags import Flags
from checks.tasks.model import Invocation, Task, Tasks
from checks.tasks.package_json import script_tasks
from checks.tree import Tree, lookup

# Its own options. It hands all others to the target.
SWITCHES = "--all --cloud --no-cloud --nxBail --skipNxCache --skipRemoteCache --uncommitted --untracked --verbose"
VALUED = "-c --base --configuration --head --outputStyle --project"
OPTIONAL = "--maxParallel --parallel --tui"
LISTS = "-p -t --exclude --files --projects --target --targets"
FLAGS = Flags("*", VALUED, OPTIONAL, LISTS, runs_nothing="--graph", respell=lambda args: map(in_camel_case, args))
IN_MANY = ("run-many", "affected")
OWN_COMMANDS = frozenset("add daemon g generate graph init list migrate release report reset show sync watch".split())


def expand(call: Invocation) -> Tasks:
    options = call.options
    folder = call.folder
    tree = call.tree
    if not options.words or options.words[0] in OWN_COMMANDS:
        return ()
    targets, patterns, operands = _read_request(options)
    flags = options.without(f"{SWITCHES} {VALUED} {OPTIONAL} {LISTS}").flags
    arguments = [*(f"{flag}={value}" if value else flag for flag, value in flags), *operands, *options.rest]
    root = posixpath.dirname(nearest_file(folder, ["nx.json"], tree)) or workspaces.workspace_root(folder, tree)
    projects = _find_projects(patterns, root, tree) if root else []
    if not patterns:
        projects = [posixpath.dirname(nearest_file(folder, ["project.json", "package.json"], tree)) or folder]
    excluded = _find_projects(options.items("--exclude"), root, tree) if root else []
    if not projects or options.has("--files --exclude=*[:!]* -p=!* --projects=!*"):  # by a tag, a negation or a file
        doubt = (*patterns, *options.only("--exclude --files").as_typed()) if root else ()
        return tuple(unreadable(target, root or folder, arguments)._replace(in_doubt=doubt) for target in targets)
    return tuple(
        task
        for target in targets
        for project in projects
        if project not in excluded
        for task in _find_tasks(target, project, root or project, arguments, tree)
    )


def _read_request(options: Options) -> tuple[list[str], list[str], list[str]]:
    """Return the targets, the patterns of the projects, and the words that are left for the targets."""
    match options.words:
        case [command, *rest] if command in IN_MANY:
            targets = list(dict.fromkeys(options.items("-t --target --targets")))
            return targets, options.items("-p --projects") or ["*"], rest
        case ["run", address, *rest] if ":" in address:
            project, target, *_ = address.split(":")
            return [target], [project], rest
        case words:
            target, *rest = words[1:] if words[0] == "run" and words[1:] else words
            named = options.values("--project")
            return ([target], named, rest) if named else ([target], rest[:1], rest[1:])


def _find_projects(patterns: Sequence[str], root: str, tree: Tree) -> list[str]:
    """By their folders or names. A name's scope may be left out."""
    described = (posixpath.dirname(path) for path in tree.files(root) if path.endswith("/project.json"))
    the_root = [root] if "nx" in tree.json(f"{root}/package.json") else []  # that key makes it a project
    found = []
    for project in dict.fromkeys([*workspaces.members(root, tree), *described, *the_root] if patterns else ()):
        name = string(tree.json(f"{project}/project.json").get("name")) or workspaces.package_name(project, tree)
        names = (name, posixpath.basename(name or project), relative(project, root))
        if any(fnmatchcase(name, pattern) for name in names for pattern in patterns):
            found.append(project)
    return found


def _find_tasks(target: str, project: str, root: str, arguments: Sequence[str], tree: Tree) -> Tasks:
    settings = lookup(tree.json(f"{project}/project.json"), "targets", target)
    if command := string(lookup(settings, "command") or lookup(settings, "options", "command")):
        folder = resolve(root, string(lookup(settings, "options", "cwd")).replace("{projectRoot}", project) or ".")
        line = with_arguments(command.replace("{projectRoot}", shlex.quote(project)), arguments)
        return (Task(target, folder, (line,), source=f"{project}/project.json"),)
    included = lookup(tree.json(f"{project}/package.json"), "nx", "includedScripts")
    if isinstance(included, list) and target not in included:
        return ()
    return script_tasks(target, project, arguments, tree) or (unreadable(target, project, arguments),)
