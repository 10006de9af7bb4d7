"""A project's steps, in order of precedence: what its CI enforces, or else convention, and then what its hooks add."""

import itertools
import posixpath
import re
from collections.abc import Callable

from checks.ci import filters
from checks.ci.model import IS_ELSEWHERE, RUNS_ON, Line, Origin
from checks.ecosystems import BY_TYPE
from checks.ecosystems.base import find_in
from checks.file_table import ASSET, LEFTOVER, PROSE, SUFFIXES
from checks.model import BUILD, END_TO_END, STEPS, TEST, TYPECHECK, Gate, LeftToCi, Step
from checks.paths import folders_up, is_within, relative
from checks.projects.conventional import conventional_step
from checks.projects.duties import Duty
from checks.projects.enforced import Enforced, Left
from checks.projects.further_checks import CHECK, READ_PROSE, REQUIRED
from checks.projects.inspection import Part
from checks.projects.installed import as_installed, is_installed
from checks.projects.outline import Outline
from checks.shell.prefixes import program_of
from checks.tasks import tasks_in

_INERT_SUFFIXES = "|".join(suffix[1:] for kind in (PROSE, ASSET, LEFTOVER) for suffix in SUFFIXES[kind].split())
_NOT_PROSE = rf"(?!\.github/|(?:.*/)?[A-Z]+$|.*\.(?:{_INERT_SUFFIXES})$)"
TYPE_COMPILERS = (("tsc",), ("vue-tsc",))  # a build that runs only one of these checks the types already


