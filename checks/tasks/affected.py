"""Runners that pick a workspace's packages by what differs from a git base."""

import re
from collections.abc import Collection

from checks.paths import is_within
from checks.tasks import workspaces
from checks.tasks.definitions import nearest_file, string
from checks.tasks.model import Invocation
from checks.tasks.package_json import nearest_package
from checks.tree import Tree, lookup

DEFAULT_BRANCH = "main"
# A change to one of these in the workspace's root affects every package.
_SHARED = frozenset({"package.json", "turbo.json", "nx.json", "tsconfig.base.json", *workspaces.MANAGER_OF_FILE})


def find_git_base(call: Invocation) -> str:
    """Return it in the form of `Selection.since`, or an empty string where the runner selects by no base."""
    options = call.options
    variables = call.environment
    base = head = ""
    if call.program in ("pre-commit", "pre_commit", "prek"):
        base = "HEAD~1" if options.has("--last-commit") else options.last("-s --from-ref --source")
        head = options.last("-o --to-ref --origin", "HEAD")
    elif call.program == "nx" and "affected" in options.words[:1] and not options.has("--files"):
        if options.has("--uncommitted --untracked"):
            return "HEAD"
        settings = call.tree.json(nearest_file(call.folder, ["nx.json"], call.tree))
        default = string(lookup(settings, "defaultBase") or lookup(settings, "affected", "defaultBase"))
        base = options.last("--base") or variables.get("NX_BASE") or default or DEFAULT_BRANCH
        head = options.last("--head") or variables.get("NX_HEAD", "")
    elif options.has("--affected --since"):
        base = options.last("--since") or variables.get("TURBO_SCM_BASE") or DEFAULT_BRANCH
        head = variables.get("TURBO_SCM_HEAD", "")
    elif in_brackets := re.search(r"(?m)^(?!!)[^\[\n]*\[([^\[\]]+)\]", "\n".join(options.values("-F --filter"))):
        base = in_brackets[1]
    return f"{base}...{head}" if base and head else base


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
