"""Writes a content into an empty folder, for tests to run in. Nothing of the worktree's or of git's is written."""

import contextlib
import os
import posixpath
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from checks.paths import is_within, relative
from verifier.git import worktrees
from verifier.git.command import git
from verifier.system import CLONE_FILE, link_or_copy

MAX_COPIED_BYTES = 50_000_000  # a larger file is cloned where the file system can, and else left out
# An untracked folder with more is left out. So are the untracked files of one folder, taken together.
MAX_UNTRACKED_FILES = 2_000
MAX_UNTRACKED_BYTES = 100_000_000
CACHES = frozenset(
    ".git __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .cache .vite .vite-temp .next .turbo"
    " .claude htmlcov".split()
)
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")  # its Python is called by its absolute path, so none is copied
INSTALLED_PACKAGE = r"/node_modules/(?:\.pnpm|@[^/]+/[^/]+|[^/.@][^/]*)(?:/|$)"


class Entry(NamedTuple):
    """A file, an empty folder or a link of the copy."""

    name: str  # from the root
    size: int = 0
    link_target: str = ""


def write_copy(root: str, texts: Mapping[str, str | None], folder: str) -> None:
    """Make `folder`, and fill it with the worktree, but with these texts in place of its own. None is no file.

    Links are made last, so nothing is written through one. Only those to installed packages lead out of the copy.
    """
    by_name = {relative(path, root): text for path, text in texts.items() if is_within(path, root)}
    written = {name: text for name, text in by_name.items() if text is not None}
    needed_folders = _folders_above(written)
    entries = [entry for entry in Survey(root, folder, by_name).entries() if entry.name not in needed_folders]

    os.mkdir(folder)
    for name in sorted(needed_folders | _folders_above(entry.name for entry in entries)):
        os.mkdir(f"{folder}/{name}")
    for name, text in written.items():
        Path(folder, name).write_bytes(text.encode(errors="surrogateescape"))
        if os.path.isfile(f"{root}/{name}"):
            shutil.copymode(f"{root}/{name}", f"{folder}/{name}")
    for entry in entries:
        if not entry.link_target:
            _copy(f"{root}/{entry.name}", f"{folder}/{entry.name}", entry.size)
    for entry in entries:
        if entry.link_target:
            link_or_copy(entry.link_target, f"{folder}/{entry.name}")


def find_ignored(root: str) -> list[str]:
    """List the ignored files, and the folders that are ignored whole."""
    if not worktrees.repository_of(root):
        return []
    names = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [f"{root}/{name.rstrip('/')}" for name in names]


class Survey:
    """Finds what a copy takes from the worktree. Tests may need ignored files, such as a compiled extension."""

    def __init__(self, root: str, copy: str, replaced: Iterable[str]) -> None:
        self.root = root
        self.copy = copy
        self.replaced = frozenset(replaced)
        tracked = git(root, "ls-files", "-z", "--recurse-submodules") if worktrees.repository_of(root) else []
        self.tracked = {*tracked, *_folders_above([*tracked, *self.replaced])}

    def entries(self, folder: str = "") -> Iterator[Entry]:
        """List what is taken from a tracked folder."""
        untracked_files: list[Entry] = []
        for name in self._names_in(folder):
            if name in self.tracked and self._is_walked(name):
                yield from self.entries(name)
            elif name in self.tracked:
                yield from self._all_entries(name)
            elif self._is_walked(name):
                yield from _within_limits(self._all_entries(name))
            else:
                untracked_files += self._all_entries(name)
        yield from _within_limits(untracked_files)

    def _all_entries(self, name: str) -> Iterator[Entry]:
        path = f"{self.root}/{name}"
        if target := self._link_target(name):
            yield Entry(name, link_target=target)
        elif os.path.isfile(path):
            with contextlib.suppress(FileNotFoundError):  # a dev server may be at work
                yield Entry(name, os.path.getsize(path))
        elif self._is_walked(name) and not _is_environment(path):
            children = self._names_in(name)
            if not children:
                yield Entry(name)
            for child in children:
                yield from self._all_entries(child)

    def _names_in(self, folder: str) -> list[str]:
        try:
            children = sorted(os.listdir(f"{self.root}/{folder}"))
        except OSError:
            return []
        names = (posixpath.join(folder, child) for child in children)
        wanted = (name for name in names if name in self.tracked or posixpath.basename(name) not in CACHES)
        return [name for name in wanted if name not in self.replaced]

    def _is_walked(self, name: str) -> bool:
        """True for a folder whose files are copied. That includes one outside the worktree to which a link leads."""
        path = f"{self.root}/{name}"
        return os.path.isdir(path) and not self._link_target(name) and not is_within(self.root, worktrees.real(path))

    def _link_target(self, name: str) -> str:
        """Say where this leads in the copy. Empty if it is no link there."""
        path = f"{self.root}/{name}"
        is_link = os.path.islink(path)
        if not is_link and "node_modules/" not in name:
            return ""
        target = worktrees.real(path)
        is_inside = is_within(target, self.root)
        place = target.removeprefix(self.root) if is_inside else target
        if re.search(INSTALLED_PACKAGE, place) and place[1:] not in self.tracked:
            return target
        return self.copy + place if is_link and is_inside else ""


def _is_environment(folder: str) -> bool:
    return any(os.path.exists(f"{folder}/{mark}") for mark in ENVIRONMENT_MARKS)


def _folders_above(names: Iterable[str]) -> set[str]:
    parents = {posixpath.dirname(name) for name in names}
    above = {str(folder) for parent in parents for folder in PurePosixPath(parent).parents}
    return (parents | above) - {"", "."}


def _within_limits(entries: Iterable[Entry]) -> list[Entry]:
    """Return all of the entries, or none if they are too much to copy."""
    taken = []
    files = 0
    size = 0
    for entry in entries:
        taken.append(entry)
        if not entry.link_target:
            files += 1
        if entry.size <= MAX_COPIED_BYTES:
            size += entry.size
        if files > MAX_UNTRACKED_FILES or size > MAX_UNTRACKED_BYTES:
            return []
    return taken


def _copy(source: str, place: str, size: int) -> None:
    if os.path.isdir(source):
        os.mkdir(place)
    elif size <= MAX_COPIED_BYTES:
        with contextlib.suppress(FileNotFoundError, PermissionError):
            shutil.copy2(source, place)
    elif subprocess.run([*CLONE_FILE, source, place], capture_output=True).returncode:
        Path(place).unlink(missing_ok=True)  # GNU's cp leaves an empty file before version 9.2