class StepFinder:
    def __init__(
        self, project: Outline, enforced: Enforced, is_home: Callable[[str], bool], has_type: Callable[[str], bool]
    ) -> None:
        """A command that no known tool ties to a project belongs to the one that `is_home` to its folder."""
        self.project, self.enforced, self.is_home, self.has_type = project, enforced, is_home, has_type
        self.steps: list[Step] = []
        self.left = [left for left in enforced.left if self._is_about_this_project(left)]
        from_ci = [duty for duty in enforced.duties if duty.line.origin is Origin.CI]
        self._add_known_checks(from_ci)
        self._add_conventional_steps(from_ci)
        self._add_known_checks([duty for duty in enforced.duties if duty.line.origin is not Origin.CI])
        for duty in enforced.duties:
            if not self._is_placed_by_its_tools(duty) and is_home(duty.line.folder):
                self._add_own_command(duty)

    def left_to_ci(self) -> tuple[LeftToCi, ...]:
        commands = {step.command for step in self.steps}
        own_kinds = {step.kind for step in self.steps}
        found: dict[str, LeftToCi] = {}
        for line, reason, parts in self.left:
            kinds = [part.kind for part in parts if part.kind] or [CHECK if "action" in reason else ""]
            kind = END_TO_END if END_TO_END in kinds else kinds[0]
            inputs = self._inputs(line, parts)
            is_the_same_elsewhere = reason.startswith(RUNS_ON) and (not kind or kind in own_kinds)
            if line.command not in commands and not is_the_same_elsewhere:
                found.setdefault(line.command, LeftToCi(line.command, line.source, line.number, reason, kind, inputs))
        return tuple(found.values())

    def _add_known_checks(self, duties: list[Duty]) -> None:
        for duty in sorted(duties, key=lambda duty: not is_within(duty.line.folder, self.project.root)):
            found = [item for item in self.project.own_checks(duty.found, duty.kind) if not duty.is_variant]
            is_for_a_nested_project = is_within(duty.line.folder, self.project.root) and not self._is_nearest(duty.line)
            if not found or is_for_a_nested_project or self._is_beyond_the_tests(duty):
                continue
            step = self.project.step(duty.kind, self._as_members_task(duty), found)._replace(inputs=duty.line.inputs)
            of_kind = [other for other in self.steps if other.kind == step.kind]
            has_its_tools = set(step.tools) <= {tool for other in of_kind for tool in other.tools}
            is_an_aside = step.kind == BUILD and duty.line.is_piece and not self.project.ecosystem.compiled
            if of_kind and has_its_tools and duty.line.origin is not Origin.CI:
                continue
            if step.bundles or is_an_aside or (of_kind and (has_its_tools or step.kind == TEST)):
                step = step._replace(gate=Gate.PUSH)
            if self._can_run(duty, step):
                self._add(step, _label(duty))

    def _is_beyond_the_tests(self, duty: Duty) -> bool:
        """A run from above has no tests for a project that has none, such as a sample."""
        is_from_above = not any(is_within(found.check.folder, self.project.root) for found in duty.found)
        return duty.kind == TEST and is_from_above and not (self.project.ecosystem.compiled or self.project.has_tests())

    def _is_nearest(self, line: Line) -> bool:
        between = folders_up(line.folder, self.project.root)[:-1]
        return not any(find_in(folder, self.project.ecosystem.manifests, self.project.tree) for folder in between)

    def _as_members_task(self, duty: Duty) -> Line:
        """Of `pnpm -r test`, a member needs only its own `pnpm test`."""
        root, tree = self.project.root, self.project.tree
        commands = duty.inspection.scanned.script.every_command() if duty.inspection else []
        own = {found.command.node for found in self.project.own_checks(duty.found, duty.kind)}
        for command in commands if duty.line.folder != root else ():
            task = command.task
            if task and task.folder == root and not task.arguments and own <= {c.node for c in command.and_inner()}:
                for listed in tasks_in(root, tree):
                    if (listed.name, listed.source) == (task.name, task.source):
                        return duty.line._replace(command=as_installed(listed.command, root, tree), folder=root)
        return duty.line

    def _can_run(self, duty: Duty, step: Step) -> bool:
        """What is owed at a stop stays a step without its program, unless convention needs no such program."""
        if not duty.missing_program or (step.gate is Gate.STOP and not self._has_a_stand_in(duty, step)):
            return True
        self.left.append(Left(duty.line, f"{duty.missing_program} is not installed", duty.parts))
        return False

    def _has_a_stand_in(self, duty: Duty, step: Step) -> bool:
        """As plain `pytest` is for CI's `tox -e py`."""
        is_for_its_launcher = duty.missing_program in step.command.split() and step.kind in STEPS
        usual = conventional_step(step.kind, self.project) if is_for_its_launcher else None
        if not usual or (step.kind != TEST and usual.tools != step.tools):
            return False
        return is_installed(usual.command.partition(" ")[0], usual.folder, self.project.tree)

    def _add_conventional_steps(self, from_ci: list[Duty]) -> None:
        """Where CI checks the project, only for a kind that it runs and a laptop cannot, and always for tests."""
        for duty in from_ci:
            if duty.kind in STEPS and not duty.found and self.is_home(duty.line.folder):
                self._add_own_command(duty)
        enforced = {step.kind for step in self.steps if step.name == step.kind}
        left = {part.kind for item in self.left if item.line.origin is Origin.CI for part in item.parts} & set(STEPS)
        is_partly_unread = any(item.reason == IS_ELSEWHERE for item in self.enforced.left)
        wanted = {TEST, *left} if (enforced or left) and not is_partly_unread else set(STEPS)
        if self.project.ecosystem.compiled and TEST not in enforced:
            wanted.add(BUILD)
        for kind in STEPS:
            compiles_types = any(step.kind == BUILD and step.tools in TYPE_COMPILERS for step in self.steps)
            is_needed = kind in wanted - enforced and not (kind == TYPECHECK and compiles_types)
            if is_needed and (step := conventional_step(kind, self.project)):
                self._add(step)

    def _add_own_command(self, duty: Duty) -> None:
        """A step that is known by its command, since we read the output of none of its tools."""
        line = duty.line
        alike = [step for step in self.steps if (step.command, step.folder) == (line.command, line.folder)]
        if any(
            step.kind == duty.kind or (duty.kind == REQUIRED and not step.tools and step.gate is Gate.STOP)
            for step in alike
        ):
            return
        is_for_all_of_it = duty.kind in STEPS and not duty.found and is_within(self.project.root, line.folder)
        is_first = is_for_all_of_it and all(step.kind != duty.kind for step in self.steps)
        gate = Gate.STOP if is_first or duty.kind == REQUIRED else Gate.PUSH
        step = self.project.step(duty.kind, line, [])
        step = step._replace(
            gate=gate, bundles=False, inputs=self._inputs(line, duty.parts), is_runnable=duty.is_runnable
        )
        if self._can_run(duty, step):
            self._add(step, _label(duty), is_secondary=duty.kind in STEPS and not is_first)

    def _add(self, step: Step, label: str = "", is_secondary: bool = False) -> None:
        """The first step of a kind is named after it, and the others after their task or their tool."""
        words = re.findall(r"[a-z0-9]+", label.lower())
        if step.kind in (CHECK, REQUIRED) and words:
            names = ["-".join(words)]
        else:
            others = [word for word in words if word != step.kind]
            names = [step.kind, "-".join([step.kind, *others])]
        taken = {other.name for other in self.steps} | {kind for kind in STEPS if kind != step.kind or is_secondary}
        numbered = (f"{names[-1]}-{number}" for number in itertools.count(2))
        name = next(name for name in itertools.chain(names, numbered) if name not in taken)
        self.steps.append(step._replace(name=name))

    def _is_placed_by_its_tools(self, duty: Duty) -> bool:
        return not duty.is_variant and any(self.has_type(found.check.type) for found in duty.found)

    def _is_about_this_project(self, left: Left) -> bool:
        checks = [found.check for part in left.parts for found in part.found if self.has_type(found.check.type)]
        if not checks:
            return self.is_home(left.line.folder)
        return any(
            check.type == self.project.ecosystem.type and check.selection.touches(self.project.root) for check in checks
        )

    def _inputs(self, line: Line, parts: tuple[Part, ...]) -> str:
        """The files that the line's filters let through, and that one of its programs reads."""
        read = [filters.all_of(self._beneath(part.command.folder), _files_read_by(part)) for part in parts if part.kind]
        return filters.all_of(line.inputs, filters.any_of(*read) or self._beneath(line.folder))

    def _beneath(self, folder: str) -> str:
        root = self.project.tree.root
        return re.escape(relative(folder, root) + "/") if folder != root and is_within(folder, root) else "."


