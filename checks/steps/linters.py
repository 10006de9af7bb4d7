"""What a linter needs before it can start, and which other linters it includes."""

import posixpath
import re
from collections.abc import Iterator

from checks import documents
from checks.commands.script import Command
from checks.ecosystems.base import find_above
from checks.model import LINT, Step
from checks.paths import folders_up, relative
from checks.shell.prefixes import program_of
from checks.steps.inspection import Inspection
from checks.steps.installed import is_installed
from checks.tasks.definitions import strings, table
from checks.tasks.workspaces import DEPENDENCY_KINDS, MANAGER_OF_FILE, manifest
from checks.tree import Tree, lookup

NODE_LINTERS = ("eslint", "biome", "oxlint", "stylelint", "tslint")
NEXT_WITHOUT_LINT = 16  # the version that removed `next lint`
ESLINT_WITHOUT_RC = 9  # the version that stopped looking for `.eslintrc`
# The names in golangci-lint of tools that it runs by default.
IN_GOLANGCI = {"go vet": "govet", "staticcheck": "staticcheck"}
_ESLINT_SETTINGS = r"(?:[^./][^/]*/)*(?:eslint\.config\.|\.eslintrc)[^/]*"  # but not in a hidden folder
_BRINGS_SETTINGS = r" (?:-c|--config|--no-eslintrc|--no-config-lookup)\b|ESLINT_USE_FLAT_CONFIG"


def has_a_dead_linter(inspection: Inspection, tree: Tree) -> bool:
    return any(_cannot_start(part.command, tree) for part in inspection.parts if part.kind == LINT)


def is_gone(command: Command, tree: Tree) -> bool:
    """True for `next lint` in a version that no longer has it."""
    return _is_next_lint(command) and _find_major_version("next", command.folder, tree) >= NEXT_WITHOUT_LINT


def _is_next_lint(command: Command) -> bool:
    return command.argv[1:2] == ("lint",) and program_of(command.argv[0]) == "next"


def _cannot_start(command: Command, tree: Tree) -> bool:
    """Tell whether a linter would end, or ask a question, before it reads any code."""
    program = program_of(command.argv[0])
    folder = command.folder
    linter = "eslint" if _is_next_lint(command) else program
    if is_gone(command, tree) or (linter in NODE_LINTERS and not _is_provided(linter, folder, tree)):
        return True
    if linter != "eslint" or re.search(_BRINGS_SETTINGS, " ".join([*command.environment, command.typed])):
        return False
    settings = _find_eslint_settings(folder, tree)
    reads_only_flat = program == "eslint" and _find_major_version("eslint", folder, tree) >= ESLINT_WITHOUT_RC
    if not settings or (reads_only_flat and "eslint.config." not in settings):
        return True
    return not all(_is_provided(package, folder, tree) for package in _list_presets(settings, tree))


def _list_presets(settings: str, tree: Tree) -> Iterator[str]:
    """Yield the packages that ESLint's settings extend. Without a lock file, any may come with another."""
    if "eslint" not in _read_lock_file(posixpath.dirname(settings), tree):
        return
    document = documents.parse(settings, tree.text(settings))
    for name in strings(lookup(lookup(document, "eslintConfig") or document, "extends")):
        if preset := re.match(r"(plugin:)?(?!eslint)(\w[\w-]*)", name):
            yield f"eslint-{'plugin' if preset[1] else 'config'}-{preset[2]}"


def is_included_in_another(step: Step, steps: list[Step], tree: Tree) -> bool:
    """Tell whether the project's golangci-lint runs all of the step's tools."""
    if not step.tools or not set(step.tools) <= IN_GOLANGCI.keys():
        return False
    linters = tree.yaml(find_above(step.project, (".golangci.y*ml",), tree)).get("linters")
    has_defaults = not lookup(linters, "disable-all") and lookup(linters, "default") in (None, "standard", "all")
    enabled = set(IN_GOLANGCI.values() if has_defaults else strings(lookup(linters, "enable")))
    enabled -= set(strings(lookup(linters, "disable")))
    is_run = any("golangci-lint" in other.tools and other.gate is step.gate for other in steps)
    return is_run and all(IN_GOLANGCI[tool] in enabled for tool in step.tools)


def _find_eslint_settings(folder: str, tree: Tree) -> str:
    """Return a file of ESLint's settings above the folder or beneath it, or an empty string."""
    above = find_above(folder, ("eslint.config.*",), tree) or find_above(folder, (".eslintrc*",), tree)
    holders = (parent for parent in folders_up(folder, tree.root) if "eslintConfig" in manifest(parent, tree))
    beneath = (path for path in tree.files(folder) if re.fullmatch(_ESLINT_SETTINGS, relative(path, folder)))
    of_members = (path for path in beneath if ".eslintrc" in path or manifest(posixpath.dirname(path), tree))
    return above or next((f"{holder}/package.json" for holder in holders), "") or next(of_members, "")


def _is_provided(program: str, folder: str, tree: Tree) -> bool:
    """Tell whether a program is installed, or would be. It may come with another package, such as a preset."""
    if is_installed(program, folder, tree) or any(program in name for name in _list_dependencies(folder, tree)):
        return True
    return program in _read_lock_file(folder, tree)


def _read_lock_file(folder: str, tree: Tree) -> str:
    return tree.text(find_above(folder, tuple(MANAGER_OF_FILE), tree))


def _find_major_version(package: str, folder: str, tree: Tree) -> int:
    """Return the lowest that the manifest allows, or zero where it gives no number."""
    version = re.match(r"[\^~>= ]*(\d{1,4})", str(_list_dependencies(folder, tree).get(package)))
    return int(version[1]) if version else 0


def _list_dependencies(folder: str, tree: Tree) -> dict[str, object]:
    found: dict[str, object] = {}
    for parent in reversed(folders_up(folder, tree.root)):
        for kind in DEPENDENCY_KINDS:
            found |= table(manifest(parent, tree).get(kind))
    return found
