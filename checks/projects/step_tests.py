"""What a step's own command would look at. Nothing else is ever asked for."""

import re

from checks.ecosystems import BY_TYPE
from checks.model import Step
from checks.projects.discovery import Projects
from checks.shell.words import is_known
from checks.tree import Tree

RUNNER_SETTINGS = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")


def is_set_to(pattern: str, step: Step, tree: Tree) -> bool:
    """Tell whether the step's command, or pytest's settings, hold the pattern."""
    options = (option for selection in step.selections for option in selection.widened_by)
    settings = (tree.text(f"{step.project}/{name}") for name in RUNNER_SETTINGS)
    return any(re.search(pattern, text) for text in (step.command, *options, *settings))


def is_in_reach(path: str, step: Step) -> bool:
    return not step.selections or any(selection.includes(path, step.project) for selection in step.selections)


def is_collected(test: str, step: Step) -> bool:
    """Whether it lies where the runner looks for tests."""
    return not step.selections or any(selection.reaches(test, step.project) for selection in step.selections)


def runs_test(step: Step, test: str, tree: Tree) -> bool:
    return is_collected(test, step) and not is_end_to_end(test, step, tree) and not build_tag(test, step.type, tree)


def is_end_to_end(path: str, step: Step, tree: Tree) -> bool:
    is_such = BY_TYPE[step.type].is_end_to_end
    return is_such is not None and is_such(path, step.project, tree)


def build_tag(path: str, type: str, tree: Tree) -> str:
    pattern = BY_TYPE[type].build_tag
    return mark["tag"] if pattern and (mark := re.search(pattern, tree.text(path))) else ""


def gives_tag(projects: Projects, command: str, folder: str, tag: str) -> bool:
    inspection = projects.inspect(command, folder)
    for program in inspection.scanned.script.every_command() if inspection else ():
        words = " ".join((*program.argv, *program.environment.values()))
        if "tags" in words and (tag in words or not is_known(words)):
            return True
    return False


def tests_of(step: Step, projects: Projects) -> list[str]:
    return [test for test in projects.test_files(step.project, step.type) if runs_test(step, test, projects.tree)]
