"""Sorts all that a repository enforces into what a laptop can check and what is left to CI."""

import re
from collections.abc import Callable
from typing import NamedTuple

from checks import ci
from checks.ci.model import NEEDS_SERVICE, SERVICES, Line, Origin
from checks.model import BUILD, TEST
from checks.paths import is_within
from checks.steps import harm, rewording
from checks.steps.duties import Duty, duties_of, without_repeats
from checks.steps.further_checks import REQUIRED
from checks.steps.inspection import UNPROVEN, Inspection, Part, objection_to
from checks.steps.installed import as_installed, missing_program
from checks.steps.lock_files import lock_duty
from checks.steps.managed_hooks import ManagedHooks
from checks.steps.pieces import checks_within, default_tasks
from checks.tree import Tree

Inspect = Callable[[str, str], Inspection | None]  # given a command and its folder
NOT_WORTH_NAMING = (harm.INSTALLS, harm.IS_VERIFY, harm.RUNS_HOOKS)
NEED_A_BUILD_FOLDER = ("cmake --build", "ctest", "meson test")
_SET_UP_SCRIPT = r"\S*/(?:install|setup|bootstrap)(?:\.sh)?(?: |$)"  # to read an installer can take 400 ms
_FAILS_ON_A_CHANGE = r"git (?:\S+ )?diff\S* .*--(?:exit-code|quiet)|git status .*--porcelain|non-zero-on-format"
_STARTS_A_SERVICE = r"&$|^(?:sudo )?(?:docker|podman)[ -](?:compose .*up|run .*-d)|^(?:sudo )?(?:service|systemctl) "


class Left(NamedTuple):
    line: Line
    reason: str
    parts: tuple[Part, ...] = ()


