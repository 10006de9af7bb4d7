"""Files that depend on what a change took away, or on a file that git does not hold."""

import posixpath
import re
from collections.abc import Collection, Sequence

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
        files = [file for file in projects.tree.files(project.root) if file_kinds.type_of(file) == project.type]
        files = [file for file in files if not file_kinds.is_fixture(relative(file, project.root))]
        for name, users in _find_users(removed, files, graph).items():
            missed.update((file, name) for file in users if file not in missed)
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
            is_called_by_name = definition.public_name == definition.name
            if is_called_by_name and not uses_name(edit.path, plain(edit.after), definition.name):
                found.setdefault(project, {}).setdefault(definition.name, []).append((edit.path, definition))
    return found


def _find_users(removed: Removed, files: Sequence[str], graph: ImportGraph) -> dict[str, list[str]]:
    users = {}
    for name, holders in _find_holders(removed, files, graph).items():
        definers = [file for file in holders if _defines(file, name, graph)]
        # A method that another class has too may have been an override, and its callers may mean either.
        gone = [(path, definition) for path, definition in removed[name] if not (definition.owner and definers)]
        modules = {posixpath.splitext(file)[0] for file in definers}  # `a.ts` may have become `a.mjs`
        gone = [(path, definition) for path, definition in gone if posixpath.splitext(path)[0] not in modules]
        others = (file for file in holders if file not in definers)
        users[name] = [
            file for file in others if any(_means(file, path, definition, graph) for path, definition in gone)
        ]
    return users


def _find_holders(names: Collection[str], files: Sequence[str], graph: ImportGraph) -> dict[str, list[str]]:
    holders: dict[str, list[str]] = {}
    for file in files:
        text = graph.tree.text(file)
        words = set(re.findall(r"\w+", text)) if len(names) > MAX_SEARCHED_NAMES else text
        for name in names:
            if name in words and uses_name(file, text, name):
                holders.setdefault(name, []).append(file)
    return holders


def _defines(file: str, name: str, graph: ImportGraph) -> bool:
    return any(definition.name == name for definition in definitions_in(file, graph.tree.text(file)))


def _means(file: str, path: str, definition: Definition, graph: ImportGraph) -> bool:
    """Tell whether the name in `file` is that of the definition, and no local variable or library's function."""
    text = graph.tree.text(file)
    name = re.escape(definition.name)
    if definition.owner:
        is_a_member = graph.ecosystem.folder_is_package or re.search(rf"(?:\.|::|->){name}\b", text)
        return bool(is_a_member) and graph.refers_to(file, definition, path)
    package = re.search(rf"(?m)^from (\w+)[\w.]* import .{{0,200}}\b{name}\b", text)
    is_local = re.search(rf"\b(?:const|let|var) {name} =(?! require)", text)
    return not is_local and not (package and f"/{package[1]}" not in path) and graph.refers_to(file, definition, path)
