"""`verify doctor`."""

import os
import posixpath
import shlex
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from checks.commands.scan import scan
from checks.commands.writers import HARMLESS
from checks.model import Project, Step
from checks.tasks.definitions import split
from checks.tree import Tree
from verifier import hosts
from verifier.cli import detect, shadowing, terminal
from verifier.errors import VerifierError
from verifier.git import snapshots, worktrees
from verifier.hosts.interface import Host
from verifier.hosts.rehearsal import rehearse
from verifier.hosts.setup import FAILED, NOTE, OK, Diagnosis, setup_for
from verifier.ledger import queries
from verifier.ledger.database import Ledger, LedgerError, is_switched_off
from verifier.policy.values import Policy
from verifier.report.quoting import label

SILENCE_S = 3600  # how long a session may have run with no event before that is a fault


class MissingProgram(NamedTuple):
    name: str
    is_certain: bool  # a recipe may install its tool, or find it on a path of its own


def run(arguments: Namespace, root: str) -> int:
    diagnoses = []
    for diagnosis in _examine(root):
        diagnoses.append(diagnosis)
        if not arguments.json:
            terminal.aligned(diagnosis.check, diagnosis.state, diagnosis.detail, width=24)
            if diagnosis.fix:
                terminal.say(f"    fix: {diagnosis.fix}")
    if arguments.json:
        terminal.say_json({"checks": [diagnosis._asdict() for diagnosis in diagnoses]})
    return 1 if any(diagnosis.state == FAILED for diagnosis in diagnoses) else 0


def _examine(root: str) -> Iterator[Diagnosis]:
    yield Diagnosis("python", OK, f"{sys.version.split()[0]}, {sys.executable}")
    git = _check_git(root)
    yield git
    in_use = [host for host in hosts.every() if setup_for(host.name, root).is_set_up()] or [hosts.current()]
    for host in hosts.every():
        if host in in_use:
            yield from (_name_host(host, diagnosis) for diagnosis in setup_for(host.name, root).diagnose())
        elif shutil.which(host.name):
            detail = f"{host.title} is installed, and its sessions are not verified"
            yield _name_host(host, Diagnosis("hooks", NOTE, detail, f"verify init --host {host.name}"))
    if is_switched_off(worktrees.state_folder(root)):
        yield Diagnosis("switch", FAILED, "the verifier is off in this clone", "verify on")
    policy = detect.present_policy(root)
    yield from _check_policy(policy)
    yield from (_name_host(host, _check_events(root, host)) for host in in_use)
    if git.state != FAILED:
        projects = detect.detected(root, policy)
        yield from _check_programs(root, projects)
        yield from _list_sources(root, projects)
        yield from shadowing.diagnose(root, projects)
        yield from (_name_host(host, rehearse(setup_for(host.name, root))) for host in in_use)


def _name_host(host: Host, diagnosis: Diagnosis) -> Diagnosis:
    return diagnosis if host.name == hosts.DEFAULT else diagnosis._replace(check=f"{host.name} {diagnosis.check}")


def _check_git(root: str) -> Diagnosis:
    if not shutil.which("git"):
        return Diagnosis("git", FAILED, "git is not on PATH", "install git")
    if not worktrees.repository_of(root):
        return Diagnosis("git", NOTE, "this is no repository, so only the edit tools' changes are seen", "git init")
    try:
        snapshots.take_snapshot(root)
    except VerifierError as error:
        is_owners = "ownership" in str(error)
        fix = f"git config --global --add safe.directory {shlex.quote(root)}" if is_owners else "make `git status` work"
        return Diagnosis("git", FAILED, str(error), fix)
    return Diagnosis("git", OK, root)


def _check_policy(policy: Policy) -> Iterator[Diagnosis]:
    for problem in policy.problems:
        yield Diagnosis("policy", FAILED, problem, "correct or remove that setting")
    if policy.mode == "off":
        yield Diagnosis("policy", FAILED, 'mode is "off"', "choose another mode in the policy, or unset VERIFIER_MODE")
    elif not policy.problems:
        yield Diagnosis("policy", OK, f"mode {policy.mode}, scope {policy.scope or 'by the time of each suite'}")


def _check_programs(root: str, projects: Sequence[Project]) -> Iterator[Diagnosis]:
    steps = [step for project in projects for step in project.steps]
    missing = {program: step for step in reversed(steps) for program in _missing_programs(step, root)}
    for program, step in missing.items():
        state = FAILED if program.is_certain else NOTE
        fix = f"install {program.name}, or name another command under [steps] in verifier.toml"
        yield Diagnosis("steps", state, f"{label(step, root)} needs {program.name}, which is not found", fix)
    if not steps:
        fix = "name them under [steps] in verifier.toml"
        yield Diagnosis("steps", NOTE, "none were found, so nothing is ever owed", fix)
    elif not missing:
        yield Diagnosis("steps", OK, ", ".join(dict.fromkeys(step.name for step in steps)))


def _list_sources(root: str, projects: Sequence[Project]) -> Iterator[Diagnosis]:
    """A command that serves several projects is listed once."""
    described = [detect.as_json(project, root) for project in projects]
    steps = [(name, step) for project in described for name, step in project["steps"].items()]
    for detail in dict.fromkeys(f"{name}: {step['command']}  ({detect.origin_of(step)})" for name, step in steps):
        yield Diagnosis("step", OK, detail)
    for detail in dict.fromkeys(detect.why_left(left) for project in described for left in project["left_to_ci"]):
        yield Diagnosis("left to CI", NOTE, detail)


def _missing_programs(step: Step, root: str) -> Iterator[MissingProgram]:
    scanned = scan(step.command, step.folder, Tree(root))
    if not scanned:
        return
    in_recipes = [found.command for found in scanned.found if found.typed.startswith(("make", "just"))]
    for command in (*scanned.script.commands, *in_recipes):
        program = next((word for word in split(command.typed) if "=" not in word), ":")
        path = posixpath.join(command.folder, program) if "/" in program else program
        if command.argv and program not in HARMLESS and not shutil.which(path):
            yield MissingProgram(program, is_certain=command in scanned.script.commands)


def _check_events(root: str, host: Host) -> Diagnosis:
    folder = worktrees.state_folder(root)
    try:
        latest = queries.latest_hook_at(Ledger.copy(folder))
    except (VerifierError, LedgerError) as error:
        return Diagnosis("ledger", FAILED, str(error), f"update the verifier, or delete {folder}")
    outside = worktrees.user_state_folder()
    if not _can_be_written(folder) and (folder.startswith(outside) or not _can_be_written(outside)):
        fix = "give yourself write access, or set XDG_STATE_HOME to a folder that has it"
        return Diagnosis("ledger", FAILED, f"{folder} cannot be written, and there is no other place", fix)
    set_up = max(
        (path.stat().st_mtime for path in setup_for(host.name, root).settings_files() if path.exists()), default=0
    )
    worked = max((path.stat().st_mtime for path in host.transcripts.find_for_project(root)), default=0)
    if worked > max(set_up, latest) + SILENCE_S:
        fix = "restart the agent, and look for the verifier under /hooks"
        return Diagnosis("events", FAILED, f"a session ran at {terminal.when(worked)}, and no hook fired", fix)
    if not latest:
        return Diagnosis("events", NOTE, "none yet; the first session will bring some")
    return Diagnosis("events", OK, f"the latest was at {terminal.when(latest)}")


def _can_be_written(folder: str) -> bool:
    nearest = next(filter(os.path.exists, (Path(folder), *Path(folder).parents)))
    return os.access(nearest, os.W_OK)
