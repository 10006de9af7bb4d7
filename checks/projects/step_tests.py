"""What a step's own command would look at. Nothing else is ever asked for."""

import re

from checks.commands.scan import scan
from checks.ecosystems import BY_TYPE
from checks.ecosystems.base import find_above
from checks.model import TEST, Edit, Step
from checks.paths import is_within
from checks.projects.discovery import Projects
from checks.shell.words import is_known
from checks.tree import Tree

UNTESTED_FOLDERS = ("doc", "docs", "examples", "notebooks", "tests/typing")
RUNNER_SETTINGS = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")


def is_in_reach(path: str, step: Step) -> bool:
    return not step.selections or any(selection.includes(path, step.project) for selection in step.selections)


def runs_test(step: Step, test: str, tree: Tree) -> bool:
    return is_in_reach(test, step) and not is_end_to_end(test, step, tree) and not build_tag(test, step.type, tree)


def is_end_to_end(path: str, step: Step, tree: Tree) -> bool:
    is_such = BY_TYPE[step.type].is_end_to_end
    return is_such is not None and is_such(path, step.project, tree)


def is_for_another_runner(step: Step, path: str, tree: Tree) -> bool:
    """A Playwright spec is, where the step runs vitest."""
    return step.name == TEST and bool(step.tools) and not step.is_chosen and is_end_to_end(path, step, tree)


def build_tag(path: str, type: str, tree: Tree) -> str:
    pattern = BY_TYPE[type].build_tag
    return mark["tag"] if pattern and (mark := re.search(pattern, tree.text(path))) else ""


def lacks_tag(projects: Projects, step: Step, path: str, edit: Edit | None) -> bool:
    """The file is compiled only with a build tag, which neither the step's commands nor its tools' settings give."""
    ecosystem, tree = BY_TYPE[step.type], projects.tree
    if not (tag := build_tag(path, step.type, tree)) or step.is_chosen or not step.tools:
        return False
    if edit and edit.before is not None and not re.search(ecosystem.build_tag, edit.before):  # the step has lost it
        return False
    settings = tuple(glob for glob, steps in ecosystem.configuration.items() if steps == (step.name,))
    is_set = _gives(tag, tree.text(find_above(step.project, settings, tree)))
    return not is_set and not gives_tag(projects, step.command, step.folder, tag)


def gives_tag(projects: Projects, command: str, folder: str, tag: str) -> bool:
    scanned = scan(command, folder, projects.tree, projects.wrappers)
    commands = scanned.script.every_command() if scanned else []
    return any(_gives(tag, " ".join((*each.argv, *each.environment.values()))) for each in commands)


def _gives(tag: str, text: str) -> bool:
    return "tags" in text and (tag in text or not is_known(text))


def tests_of(step: Step, projects: Projects) -> list[str]:
    return [test for test in projects.test_files(step.project, step.type) if runs_test(step, test, projects.tree)]


def is_apart_from_tests(projects: Projects, step: Step, path: str) -> bool:
    """True for a file such as `docs/conf.py`, if neither a test nor the test runner's settings name its folder."""
    folder = next((each for each in UNTESTED_FOLDERS if is_within(path, f"{step.project}/{each}")), "")
    if not folder or step.name != TEST or step.is_chosen or not step.tools or BY_TYPE[step.type].compiled:
        return False
    tests, tree = projects.test_files(step.project, step.type), projects.tree
    if not tests or any(is_within(test, f"{step.project}/{folder}") for test in tests):
        return False
    name = folder.replace("/", "[/.]")
    mention = rf"""(?:["']|[.}}]/){name}["'/.]|^\s*(?:from|import) {name}\b"""
    helpers = (file for file in tree.files(step.project) if file.endswith("/conftest.py"))
    if any(re.search(mention, tree.text(file), re.MULTILINE) for file in (*tests, *helpers)):
        return False
    settings = (f"{step.project}/{name}" for name in RUNNER_SETTINGS)
    return not any(re.search(rf"doctest-|testpaths[^]]*?{name}", tree.text(file)) for file in settings)
