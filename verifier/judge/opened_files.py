"""Files that owe no step, and that a test may open all the same. A change to one leaves a pass only in part."""

import posixpath
from collections.abc import Collection, Sequence

from checks.file_table import LEFTOVER, PROSE, SOURCE, SUFFIXES, is_inert, kind_of
from checks.model import Step
from checks.paths import relative
from checks.projects.step_tests import is_set_to
from verifier.judge.head import Head

SOURCES = tuple(f"*{suffix}" for suffix in SUFFIXES[SOURCE].split())
# Rust makes doc-tests of a page with `include_str!`.
TESTS = (*(f"*{word}{glob}" for word in ("test", "Test", "spec") for glob in SOURCES), "*.rs")
RUNS_PROSE = "--doctest-glob"


def find_opened_files(paths: Sequence[str], step: Step, head: Head) -> list[str]:
    """Return the data that some source names, and the prose and images that a test names or runs."""
    data = [path for path in paths if not is_inert(path)]
    pages = [path for path in paths if is_inert(path) and kind_of(path) != LEFTOVER]
    opened = _find_named({path: _list_names_of_data(path, step) for path in data}, SOURCES, head)
    opened += _find_named({path: _list_names_of_page(path) for path in pages}, TESTS, head)
    if pages and is_set_to(RUNS_PROSE, step, head.projects.tree):
        opened += [path for path in pages if kind_of(path) == PROSE]
    return opened


def _find_named(names_by_path: dict[str, list[str]], globs: Collection[str], head: Head) -> list[str]:
    if not names_by_path:
        return []
    mentioned = head.find_mentioned_names({name for names in names_by_path.values() for name in names}, globs)
    return [path for path, names in names_by_path.items() if any(name in mentioned for name in names)]


def _list_names_of_data(path: str, step: Step) -> list[str]:
    """Code that lists a folder names only the folder."""
    folder, name = posixpath.split(relative(path, step.project))
    if not folder or folder.startswith("."):
        return [name]
    return [name, *_list_string_ends(posixpath.basename(folder)), f"{posixpath.basename(folder)}/*"]


def _list_names_of_page(path: str) -> list[str]:
    return _list_string_ends(posixpath.basename(path))


def _list_string_ends(name: str) -> list[str]:
    """A comment may well use the bare word."""
    return [f'{name}"', f"{name}'"]
