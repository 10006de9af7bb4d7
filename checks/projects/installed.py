"""A step's command where its program is not on PATH, but the project has installed something that will do."""

import re

from checks.checkouts import other_worktrees
from checks.ecosystems.base import find_above
from checks.model import TEST, Step
from checks.paths import relative
from checks.projects.own_worktree import from_one_of, main_environments
from checks.tree import Tree

_PYTHON_LAUNCHER = r"(?:uv|poetry|pdm|pipenv|hatch) run (?:--(?:group|extra) \S+ )?(?P<program>[\w.-]+)"
# Each launcher of a Node manager, and npm's. Bun is left alone, since scripts may need it as their runtime.
_AS_NPM = {r"(?:pnpm|yarn) (?=run |test$)": "npm ", r"(?:pnpm exec|yarn) ": "npx "}


def with_installed_launcher(step: Step, tree: Tree) -> Step:
    """The manager stays where nothing else is sure to work: it is then the thing to install."""
    command = _from_environment(step, tree) or _through_npm(step, tree) or _from_main_checkout(step, tree)
    if not command or step.is_chosen or _is_on_path(step.command.partition(" ")[0]):
        return step
    return step._replace(command=command)


def _is_on_path(program: str) -> bool:
    import shutil

    return bool(shutil.which(program))


def _from_environment(step: Step, tree: Tree) -> str:
    launched = re.match(_PYTHON_LAUNCHER, step.command)
    environment = find_above(step.folder, (".venv", "venv"), tree) if launched else ""
    if not launched or not environment or not tree.exists(program := f"{environment}/bin/{launched['program']}"):
        return ""
    return relative(program, step.folder) + step.command[launched.end() :]


def _from_main_checkout(step: Step, tree: Tree) -> str:
    """A linked worktree seldom has an environment of its own."""
    if step.type != "python" or step.name == TEST or not other_worktrees(tree):
        return ""
    return from_one_of(main_environments(step.project, tree), step, tree)


def _through_npm(step: Step, tree: Tree) -> str:
    for launcher, npms in _AS_NPM.items():
        if (launched := re.match(launcher, step.command)) and find_above(step.folder, ("node_modules",), tree):
            return npms + step.command[launched.end() :]
    return ""