class Enforced:
    def __init__(self, tree: Tree, inspect: Inspect) -> None:
        self.tree, self.inspect = tree, inspect
        self.duties: list[Duty] = []
        self.left: list[Left] = []
        self._altering_jobs: set[tuple[str, str]] = set()
        lines = ci.enforced_lines(tree)
        self._hooks = ManagedHooks(lines, tree)
        for line in _with_effects_of_their_jobs(lines):
            if duty := lock_duty(line, tree):
                self.duties.append(duty)
            if not re.match(_SET_UP_SCRIPT, line.command):
                self._take(line._replace(command=rewording.for_this_machine(line.command, line.variables)))
        self.duties = without_repeats(self.duties + self._hooks.remaining_duties())
        for duty in [duty for duty in self.duties if duty.is_variant and _job_of(duty.line) in self._altering_jobs]:
            self.duties.remove(duty)
            self.left.append(Left(duty.line, "its job changes the checkout first", duty.parts))

    def _take(self, written: Line) -> None:
        command = as_installed(written.command, written.folder, self.tree)
        command = rewording.with_variables(command, written.variables, self.tree.text(written.source))
        line = written._replace(command=command)
        inspection = self.inspect(line.command, line.folder)
        if not inspection:
            self.left.append(Left(written, line.obstacle or "it cannot be read"))
        elif not inspection.parts:
            return
        elif tasks := default_tasks(written, inspection, self.tree):
            for task in tasks:
                self._take(task)
        elif line.is_piece:
            self._take_checks(line, inspection)
        elif line.hook and (duties := self._hooks.take(line, inspection)) is not None:
            self.duties += duties
        elif line.origin is Origin.INSTRUCTIONS:
            self._take_instruction(line, inspection)
        elif inspection.objection or any(part.only_lists for part in inspection.parts):
            self._take_pieces(written, inspection)
        else:
            self._take_checks(line, inspection)

    def _take_instruction(self, line: Line, inspection: Inspection) -> None:
        """A task or a script that we cannot vouch for is still asked of the agent."""
        if inspection.harm or not all(map(self._is_the_projects_own, inspection.parts)):
            return
        duties = duties_of(line, inspection, inspection.must_pass())
        self.duties += [duty for duty in duties if duty.found]
        if inspection.objection or any(not duty.found for duty in duties):
            self.duties.append(Duty(line, REQUIRED, inspection, is_runnable=not inspection.objection))

    def _is_the_projects_own(self, part: Part) -> bool:
        """False for a word in backticks that only looks like a command, such as the name of a file."""
        if part.command.task:
            return bool(part.command.task.source)
        is_called_by_name = part.script.endswith(part.command.argv[0].lstrip("."))
        if part.script and is_called_by_name and not part.command.prefixes:
            return self.tree.text(part.script).startswith("#!")
        return bool(part.script) or not part.is_unknown or part.is_in_a_task

    def _take_pieces(self, line: Line, inspection: Inspection) -> None:
        if any(part.harm == NEEDS_SERVICE for part in inspection.parts):
            line = line._replace(obstacle_to_tests=NEEDS_SERVICE)
        if any(re.search(_FAILS_ON_A_CHANGE, part.command.typed) for part in inspection.parts):
            line = line._replace(fails_on_rewrite=True)
        pieces = list(checks_within(line, inspection))
        if all(part.is_plumbing for part in inspection.parts):
            if inspection.harm == harm.REWRITES and "$GITHUB_" not in line.command:
                self._altering_jobs.add(_job_of(line))
            return
        for piece in pieces:
            self._take(piece)
        remaining = [part for part in inspection.parts if _is_worth_naming(part, is_reworded=bool(pieces))]
        if remaining:
            reason = objection_to(remaining) or inspection.objection
            reason = line.obstacle or ("it may rewrite files" if line.hook and reason == UNPROVEN else reason)
            self.left.append(Left(line, reason, tuple(remaining if pieces else inspection.parts)))

    def _take_checks(self, line: Line, inspection: Inspection) -> None:
        if not (checks := inspection.must_pass()):
            return
        kinds = {part.kind for part in checks}
        reason = inspection.objection or self._obstacle(line, checks)
        maker = checks[0].further.follows if checks[0].further else ""
        joined = self._after_its_maker(line, maker) if maker and not reason else None
        if reason or (maker and not joined):
            self.left.append(Left(line, reason or "it reads what an earlier command makes", tuple(checks)))
            return
        if joined:
            line, inspection = joined
            checks = [part for part in inspection.must_pass() if part.kind in kinds or maker == TEST]
        missing = (missing_program(command, self.tree) for command in inspection.scanned.script.commands)
        program = next(filter(None, missing), "")
        self.duties += [duty._replace(missing_program=program) for duty in duties_of(line, inspection, checks)]

    def _obstacle(self, line: Line, checks: list[Part]) -> str:
        used = set(re.findall(r"\$\{?([A-Za-z_]\w*)", line.command))
        assigned = set(re.findall(r"\b(\w++)(?:=| in )", line.command))
        if unset := used - assigned - {"PWD", "HOME", "PATH"}:
            return "it needs a secret" if "SECRET" in "".join(unset) else "it needs a value that only CI has"
        if not is_within(line.folder, self.tree.root) or not self.tree.names(line.folder):
            return "its folder exists only in CI"
        if any(found.check.tool in NEED_A_BUILD_FOLDER for part in checks for found in part.found):
            return "it needs the build folder that CI sets up"
        runs_the_code = any(
            part.kind == TEST or part.is_unknown or "manage.py" in part.command.typed for part in checks
        )
        return line.obstacle or (line.obstacle_to_tests if runs_the_code else "") or self._hooks.obstacle(line, checks)

    def _after_its_maker(self, line: Line, kinds: str) -> tuple[Line, Inspection] | None:
        """`coverage report` reads what the job's tests wrote, and `twine check` what it built."""
        for duty in reversed(self.duties):
            earlier = duty.line
            is_beside_it = _job_of(earlier) == _job_of(line) and earlier.folder == line.folder
            if duty.kind in kinds.split() and is_beside_it and (duty.kind != BUILD or not earlier.is_piece):
                joined = line._replace(command=f"{earlier.command} && {line.command}")
                if duty.kind == TEST:  # so that the tests run once
                    self.duties = [other for other in self.duties if other.line != earlier]
                inspection = self.inspect(joined.command, joined.folder)
                return (joined, inspection) if inspection else None
        return None


def _is_worth_naming(part: Part, is_reworded: bool) -> bool:
    """False for what sets a machine up, and for a fixer whose checking form is a step."""
    if part.harm in NOT_WORTH_NAMING or (is_reworded and part.harm == harm.REWRITES and part.kind):
        return False
    return bool(part.harm) or part.is_unknown


def _job_of(line: Line) -> tuple[str, str]:
    return line.source, line.job


def _starts_a_service(line: Line) -> bool:
    """Or shows that its job has one, by its program or by an address."""
    program = line.command.removeprefix("sudo ").partition(" ")[0]
    addresses = [value for value in (line.command, *line.variables.values()) if "://" in value]
    return bool(re.search(_STARTS_A_SERVICE, line.command) or re.search(SERVICES, " ".join([program, *addresses])))


def _with_effects_of_their_jobs(lines: list[Line]) -> list[Line]:
    """A service stays up for the rest of its job, and a look at `git diff` makes the formatters before it checks."""
    comparing = {_job_of(line) for line in lines if re.search(_FAILS_ON_A_CHANGE, line.command)}
    with_a_service = set()
    found = []
    for line in lines:
        job = _job_of(line)
        if _starts_a_service(line):
            with_a_service.add(job)
        if job in with_a_service:
            line = line._replace(obstacle_to_tests=NEEDS_SERVICE)
        found.append(line._replace(fails_on_rewrite=line.fails_on_rewrite or job in comparing))
    return found
