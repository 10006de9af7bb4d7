"""Files that steps are inferred from, and that cannot be read. Whatever they define would be lost in silence."""

import posixpath
from collections.abc import Collection, Iterable
from typing import NamedTuple

from checks import ci, documents
from checks.paths import folders_up, relative
from checks.projects.discovery import MAKEFILES, Projects
from checks.tasks import makefile

SOURCES = (
    *MAKEFILES,
    *("package.json", "pnpm-workspace.yaml", "deno.json", "deno.jsonc", "turbo.json", "lerna.json", "composer.json"),
    *("pyproject.toml", "Pipfile", "setup.cfg", "tox.ini", "tox.toml", "Cargo.toml", "pubspec.yaml"),
    *("mise.toml", ".mise.toml", "Taskfile.yml", "Taskfile.yaml", ".pre-commit-config.yaml", "lefthook.yml"),
)


class Unreadable(NamedTuple):
    path: str
    cause: str


def cause_of(path: str, text: str) -> str:
    """Why a file with this text cannot be read, or an empty string."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if "\0" in text:
        return "it is not in UTF-8"
    if not text.strip():
        return ""
    if posixpath.basename(path) in MAKEFILES:
        return makefile.syntax_error(text)
    return documents.syntax_error(path, text)


def all_unreadable(projects: Projects) -> list[Unreadable]:
    tree = projects.tree
    return _unreadable(dict.fromkeys([*tree.files(tree.root), *ci.files(tree)]), projects)


def unreadable_for(changed: Collection[str], projects: Projects) -> list[Unreadable]:
    """Return those among the changed files, and among the files that their steps were inferred from."""
    tree = projects.tree
    folders = dict.fromkeys(above for path in changed for above in folders_up(posixpath.dirname(path), tree.root))
    around = [*(f"{folder}/{name}" for folder in folders for name in tree.names(folder)), *ci.files(tree)]
    # YAML is slow to parse, and a file that named no tool of the project has lost it no step.
    used = (path for path in around if not path.endswith((".yml", ".yaml")) or tree.has_parsed(path))
    return _unreadable(dict.fromkeys([*changed, *used]), projects)


def _unreadable(paths: Iterable[str], projects: Projects) -> list[Unreadable]:
    tree = projects.tree
    sources = (path for path in paths if _is_source_of_steps(path, projects))
    causes = ((path, tree.read_error(path) or cause_of(path, tree.text(path))) for path in sources)
    return [Unreadable(path, cause) for path, cause in causes if cause]


def _is_source_of_steps(path: str, projects: Projects) -> bool:
    folder, name = posixpath.split(path)
    if name in SOURCES:
        return not projects.is_foreign(folder)
    return name.endswith((".yml", ".yaml")) and ci.is_ci_file(relative(path, projects.tree.root))
