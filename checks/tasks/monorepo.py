"""turbo and lerna, which run one script in many packages."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from checks import documents
from checks.options import Options
from checks.paths import resolve
from checks.tasks import workspaces
from checks.tasks.definitions import strings, table, unreadable
from checks.tasks.flags import Flags
from checks.tasks.model import Task
from checks.tasks.package_json import nearest_package, script_tasks
from checks.tree import Tree, lookup

FLAGS = {
    "turbo": Flags(
        switches="""
            -v -vv -vvv --affected --anon-profile --color --continue --daemon
            --dangerously-disable-package-manager-check --experimental-otel-* --force --framework-inference
            --include-dependencies --json --log-file --no-cache --no-deps --no-update-notifier --only --parallel
            --preflight --profile --remote-cache-read-only --remote-only --single-package --skip-infer --summarize
        """,
        values="""
            -F --api --cache --cache-dir --cache-workers --concurrency --cwd --env-mode --experimental-otel-endpoint
            --experimental-otel-header --experimental-otel-interval-ms --experimental-otel-protocol
            --experimental-otel-resource --experimental-otel-timeout-ms --filter --global-deps --heap --log-order
            --log-prefix --login --output-logs --remote-cache-timeout --root-turbo-json --scope --team --token --trace
            --ui --verbosity
        """,
        runs_nothing="--dry --dry-run --graph",
    ),
    "lerna": Flags(
        switches="""
            --bail --exclude-dependents --include-dependencies --include-dependents --include-merged-tags
            --load-env-files --parallel --prefix --private --profile --progress --reject-cycles --skip-nx-cache --sort
            --stream --verbose
        """,
        values="--concurrency --ignore --loglevel --max-buffer --npm-client --profile-location --scope",
        optional="--since",
        runs_nothing="-v",
    ),
}
OWN_COMMANDS = frozenset("daemon gen generate g graph init link list login ls prune reset show publish version".split())
ROOT_PACKAGE = "//"


def expand(argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str]) -> tuple[Task, ...] | None:
    flags = FLAGS[argv[0]]
    options = flags.parse(argv[1:])
    if flags.run_nothing(options) or OWN_COMMANDS.intersection(options.words[:1]):
        return ()
    folder = resolve(folder, options.last("--cwd", "."))
    requests = [word for word in options.words if word != "run"]
    root = workspaces.workspace_root(folder, tree)
    if root is None or "watch" in options.words[:1]:
        names = ["watch"] if root else [request.rpartition("#")[2] for request in requests]
        return tuple(unreadable(name, folder, options.rest) for name in names)
    if argv[0] == "turbo":
        scripts = _turbo_scripts(requests, options, folder, root, tree)
    else:
        scripts = [(name, package) for name in requests[:1] for package in _lerna_packages(options, root, tree)]
    found = (script_tasks(name, package, options.rest, tree) for name, package in dict.fromkeys(scripts))
    return flags.doubting((task for tasks in found for task in tasks), options)


def _turbo_scripts(requests: list[str], options: Options, folder: str, root: str, tree: Tree) -> list[tuple[str, str]]:
    """Each with its package. A request is `test`, or `web#test` for that of one package."""
    settings = table(documents.parse("turbo.json", tree.text(f"{root}/turbo.json")))
    defined = table(settings.get("tasks") or settings.get("pipeline"))
    members = workspaces.members(root, tree)
    filters = options.values("-F --filter --scope")
    here = root if options.has("--cwd") else nearest_package(folder, tree)
    scripts = []
    for request in requests:
        package, _, name = request.rpartition("#")
        selectors = [package] if package else filters
        if options.has("--single-package") or (here != root and not selectors):
            packages = [here]
        else:
            packages = workspaces.select(selectors, members, folder, tree)
            if f"{ROOT_PACKAGE}#{name}" in defined and (not selectors or ROOT_PACKAGE in selectors):
                packages.append(root)
        names = [name] if options.has("--only") else _with_what_it_needs(name, defined)
        scripts += [(script, package) for script in names for package in packages]
    return scripts


def _with_what_it_needs(name: str, defined: dict[str, Any]) -> list[str]:
    """Only within a package: what its dependencies build is not what was asked for."""
    needed = [name]
    for task in needed:
        needs = strings(lookup(defined, task, "dependsOn"))
        needed += [need for need in needs if need in defined and need not in needed]
    return needed[::-1]


def _lerna_packages(options: Options, root: str, tree: Tree) -> list[str]:
    members = workspaces.members(root, tree)
    scopes = [name for glob in options.values("--scope") for name in _alternatives(glob)]
    ignored = [f"!{name}" for glob in options.values("--ignore") for name in _alternatives(glob)]
    chosen = workspaces.select([*scopes, *ignored], members, root, tree)
    if options.has("--no-private"):
        chosen = [package for package in chosen if not workspaces.manifest(package, tree).get("private")]
    dependents = "..." if options.has("--include-dependents") else ""
    dependencies = "..." if options.has("--include-dependencies") else ""
    if not chosen or not (dependents or dependencies):
        return chosen
    widened = [dependents + workspaces.package_name(package, tree) + dependencies for package in chosen]
    return workspaces.select(widened, members, root, tree)


def _alternatives(glob: str) -> list[str]:
    """Those of `@shop/{cart,tax}`."""
    braces = re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", glob)
    return [braces[1] + choice + braces[3] for choice in braces[2].split(",")] if braces else [glob]
