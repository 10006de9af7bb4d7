"""The files of a Playwright or Cypress suite."""

import posixpath
import re

from checks.ecosystems.base import find_above
from checks.paths import relative
from checks.tree import Tree

_SPEC = r"""["']@playwright/test["']|\bcy\.visit\(|\btest\(.{0,500}async \(\{ ?page\b"""
_BY_NAME = r"\.cy\.[cm]?[jt]sx?$|^cypress/|^(?:playwright|cypress)[\w.-]*\.config\."
_TEST_FILE = r"[._-](?:test|spec|e2e|setup)\.[cm]?[jt]sx?$"
_FOLDERS = frozenset({"e2e", "playwright"})
_UNIT_RUNNER = r"""["'](?:vitest|@jest/globals|node:test|bun:test)["']|\b(?:jest|vi)\.\w+\("""
_GLOBAL_TEST = r"(?m)^(?:describe|it)\("  # which Playwright does not have


def is_end_to_end(path: str, root: str, tree: Tree) -> bool:
    """Source that only imports Playwright, as a plugin for it does, is not."""
    name = relative(path, root)
    if re.search(_BY_NAME, name):
        return True
    is_spec = re.search(_TEST_FILE, name) and re.search(_SPEC, tree.text(path))
    is_beside_specs = not _FOLDERS.isdisjoint(name.split("/")) and not name.startswith("src/")
    if not is_spec and not (is_beside_specs and _is_playwrights(path, tree)):
        return False
    return not re.search(_UNIT_RUNNER, tree.text(path))


def _is_playwrights(path: str, tree: Tree) -> bool:
    is_configured = find_above(posixpath.dirname(path), ("playwright*.config.*",), tree)
    return bool(is_configured) and not re.search(_GLOBAL_TEST, tree.text(path))
