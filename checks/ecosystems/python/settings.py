"""Where pytest and mypy look when they are given no path."""

import re

from checks import documents
from checks.ecosystems.tool import Check
from checks.paths import resolve
from checks.tasks.definitions import strings
from checks.tree import Tree, lookup

# Each file, in the tool's order of precedence, and the keys of the setting in it.
TESTPATHS = (
    ("pytest.toml", "pytest testpaths"),
    ("pytest.ini", "pytest testpaths"),
    (".pytest.ini", "pytest testpaths"),
    ("pyproject.toml", "tool pytest testpaths"),
    ("pyproject.toml", "tool pytest ini_options testpaths"),
    ("tox.ini", "pytest testpaths"),
    ("setup.cfg", "tool:pytest testpaths"),
)
MYPY_FILES = (
    ("mypy.ini", "mypy files"),
    (".mypy.ini", "mypy files"),
    ("pyproject.toml", "tool mypy files"),
    ("setup.cfg", "mypy files"),
)


def confine(check: Check, places: tuple[tuple[str, str], ...], tree: Tree) -> Check:
    """Confine the check to the paths that the first of these settings lists. pytest passes over those that are gone."""
    for name, keys in places:
        path = f"{check.folder}/{name}"
        if tree.exists(path) and (value := lookup(documents.parse(path, tree.text(path)), *keys.split())):
            listed = (resolve(check.folder, word) for word in re.findall(r"[^\s,]+", " ".join(strings(value))))
            paths = tuple(path for path in listed if "*" in path or tree.exists(path))
            return check.selecting(confined_to=paths)
    return check
