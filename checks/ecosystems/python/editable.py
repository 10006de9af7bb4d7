"""Editable installs that make a worktree's tests import the code of another worktree."""

import posixpath
import re
import shutil
from collections.abc import Iterator, Sequence

from checks.checkouts import other_worktrees, own_copy_of, worktree_around
from checks.ecosystems.base import find_above
from checks.ecosystems.tool import Check
from checks.paths import folders_up, is_within, resolve
from checks.shell.prefixes import program_of
from checks.shell.words import Environment, is_known
from checks.tree import Tree

# These run a program in an environment of their own choosing, and most install the present project into it.
_MANAGERS = frozenset(
    "uv uvx poetry pdm pipenv hatch rye pixi conda mamba micromamba docker docker-compose podman".split()
)
_PYTEST_SETTINGS = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


def imported_elsewhere(check: Check, words: Sequence[str], variables: Environment, tree: Tree) -> list[str]:
    """The folders here whose code the tests take from another worktree. `words` end with the test runner."""
    if not other_worktrees(tree) or not is_known(variables.get("PYTHONPATH", "").partition(":")[0]):
        return []
    tree = worktree_around(check.folder, tree)
    environment = environment_of(words, check.folder, variables, tree)
    roots = [root for root in redirected(environment, tree) if not _comes_first(root, check, words, variables, tree)]
    return [package for root in roots for package in _packages(root, tree)]


def is_managed(words: Sequence[str]) -> bool:
    return not _MANAGERS.isdisjoint(map(program_of, words))


def environment_of(words: Sequence[str], folder: str, variables: Environment, tree: Tree) -> str:
    """The folder that holds the `bin` and `lib` in use; empty where that cannot be known."""
    if is_managed(words):
        return ""
    program = next((word for word in words if program_of(word) == "python"), words[-1])
    if "/" in program:
        return resolve(folder, f"{program}/../..")
    for first in variables.get("PATH", "").split(":"):
        if is_known(first) and tree.exists(resolve(folder, f"{first}/{program}")):
            return resolve(folder, f"{first}/..")
    if active := variables.get("VIRTUAL_ENV"):
        return resolve(folder, active)
    found = shutil.which(program)
    return resolve(folder, f"{found}/../..") if found else ""


def redirected(environment: str, tree: Tree) -> list[str]:
    """The folders here whose copy in another worktree is on the environment's import path."""
    copies = (own_copy_of(root, tree) for root in _import_roots(environment, tree)) if environment else ()
    return [root for root in dict.fromkeys(copies) if root and tree.is_folder(root)]


def _import_roots(environment: str, tree: Tree) -> Iterator[str]:
    versions = (f"{environment}/lib/{name}" for name in tree.names(f"{environment}/lib") if name.startswith("python"))
    for site in (f"{folder}/site-packages" for folder in (*versions, f"{environment}/Lib")):
        for name in tree.names(site):
            if name.endswith(".pth"):
                lines = map(str.strip, tree.text(f"{site}/{name}").splitlines())
                yield from (resolve(site, line) for line in lines if line and not line.startswith(("#", "import")))
            elif re.fullmatch(r"__editable___.*_finder\.py", name):
                mapping = re.search(r"(?m)^MAPPING\b.*", tree.text(f"{site}/{name}"))
                packages = re.findall(r"'\w+': '([^']+)'", mapping[0]) if mapping else []
                yield from (posixpath.dirname(resolve(site, package)) for package in packages)


def _comes_first(root: str, check: Check, words: Sequence[str], variables: Environment, tree: Tree) -> bool:
    """Whether something puts the folder on the import path, ahead of what is installed."""
    folders = [resolve(check.folder, path) for path in variables.get("PYTHONPATH", "").split(":") if path]
    if "-m" in words or check.tool != "pytest":
        folders.append(check.folder)
    return root in folders or (check.tool == "pytest" and _pytest_adds(root, check.folder, tree))


def _pytest_adds(root: str, folder: str, tree: Tree) -> bool:
    """It adds those of its `pythonpath` setting, and the folder above the package of each test file."""
    for name in _PYTEST_SETTINGS:
        file = find_above(folder, (name,), tree)
        setting = re.search(r"(?m)^pythonpath *=(.*(?:\n[ \t].*)*)", tree.text(file))
        listed = re.findall(r"[\w./-]+", setting[1]) if setting else []
        if any(resolve(posixpath.dirname(file), path) == root for path in listed):
            return True
    tests = [path for path in tree.files(folder) if re.search(r"/(?:conftest|test_\w*|\w*_test)\.py$", path)]
    if any("sys.path" in tree.text(test) for test in tests if test.endswith("/conftest.py")):
        return True
    settings = (tree.text(find_above(folder, (name,), tree)) for name in _PYTEST_SETTINGS)
    if any(re.search(r"import-mode\W+importlib", text) for text in settings):
        return False
    return any(_above_package(test, tree) == root for test in tests if is_within(test, root))


def _above_package(file: str, tree: Tree) -> str:
    above = folders_up(posixpath.dirname(file), tree.root)
    return next((folder for folder in above if not tree.exists(f"{folder}/__init__.py")), tree.root)


def _packages(root: str, tree: Tree) -> list[str]:
    if posixpath.basename(root) == "src":
        return [root]
    return [f"{root}/{name}" for name in tree.names(root) if tree.exists(f"{root}/{name}/__init__.py")]
