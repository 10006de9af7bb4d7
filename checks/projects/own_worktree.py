"""Makes a worktree's tests run its own code, where its dependencies were installed for another worktree."""

import posixpath
import re
import shlex
import shutil
from typing import NamedTuple

from checks.checkouts import other_worktrees, own_copy_of
from checks.commands.scan import scan
from checks.ecosystems.python import editable
from checks.model import TEST, Step
from checks.paths import folders_up, is_within, relative
from checks.tasks import workspaces
from checks.tree import Tree

_ENVIRONMENTS = (".venv", "venv")
_MAY_HOLD_AN_ALIAS = r"tsconfig.*\.json|(?:vitest|vite|jest)\.config\..*"


class Link(NamedTuple):
    folder: str  # whose code is taken from another worktree
    remedy: str  # the command that ends this, from the step's folder


def with_own_imports(step: Step, tree: Tree) -> Step:
    """Return a Python test step with the worktree's packages put ahead of an editable install of another's."""
    if step.name != TEST or step.type != "python" or not other_worktrees(tree):
        return step
    scanned = scan(step.command, step.folder, tree)
    commands = [found.command for found in scanned.found if found.command.argv] if scanned else []
    if not commands or any(editable.is_managed(command.launch) for command in commands):
        return step
    used = [editable.environment_of(run.launch, run.folder, run.environment, tree) for run in commands]
    has_its_own = any(is_within(environment, tree.root) for environment in used)
    borrowed = [] if has_its_own else _find_main_environments(step.project, tree)
    roots = dict.fromkeys(root for place in used + borrowed for root in editable.redirected(place, tree))
    if not roots:
        return step
    setting = "PYTHONPATH=" + ":".join(_quote_from_pwd(root, step.folder) for root in roots)
    command = _take_program_from(borrowed, step, tree)
    is_compound = re.search(r"[;&|]", command)
    return step._replace(
        command=f"(export {setting}; {command})" if is_compound else f"{setting} {command}",
        selections=tuple(selection._replace(imported_elsewhere=()) for selection in step.selections),
    )


def from_main_checkout(step: Step, tree: Tree) -> Step:
    """Return a Python step with its program from the main checkout, since a linked worktree seldom has one."""
    if step.type != "python" or step.kind == TEST or step.is_chosen or not other_worktrees(tree):
        return step
    if shutil.which(step.command.partition(" ")[0]):
        return step
    return step._replace(command=_take_program_from(_find_main_environments(step.project, tree), step, tree))


def _find_main_environments(project: str, tree: Tree) -> list[str]:
    """Those that the project may have in the main checkout, if this is a linked worktree."""
    if tree.is_folder(f"{tree.root}/.git"):
        return []
    main = other_worktrees(tree)[0]
    folders = folders_up(main + project.removeprefix(tree.root), main)
    return [f"{folder}/{name}" for folder in folders for name in _ENVIRONMENTS]


def _take_program_from(environments: list[str], step: Step, tree: Tree) -> str:
    """The step's command, with its program taken from the first environment that has it."""
    program = step.command.partition(" ")[0]
    for environment in environments:
        if tree.exists(f"{environment}/bin/{program}"):
            return shlex.quote(relative(f"{environment}/bin", step.folder)) + f"/{step.command}"
    return step.command


def _quote_from_pwd(folder: str, here: str) -> str:
    """Return the folder as an absolute path for the shell, since a test may change folder."""
    return '"$PWD"' if folder == here else f'"$PWD"/{shlex.quote(relative(folder, here))}'


def link_to(package: str, step: Step, tree: Tree) -> Link | None:
    """Where the step's tests would find a project of this worktree installed as a link into another."""
    if step.name != TEST or not other_worktrees(tree):
        return None
    if step.type == "php":  # its autoloader finds the project from where it really lies
        vendor = f"{step.project}/vendor"
        return Link(package, _reinstall(vendor, "composer", step, tree)) if own_copy_of(vendor, tree) else None
    name = workspaces.package_name(package, tree)
    if step.type != "nodejs" or not name or has_an_alias(name, step, tree):
        return None
    if package == step.project and "exports" in workspaces.manifest(package, tree):  # it can import itself by name
        return None
    modules = (posixpath.join(folder, "node_modules") for folder in folders_up(step.project, "/"))
    installed = next((folder for folder in modules if tree.exists(f"{folder}/{name}")), "")
    if not installed or own_copy_of(f"{installed}/{name}", tree) != package:
        return None
    return Link(package, _reinstall(installed, workspaces.package_manager(step.project, tree), step, tree))


def has_an_alias(name: str, step: Step, tree: Tree) -> bool:
    for folder in folders_up(step.project, tree.root):
        files = (file for file in tree.names(folder) if re.fullmatch(_MAY_HOLD_AN_ALIAS, file))
        if any(re.search(rf"""['"^]{re.escape(name)}['"/$]""", tree.text(f"{folder}/{file}")) for file in files):
            return True
    return False


def _reinstall(installed: str, manager: str, step: Step, tree: Tree) -> str:
    """Return the command that installs anew. It unlinks first, or it would change the other worktree."""
    if is_within(installed, tree.root) and own_copy_of(installed, tree):
        return f"unlink {shlex.quote(relative(installed, step.folder))} && {manager} install"
    return f"{manager} install"
