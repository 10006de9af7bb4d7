"""A copy of a worktree with some files as they were. Nothing of the worktree's or of git's is written."""

import glob
import itertools
import os
import posixpath
import re
import shutil
from collections.abc import Iterable

from checks.model import Edit
from checks.paths import is_within
from verifier.git import worktrees
from verifier.git.command import git

MAX_COPIED_BYTES = 20_000_000  # a larger file is linked
MAX_IGNORED_FILES = 2_000  # an ignored folder with more is left out
CACHES = frozenset(
    ".git .pytest_cache .mypy_cache .ruff_cache .hypothesis .cache .vite .vite-temp .next .turbo"
    " .claude htmlcov".split()
)
# Python's bytecode spares compiling. It adapts to its new place, which pytest's does not.
PYTESTS_BYTECODE = r"-pytest-.*\.pyc$"


def ignored_in(root: str) -> list[str]:
    """The ignored files, and the folders that are ignored whole."""
    if not worktrees.repository_of(root):
        return []
    names = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [f"{root}/{name.rstrip('/')}" for name in names]


class OldCopy:
    """Ignored files come along, since tests may need a `.env` or a compiled extension. Dependencies are linked."""

    def __init__(self, root: str, copy: str) -> None:
        self.root, self.copy = root, copy

    def place_of(self, path: str) -> str:
        return self.copy + path.removeprefix(self.root) if is_within(path, self.root) else path

    def make(self, undone: Iterable[Edit]) -> None:
        self._copy_folder(self.root, frozenset(ignored_in(self.root)))
        for edit in undone:
            place = self.place_of(edit.path)
            mode = os.stat(place).st_mode if os.path.exists(place) else None
            if os.path.lexists(place):
                os.remove(place)  # it may be a link, which writing would follow
            _remove_bytecode(place)
            if edit.before is not None:
                os.makedirs(posixpath.dirname(place), exist_ok=True)
                with open(place, "wb") as file:
                    file.write(edit.before.encode(errors="surrogateescape"))
                if mode:
                    os.chmod(place, mode)

    def _copy_folder(self, folder: str, ignored: frozenset[str]) -> None:
        os.makedirs(self.place_of(folder))
        for entry in _entries(folder):
            place = self.place_of(entry.path)
            if entry.name == "node_modules" and entry.is_dir():
                self._link_packages(entry.path)
            elif entry.is_symlink():
                os.symlink(self.place_of(os.path.realpath(entry.path)), place)
            elif entry.is_file() and entry.stat().st_size <= MAX_COPIED_BYTES:
                shutil.copy2(entry.path, place)
            elif entry.is_file() or os.path.exists(f"{entry.path}/pyvenv.cfg"):
                os.symlink(entry.path, place)
            elif entry.is_dir() and not (entry.path in ignored and _is_large(entry.path)):
                self._copy_folder(entry.path, ignored)

    def _link_packages(self, folder: str) -> None:
        """One by one, so that a workspace's member is found in the copy and a tool's cache is written there."""
        os.makedirs(self.place_of(folder))
        for entry in _entries(folder):
            target = os.path.realpath(entry.path)
            if entry.name.startswith("@") and entry.is_dir():
                self._link_packages(entry.path)
            elif "/node_modules/" in target.removeprefix(self.root):
                os.symlink(target, self.place_of(entry.path))
            else:
                os.symlink(self.place_of(target), self.place_of(entry.path))


def _remove_bytecode(source: str) -> None:
    """It would pass for the old text's if the two have the same size and were written in the same second."""
    folder, name = posixpath.split(source.removesuffix(".py"))
    for path in glob.glob(glob.escape(f"{folder}/__pycache__/{name}") + ".*.pyc"):
        os.remove(path)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    if not os.access(folder, os.R_OK | os.X_OK):
        return []
    with os.scandir(folder) as entries:
        return [entry for entry in entries if not _is_cache(entry.name) and os.access(entry.path, os.R_OK)]


def _is_cache(name: str) -> bool:
    return name in CACHES or bool(re.search(PYTESTS_BYTECODE, name))


def _is_large(folder: str) -> bool:
    counts = itertools.accumulate(len(names) for _, _, names in os.walk(folder))
    return any(count > MAX_IGNORED_FILES for count in counts)
