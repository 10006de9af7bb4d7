"""Runners that pick a workspace's packages by what differs from a git base."""

import posixpath
import re
from collections.abc import Collection, Sequence

from checks.options import Options, parse
from checks.paths import is_within
from checks.shell.prefixes import program_of
from checks.shell.words import Environment
from checks.tasks import workspaces
from checks.tasks.definitions import nearest_file, string
from checks.tasks.package_json import nearest_package
from checks.tree import Tree, lookup

DEFAULT_BRANCH = "main"
_FROM_REF, _TO_REF = "-s --from-ref --source", "-o --to-ref --origin"
# A change to one of these in the workspace's root affects every package.
_SHARED = frozenset({"package.json", "turbo.json", "nx.json", "tsconfig.base.json", *workspaces.MANAGER_OF_FILE})


def git_base(argv: Sequence[str], folder: str, environment: Environment, tree: Tree) -> str:
    """In the form of `Selection.since`; empty where the command selects by no base."""
    runner = program_of(argv[0]) if argv else ""
    if runner in ("pre-commit", "pre_commit", "prek"):
        return _pre_commit_base(parse(argv[1:], f"{_FROM_REF} {_TO_REF}"))
    if runner not in ("turbo", "nx", "lerna", "pnpm", "yarn"):
        return ""
    options = parse(argv[1:], "-F --filter --base --head", optional="--since" if runner == "lerna" else "")
    if runner == "nx":
        return _nx_base(options, folder, environment, tree) if "affected" in "".join(options.words[:1]) else ""
    if runner == "turbo" and options.has("--affected"):
        return _range(environment.get("TURBO_SCM_BASE") or DEFAULT_BRANCH, environment.get("TURBO_SCM_HEAD", ""))
    if options.has("--since"):
        return options.last("--since") or DEFAULT_BRANCH
    in_brackets = (
        re.search(r"\[([^\[\]]+)\]", selector) for selector in options.values("-F --filter") if selector[:1] != "!"
    )
    return next((match[1] for match in in_brackets if match), "")


def is_affected(folder: str, changed: Collection[str], tree: Tree) -> bool:
    """Whether the package around `folder` changed, or anything in the workspace that it depends on."""
    root = workspaces.workspace_root(folder, tree) or tree.root
    members = workspaces.members(root, tree)
    is_a_project = tree.exists(f"{folder}/project.json")
    packages = [folder if is_a_project else nearest_package(folder, tree)]
    for package in packages:
        packages += [
            dependency for dependency in workspaces.dependencies(package, members, tree) if dependency not in packages
        ]
    shared = {f"{root}/{name}" for name in _SHARED}
    return any(path in shared or any(is_within(path, package) for package in packages) for path in changed)


def _pre_commit_base(options: Options) -> str:
    base = "HEAD~1" if options.has("--last-commit") else options.last(_FROM_REF)
    return _range(base, options.last(_TO_REF, "HEAD")) if base else ""


def _nx_base(options: Options, folder: str, environment: Environment, tree: Tree) -> str:
    if options.has("--files"):
        return ""
    if options.has("--uncommitted --untracked"):
        return "HEAD"
    settings = tree.json(nearest_file(folder, ["nx.json"], tree) or posixpath.join(folder, "nx.json"))
    default = string(lookup(settings, "defaultBase") or lookup(settings, "affected", "defaultBase"))
    base = options.last("--base") or environment.get("NX_BASE") or default or DEFAULT_BRANCH
    return _range(base, options.last("--head") or environment.get("NX_HEAD", ""))


def _range(base: str, head: str) -> str:
    return f"{base}...{head}" if head else base
