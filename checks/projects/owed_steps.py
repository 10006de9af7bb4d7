"""The steps that a change to a file owes."""

import posixpath
from collections.abc import Collection

from checks.commands.scan import scan
from checks.ecosystems import BY_TYPE, file_kinds
from checks.ecosystems.file_kinds import TEST_FOLDERS
from checks.file_table import MARKUP, STYLESHEET, SUFFIXES, kind_of
from checks.model import BUILD, LINT, STEPS, TEST, TYPECHECK, Edit, Project, Step
from checks.paths import folders_up, relative
from checks.projects.discovery import Projects
from checks.projects.near_tests import NearTests
from checks.projects.step_tests import is_apart_from_tests, is_for_another_runner, is_in_reach, lacks_tag
from checks.tree import Tree

DATA_FOLDERS = frozenset({*TEST_FOLDERS, "src", "lib", "app", "testdata", "fixtures", "templates"})
SIDE_FOLDERS = ("doc", "docs", "examples", "scripts", "tools", "hack", "notebooks", "deploy")
SERVED_FOLDERS = frozenset({"static", "public"})
STYLE_LINTERS = {"stylelint": tuple(SUFFIXES[STYLESHEET].split()), "biome": (".css",)}


def owed_steps(
    projects: Projects, path: str, affected: Collection[str] = STEPS, edit: Edit | None = None
) -> list[Step]:
    """`affected` holds the steps that this very change to the file could matter to. `edit` is that change, if known."""
    if file_kinds.is_test_support(relative(path, projects.tree.root)):  # all that it holds is for tests to read
        found = _by_kind(projects, path, affected, edit)
    elif kind_of(path) == STYLESHEET:
        found = _reading(projects, path) if affected else []
    else:
        found = _by_kind(projects, path, affected, edit)
        if affected and kind_of(path) == MARKUP:
            found += _testing(projects, path)
    steps = [step for step in dict.fromkeys(found) if not step.paths]
    if affected and any(choice.paths for choices in projects.choices.values() for choice in choices.values()):
        steps += _by_policy_paths(projects, path)
    return steps


def _reading(projects: Projects, path: str) -> list[Step]:
    steps = (step for project in projects.around(posixpath.dirname(path)) for step in project.steps)
    return [*_testing(projects, path), *(step for step in steps if _lints(projects, step, path))]


def _testing(projects: Projects, path: str) -> list[Step]:
    steps = (step for project in projects.around(posixpath.dirname(path)) for step in project.steps)
    return [step for step in steps if step.name == TEST and NearTests(projects, step).quoting(path)]


def _lints(projects: Projects, step: Step, path: str) -> bool:
    if kind_of(path) != STYLESHEET or step.name in (TEST, BUILD, TYPECHECK):
        return False
    scanned = scan(step.command, step.folder, projects.tree, projects.wrappers)
    return scanned is not None and any(
        path.endswith(STYLE_LINTERS.get(check.tool, ())) and check.selection.includes(path, step.project)
        for check in scanned.checks
    )


def _by_policy_paths(projects: Projects, path: str) -> list[Step]:
    project = projects.of(path) or next(iter(projects.around(posixpath.dirname(path))), None)
    if not project:
        return []
    return [step for step in project.steps if file_kinds.matches(step.paths, relative(path, step.folder))]


def _by_kind(projects: Projects, path: str, affected: Collection[str], edit: Edit | None) -> list[Step]:
    folder, inside = posixpath.dirname(path), relative(path, projects.tree.root)
    configured = [] if file_kinds.is_fixture(inside) else file_kinds.configured_by(inside)
    owners = [(project, steps) for type, steps in configured if (project := projects.nearest(folder, type))]
    if owners:
        is_the_bundlers = ".config." in posixpath.basename(path) or set(affected) == {BUILD}
        return [
            step
            for project, steps in owners
            for step in _needed(project, is_the_bundlers)
            if step.name in steps and step.name in affected
        ]
    if project := projects.of(path):
        is_code = set(affected) >= set(STEPS)
        return [
            step
            for step in _needed(project)
            if step.name in affected or is_code or (step.is_proof and TEST in affected)
            if not _passes_over(projects, step, path) and not is_apart_from_tests(projects, step, path)
            if not lacks_tag(projects, step, path, edit) and not is_for_another_runner(step, path, projects.tree)
        ]
    if file_kinds.is_inert(path) or TEST not in affected:
        return []
    if _is_for_browsers_or_translators(inside):
        return _testing(projects, path)
    holders = [project for project in projects.around(folder) if _holds_data(project, folder, projects.tree)]
    return [step for project in holders[:1] for step in project.steps if step.name == TEST]


def _passes_over(projects: Projects, step: Step, path: str) -> bool:
    """A linter reads only what it is given. A workspace's task that only runs its members' leaves out its scripts."""
    if step.is_chosen or (is_in_reach(path, step) and not _is_left_out_by_settings(projects, step, path)):
        return False
    if step.name == LINT or (step.name == TYPECHECK and _is_beside_the_code(projects, path)):
        return True
    places = (projects.nearest(place, step.type) for selection in step.selections for place in selection.paths)
    is_only_for_members = all(member and member.root != step.project for member in places)
    return relative(path, step.project).partition("/")[0] in SIDE_FOLDERS and is_only_for_members


def _is_left_out_by_settings(projects: Projects, step: Step, path: str) -> bool:
    """Those of every tool that the step runs. A path on the command line counts before them."""
    leaves_out = BY_TYPE[step.type].leaves_out
    if not leaves_out or not step.tools or any(each.paths != (step.folder,) for each in step.selections):
        return False
    return all(leaves_out(tool, path, step.project, projects.tree) for tool in step.tools)


def _is_beside_the_code(projects: Projects, path: str) -> bool:
    """A type checker follows imports out of what it is given, but none lead to a test or an example."""
    inside = relative(path, projects.tree.root)
    return file_kinds.is_test_support(inside) or inside.partition("/")[0] in SIDE_FOLDERS


def _is_for_browsers_or_translators(name: str) -> bool:
    """For a file that is no project's source, such as a script that a Django site only serves."""
    is_served = file_kinds.type_of(name) == "nodejs" and not SERVED_FOLDERS.isdisjoint(name.split("/"))
    return (is_served or name.endswith((".po", ".pot"))) and not file_kinds.is_test_support(name)


def _holds_data(project: Project, folder: str, tree: Tree) -> bool:
    inside = relative(folder, project.root)
    if inside.startswith(".") or inside.partition("/")[0] in SIDE_FOLDERS:
        return False
    if any(f"/{name}/" in f"/{inside}/" for name in (*DATA_FOLDERS, *BY_TYPE[project.type].data_folders)):
        return True
    beside = (name for above in folders_up(folder, project.root)[:-1] for name in tree.names(above))
    return any(file_kinds.type_of(name) == project.type for name in beside)


def _needed(project: Project, is_the_bundlers: bool = False) -> list[Step]:
    """A build that bundles is owed only for its own configuration, or where there is nothing else."""
    steps = [step for step in project.steps if step.gate == "stop"]
    return [step for step in steps if is_the_bundlers or not step.bundles] or steps
