"""A session's start: the project's facts as variables for the agent's shell, and its steps as context."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from checks.ci import has_ci
from checks.model import STEPS, TEST, Project, Step
from checks.projects.discovery import Projects
from verifier.attribute.project_files import ProjectFiles
from verifier.deadline import deadline
from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.git.command import git
from verifier.hosts.base import Answer, SessionStarted
from verifier.hosts.interface import Host
from verifier.policy import sources
from verifier.record.recorder import Recorder
from verifier.report.briefing import Extent, briefing
from verifier.report.quoting import command_from
from verifier.system import own_program, path_for_sh
from verifier.values import MAX_PUSH_SUITE_S, MAX_STOP_SUITE_S, PERSON

MAX_LISTED_PROJECTS = 3
# Where tasks are defined: near the top, or in files of these kinds. Prose may well tell the agent of our variables.
TASK_FILES = (
    *(":(glob)*", ":(glob)*/*", ":(glob)*/*/*"),
    *("*akefile*", "*.mk", "*ustfile", "*askfile*", "*package.json", "*.toml", "*.ini", "*.sh"),
    *(":!*.md", ":!*.mdc", ":!*.rst", ":!*.jsonl"),
)


def handle(event: SessionStarted, host: Host, recorder: Recorder) -> Answer:
    root = recorder.root
    folder = worktrees.real(event.project_folder)
    if not recorder.state.policy_texts():  # compaction starts a session too, in the middle of a turn
        sources.capture(recorder.state, root)
    with deadline():
        policy = sources.load_session_policy(recorder.state, root)
        files = ProjectFiles(recorder.ledger, root, policy)
        projects = files.projects(root)
        nearest = projects.around(folder)
        with_steps = [project for project in nearest if project.steps] or projects.first(MAX_LISTED_PROJECTS)
        if host.can_export:
            variables = _without_the_projects_own(_variables([*with_steps, *nearest], projects, folder), root)
            command_folder = os.environ.get("VERIFIER_BIN") or _write_own_command(recorder.ledger.folder)
            host.export(variables, command_folder, os.environ)
    if policy.mode in ("audit", "off") or not with_steps:
        return Answer()
    return Answer(context=briefing(with_steps, root, folder, _find_extents(with_steps, files)))


def _find_extents(projects: Sequence[Project], files: ProjectFiles) -> dict[Step, Extent]:
    """Return how much of each suite is owed: by the policy, or else by the time that it takes."""
    suites = [step for project in projects for step in project.steps if step.kind == TEST]
    if files.policy.scope:
        return dict.fromkeys(suites, Extent.WHOLE if files.policy.scope == "full" else Extent.NEAR)
    times = files.ledger.state(PERSON).suite_seconds()
    return {suite: _extent_by_time(times.get(files.name_suite(suite))) for suite in suites}


def _extent_by_time(seconds: float | None) -> Extent:
    if seconds is None:
        return Extent.WHOLE_AT_A_PUSH
    if seconds < MAX_STOP_SUITE_S:
        return Extent.WHOLE
    return Extent.LEFT_TO_CI if seconds > MAX_PUSH_SUITE_S else Extent.WHOLE_AT_A_PUSH


def _variables(found: Sequence[Project], projects: Projects, folder: str) -> dict[str, str]:
    main = found[0] if found else Project(folder, "unknown", ())
    variables = {
        "PROJECT_TYPE": main.type,
        "PROJECT_TYPES": ",".join(dict.fromkeys([main.type, *projects.types()])),
        "PACKAGE_MANAGER": main.package_manager,
        "BUILD_SYSTEM": main.build_system,
        "USES_TYPESCRIPT": "true" if any(project.uses_typescript for project in found) else "",
        "HAS_CI": "true" if has_ci(projects.tree) else "",
        **{f"{step.name.upper()}_COMMAND": command_from(folder, step) for step in main.steps if step.name in STEPS},
    }
    return {name: value for name, value in variables.items() if value}


def _without_the_projects_own(variables: dict[str, str], root: str) -> dict[str, str]:
    """Drops each that the project's files name: with `TEST_COMMAND ?= pytest`, `make test` would call itself."""
    search = ["grep", "--no-index", "--exclude-standard", "-Iwhoz", "--no-line-number", "--no-column", "--no-color"]
    try:
        found = git(root, *search, "-F", *(f"-e{name}" for name in variables), "--", *TASK_FILES, statuses=(0, 1))
    except VerifierError:
        return {}
    taken = "".join(found).split()
    return {name: value for name, value in variables.items() if name not in taken}


def _write_own_command(state_folder: str) -> str:
    """Returns a folder that holds only `verify`. It is for plain `verify hook`, whose own holds other programs too."""
    program = own_program()
    if not program or program.parent.parent == Path(state_folder):
        return ""
    if ":" in path_for_sh(state_folder):  # PATH cannot hold it
        state_folder = worktrees.user_state_folder()
    script = Path(state_folder, "bin", "verify")
    script.parent.mkdir(parents=True, exist_ok=True)
    script.unlink(missing_ok=True)  # it may be a link to the program itself
    script.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(program.as_posix())} "$@"\n'))
    script.chmod(0o755)
    return str(script.parent)
