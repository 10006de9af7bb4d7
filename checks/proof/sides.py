"""Whether a changed file belongs to the tests or to what they test. Names are relative to the project."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from checks import documents
from checks.ecosystems import BY_TYPE, file_kinds
from checks.model import Edit, Project
from checks.paths import is_within, relative
from checks.tree import Tree

# What tests use outside their own folders. `testing` alone is no sign: `click.testing` is part of Click.
_TEST_MATERIAL = r"""(?ix)
    (?:^|/) (?:mocks | __(?:mocks|snapshots|fixtures)__ | tests?/resources) /
  | (?:^|[/._-]) test(?:s|ing)? [._-]? (?:utils?|helpers?|support|setup|data|fixtures?) (?:[/._-]|$)
  | (?:^|/) (?:setup[._-]?(?:tests?|jest|vitest) | (?:jest|vitest)[.-]?setup | (?:site|user)customize) \.
  | (?:^|/) \.env\.test
  | ^ (?:pytest|unittest) (?:\.py$|/)  # `python -m` would run this in the tool's place
"""
_EXPECTED_DATA = r"(?:^|[/._-])(?:snap|snapshots?|ambr|goldens?|expected|approved|fixture|cases)(?:[/._-]|$)"
_HELPER_NAME = r"helpers?|fixtures|factories|support|assertions|matchers|testing|testkit|harness"
_TEST_TOOL_IMPORT = r"""(?mx)
    ^(?:import|from)\ (?:pytest|unittest)\b | ^(?:import\ |\t)"testing"
  | (?:from\ |require\() ['"] (?:vitest|chai|@jest/globals|node:test) ['"]
"""
_RUNNER_SETTINGS = r"""(?x)
    \.?pytest\.(?:ini|toml) | tox\.(?:ini|toml) | noxfile\.py
  | (?:jest|vitest|vite)\.(?:[\w-]+\.)*(?:config|workspace)\.\w+ | \.mocharc\.\w+
  | (?:GNUm|[Mm])akefile | [Jj]ustfile | Taskfile\.ya?ml | (?:run[_-]?)?tests?\.sh
"""
# A manifest serves both sides. These are its keys for the test tool, and those for what is installed.
_RUNNER_KEYS = {
    "pyproject.toml": r"^tool\.pytest\.",
    "setup.cfg": r"^tool:pytest\.",
    "package.json": r"^(?:jest|mocha|ava)\.|^scripts\.[^.]*test",
}
_DEPENDENCY_KEYS = r"(?i)dependenc|_require"
_LOCK_FILE = r".*[.-]lock(?:b|\.json|\.yaml)?|.*requirements.*\.txt"
_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".rs", ".pyx", ".pxd")


def is_test_material(name: str) -> bool:
    """True for a test, and for a helper, fixture or snapshot that only tests use."""
    if "__pycache__/" in name:
        return False
    if file_kinds.is_test_support(name) or re.search(_TEST_MATERIAL, name):
        return True
    return not file_kinds.is_source(name) and bool(re.search(_EXPECTED_DATA, name))


def is_helper_of_tests(edit: Edit, project: Project, tree: Tree) -> bool:
    """True for a helper outside the test folders, if only tests name it and none is its own."""
    is_package = BY_TYPE[project.type].folder_is_package
    unit = posixpath.dirname(edit.path) if is_package else edit.path
    module = file_kinds.module_name(unit)
    if file_kinds.type_of(edit.path) != project.type or not _looks_like_helper(module, edit, tree):
        return False
    users = []
    for path in tree.files(project.root):
        name = relative(path, project.root)
        if file_kinds.is_test(name) and (is_within(path, unit) or module in posixpath.basename(name)):
            return False
        may_name_it = file_kinds.type_of(name) == project.type or posixpath.basename(name) in _RUNNER_KEYS
        if may_name_it and not is_within(path, unit) and module in tree.text(path):
            users.append(name)
    return bool(users) and all(map(is_test_material, users))


def _looks_like_helper(module: str, edit: Edit, tree: Tree) -> bool:
    """Go by its name or its imports. Outside a Python package, it is enough that it only asserts."""
    code = f"{edit.before}\n{edit.after}"
    if re.fullmatch(_HELPER_NAME, module) or re.search(_TEST_TOOL_IMPORT, code):
        return True
    if tree.exists(f"{posixpath.dirname(edit.path)}/__init__.py") or re.search(r"\breturn \S", code):
        return False
    return bool(re.search(r"\b(?:assert|expect)\b", code))


def is_product(name: str) -> bool:
    """True for the code under test and its data. Not for configuration, which new tests may need in order to run."""
    return not (
        is_test_material(name)
        or file_kinds.is_fixture(name)
        or file_kinds.is_inert(name)
        or file_kinds.configured_by(name)
        or may_set_runner(name)
    )


def may_set_runner(path: str) -> bool:
    """True for a file that can say which tests run, or how."""
    name = posixpath.basename(path)
    return name in _RUNNER_KEYS or bool(re.fullmatch(_RUNNER_SETTINGS, name))


def changes_runner(edit: Edit) -> bool:
    """True if the edit changes which tests run, or how."""
    if keys := _RUNNER_KEYS.get(posixpath.basename(edit.path)):
        return _changes_keys(edit, keys)
    return may_set_runner(edit.path)


def changes_installation(edit: Edit) -> bool:
    """True if the edit takes effect by an install or a build, which putting the old text back does not undo."""
    name = posixpath.basename(edit.path)
    if name in _RUNNER_KEYS:
        return _changes_keys(edit, _DEPENDENCY_KEYS) and _loses_words(edit)
    return name.endswith(_COMPILED) or bool(re.fullmatch(_LOCK_FILE, name) and _loses_words(edit))


def _loses_words(edit: Edit) -> bool:
    """False where packages were only added, which leaves the old code what it had."""
    old, new = (set(re.findall(r"[\w.]+", text or "")) for text in (edit.before, edit.after))
    return not old <= new


def _changes_keys(edit: Edit, pattern: str) -> bool:
    return list(_values_under(pattern, edit.path, edit.before)) != list(_values_under(pattern, edit.path, edit.after))


def _values_under(pattern: str, path: str, text: str | None) -> Iterator[tuple[documents.Keys, Any]]:
    document = documents.parse(path, (text or "").removeprefix("\ufeff"))
    for keys, value in documents.leaves(document):
        if re.search(pattern, ".".join(keys)):
            yield keys, value