def _files_read_by(part: Part) -> str:
    """Prose is free, but for a tool that is known to read it."""
    if part.further:
        return part.further.inputs or ("" if part.kind in READ_PROSE else _NOT_PROSE)
    if part.is_unknown or part.kind in (TEST, END_TO_END):
        return _NOT_PROSE
    ecosystems = [BY_TYPE[found.check.type] for found in part.found]
    globs = [f"*{suffix}" for ecosystem in ecosystems for suffix in ecosystem.suffixes]
    globs += [glob for ecosystem in ecosystems for glob in ecosystem.configuration]
    return filters.from_globs(f"**/{glob}" for glob in dict.fromkeys(globs))


def _label(duty: Duty) -> str:
    """The name of its task or script, or else of its tool."""
    if not duty.inspection:
        return ""
    part = (duty.parts or duty.inspection.parts)[0]
    tasks = [command.task.name for command in duty.inspection.scanned.script.every_command() if command.task]
    if tasks and (part.is_unknown or duty.is_variant or duty.kind == REQUIRED):
        return tasks[0]
    if part.script:
        return posixpath.splitext(posixpath.basename(part.script))[0]
    if duty.is_variant:
        return ""
    program, *arguments = part.command.argv or ("",)
    return " ".join([program_of(program), *arguments[:1]]) if program == "cargo" else program_of(program)
