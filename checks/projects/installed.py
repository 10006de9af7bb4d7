"""A step's command for a machine that has the project's dependencies, but not the manager that installed them."""

import re

from checks.ecosystems.base import find_above
from checks.model import Step
from checks.paths import relative
from checks.tree import Tree

_PYTHON_LAUNCHER = r"(?:uv|poetry|pdm|pipenv|hatch) run (?:--(?:group|extra) \S+ )?(?P<program>[\w.-]+)"
# Each launcher of a Node manager, and npm's. Bun is left alone, since scripts may need it as their runtime.
_AS_NPM = {r"(?:pnpm|yarn) (?=run |test$)": "npm ", r"(?:pnpm exec|yarn) ": "npx "}


def with_installed_launcher(step: Step, tree: Tree) -> Step:
    """The manager stays where nothing else is sure to work: it is then the thing to install."""
    command = _from_environment(step, tree) or _through_npm(step, tree)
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


def _through_npm(step: Step, tree: Tree) -> str:
    for launcher, npms in _AS_NPM.items():
        if (launched := re.match(launcher, step.command)) and find_above(step.folder, ("node_modules",), tree):
            return npms + step.command[launched.end() :]
    return ""
