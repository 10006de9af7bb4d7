"""Files that depend on what a change took away, or on a file that git does not hold."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence

from checks.ecosystems import BY_TYPE, file_kinds
from checks.edits.definitions import removed_definitions
from checks.model import Edit, Project
from checks.paths import relative
from checks.projects.discovery import Projects
from checks.projects.import_graph import ImportGraph
from checks.syntax.definitions import Definition, definitions_in, uses_name
from checks.syntax.parsing import plain

MAX_SEARCHED_NAMES = 30  # for more, it is quicker to cut a text into words

Removed = dict[str, list[tuple[str, Definition]]]  # by name, each with the file that held it


def find_missed_references(edits: Sequence[Edit], projects: Projects) -> dict[str, str]:
    """Return each file that still names a definition which the edits removed or renamed, with that name."""
    missed: dict[str, str] = {}
    for project, removed in _removed_by_project(edits, projects).items():
        graph = ImportGraph(projects.tree, project.root, BY_TYPE[project.type])
        for file in projects.tree.files(project.root):
            if file_kinds.type_of(file) != project.type or file_kinds.is_fixture(relative(file, project.root)):
                continue
            if name := next(_missed_names(file, removed, graph), ""):
                missed[file] = name
    return missed


def find_needed_files(path: str, candidates: Collection[str], projects: Projects) -> list[str]:
    """Return those of `candidates`, such as untracked or ignored files, that the source file's code needs."""
    project = projects.of(path)
    if not project:
        return []
    graph = ImportGraph(projects.tree, project.root, BY_TYPE[project.type])
    if graph.ecosystem.imports:
        reached = sorted(file for file in graph.imports(path) if file in candidates and file != path)
        if not graph.ecosystem.folder_is_package:
            return [file for file in reached if posixpath.basename(file) != "conftest.py"]
    else:
        kin = (file for file in candidates if file_kinds.type_of(file) == project.type and file != path)
        reached = sorted(file for file in kin if graph.imports_by_name(path, file))
    return [file for file in reached if _uses_a_definition(path, file, graph)]


def _uses_a_definition(path: str, file: str, graph: ImportGraph) -> bool:
    text = graph.tree.text(path)
    names = {definition.name for definition in definitions_in(file, graph.tree.text(file)) if not definition.owner}
    names -= {definition.name for definition in definitions_in(path, text)}
    return any(uses_name(path, text, name) for name in names - {"_"})


def _removed_by_project(edits: Sequence[Edit], projects: Projects) -> dict[Project, Removed]:
    found: dict[Project, Removed] = {}
    for edit in edits:
        project = projects.of(edit.path)
        if not project or not edit.before or file_kinds.is_test(relative(edit.path, project.root)):
            continue
        for definition in removed_definitions(edit):
            # A name that the file still holds may be imported from its new place, or inherited.
            if not uses_name(edit.path, plain(edit.after), definition.name):
                found.setdefault(project, {}).setdefault(definition.name, []).append((edit.path, definition))
    return found


def _missed_names(file: str, removed: Removed, graph: ImportGraph) -> Iterator[str]:
    text = graph.tree.text(file)
    if len(removed) > MAX_SEARCHED_NAMES:
        names = sorted(removed.keys() & re.findall(r"\w+", text))
    else:
        names = [name for name in removed if name in text]
    for name in names:
        if not uses_name(file, text, name) or any(own.name == name for own in definitions_in(file, text)):
            continue
        if any(graph.refers_to(file, definition, path) for path, definition in removed[name]):
            yield name
