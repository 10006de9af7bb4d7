from checks import documents
from checks.ecosystems.base import Candidate, Description, find_above, find_in
from checks.model import LINT, TEST
from checks.paths import folders_up
from checks.tasks.workspaces import DEPENDENCY_KINDS, manifest, package_manager
from checks.tree import Tree, lookup

LAUNCHERS = {"npm": "npx ", "pnpm": "pnpm exec ", "yarn": "yarn ", "bun": "bunx "}
TESTERS = {"vitest": "vitest run", "jest": "jest", "mocha": "mocha", "ava": "ava"}
LINTERS = {
    "eslint": ("eslint .", ("eslint.config.*", ".eslintrc*")),
    "biome": ("biome lint .", ("biome.json", "biome.jsonc")),
    "oxlint": ("oxlint", (".oxlintrc.json", "oxlint.config.*")),
}


def describe(root: str, tree: Tree) -> Description | None:
    if not tree.exists(f"{root}/package.json") and (deno := find_in(root, ("deno.json*",), tree)):
        return _deno(deno, tree)
    if root != tree.root and set(manifest(root, tree)) == {"type"}:  # it only says how to load modules
        return None
    manager = package_manager(root, tree)
    launcher = LAUNCHERS[manager]
    has_types = tree.exists(f"{root}/tsconfig.json")
    candidates = (
        *_testers(root, manager, tree),
        *(
            Candidate(LINT, tool, launcher + command, _linter_configuration(tool, files, root, tree))
            for tool, (command, files) in LINTERS.items()
        ),
    )
    uses_typescript = has_types or _depends_on("typescript", root, tree)
    return Description(candidates, manager, uses_typescript=uses_typescript)


def _deno(configuration: str, tree: Tree) -> Description:
    lints = configuration if '"lint"' in tree.text(configuration) else ""
    candidates = (
        Candidate(TEST, "deno test", "deno test"),
        Candidate(LINT, "deno lint", "deno lint", lints),
    )
    return Description(candidates, "deno", uses_typescript=True)


def _testers(root: str, manager: str, tree: Tree) -> list[Candidate]:
    found = [tool for tool in TESTERS if _depends_on(tool, root, tree)]
    if found:
        return [Candidate(TEST, tool, LAUNCHERS[manager] + TESTERS[tool]) for tool in found]
    if any(_depends_on(other, root, tree) for other in ("@playwright/test", "cypress", "karma", "react-scripts")):
        return []
    if documents.parse("package.json", tree.text(f"{root}/package.json")) is None:  # so nothing can be inferred
        return [Candidate(TEST, "test", f"{manager} run test")]
    built_in = "bun test" if manager == "bun" else "node --test"
    return [Candidate(TEST, built_in, built_in)]


def _linter_configuration(tool: str, files: tuple[str, ...], root: str, tree: Tree) -> str:
    if tool == "eslint" and "eslintConfig" in manifest(root, tree):
        return f"{root}/package.json"
    found = find_above(root, files, tree)
    return "" if lookup(tree.json(found), "linter", "enabled") is False else found


def _depends_on(package: str, root: str, tree: Tree) -> bool:
    manifests = (manifest(folder, tree) for folder in folders_up(root, tree.root))
    return any(lookup(found, kind, package) is not None for found in manifests for kind in DEPENDENCY_KINDS)
