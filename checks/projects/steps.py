"""Which steps a project has, and the own command of each."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from checks.commands.recognise import TOOLS
from checks.commands.scan import Found, Scan
from checks.ecosystems.base import Candidate, Description, Ecosystem, find_in
from checks.ecosystems.tool import Check
from checks.model import BUILD, LINT, STEPS, TEST, TYPECHECK, Effect, Step
from checks.paths import folders_up, is_within
from checks.projects import ci, conventions
from checks.projects.ci import Line
from checks.tasks import Listed, tasks_in
from checks.tasks.names import is_unsafe, step_of_task
from checks.tree import Tree

GENERAL_TASKS = ("check", "checks", "verify", "validate", "unit", "vet", "style", "analyse", "analyze")
PLAIN_NAMES = ("test", "tests", "lint", "build", "typecheck", "type-check")
TYPE_COMPILERS = (("tsc",), ("vue-tsc",))  # a build that runs only one of these checks the types already
IDLE = ("echo", "printf", "exit", "true", "false", ":", "cd", "set")  # all that a placeholder runs
# The one type of project whose scripts these files hold.
TYPE_OF_FILE = {
    "package.json": "nodejs",
    "deno.json": "nodejs",
    "composer.json": "php",
    "pyproject.toml": "python",
}


class Rank(NamedTuple):
    """What speaks for a command, the weightiest first."""

    is_local: bool  # it is the project's own, and not its workspace's
    is_for_this_step: bool  # and not a general task, such as `check`
    is_in_notes: bool
    is_task: bool = False
    has_plain_name: bool = False  # `test`, and not `test:ci`
    is_in_ci: bool = False


class Option(NamedTuple):
    """A command that would do for a step."""

    command: str
    folder: str
    source: str
    rank: Rank


class StepFinder:
    def __init__(
        self,
        root: str,
        ecosystem: Ecosystem,
        description: Description,
        tree: Tree,
        *,
        has_tests: Callable[[], bool],
        scan: Callable[[str, str], Scan | None],
    ) -> None:
        """`scan` takes a line and its folder. A workspace's members share it, as they share the root's tasks."""
        self.root, self.ecosystem, self.description = root, ecosystem, description
        self.tree, self.has_tests, self.scan = tree, has_tests, scan
        self.tasks = [(folder, task) for folder in folders_up(root, tree.root) for task in self._tasks(folder)]

    def steps(self) -> tuple[Step, ...]:
        found: dict[str, Step] = {}
        for name in STEPS:
            options = self._from_nearest_tasks(name)
            is_in_the_build = name == TYPECHECK and BUILD in found and found[BUILD].tools in TYPE_COMPILERS
            if not is_in_the_build and self._may_prefer_a_candidate(name, options):
                options += self._from_candidates(name)
            if options:
                best = max(options, key=lambda option: option.rank)
                found[name] = self.step(name, best.command, best.folder, best.source)
        return tuple(found.values())

    def step(self, name: str, command: str, folder: str, source: str) -> Step:
        scanned = self.scan(command, folder)
        checks = [found.check for found in self._own(scanned, name)] if scanned else []
        bundles = name == BUILD and not self.ecosystem.compiled and not _only_compiles(checks, scanned)
        checks = [check for check in checks if check.type and check.bundles == bundles]
        checks = [check for check in checks if not check.minor] or checks
        return Step(
            name=name,
            project=self.root,
            type=self.ecosystem.type,
            command=command,
            folder=folder,
            source=source,
            kind=name,
            tools=tuple(dict.fromkeys(check.tool for check in checks)),
            selections=tuple(check.selection for check in checks),
            bundles=bundles,
        )

    def chosen(self, name: str, command: str, folder: str, source: str) -> Step:
        """A step that the policy names. One that is none of the usual four is whatever its command runs."""
        step = self.step(name, command, folder, source)._replace(is_chosen=True, bundles=False)
        scanned = self.scan(command, folder)
        if name in STEPS or not scanned or scanned.unknown:
            return step
        checks = [check for check in scanned.checks if check.type]
        return step._replace(tools=tuple(c.tool for c in checks), selections=tuple(c.selection for c in checks))

    def _tasks(self, folder: str) -> list[Listed]:
        type = self.ecosystem.type
        tasks = tasks_in(folder, self.tree)
        return [task for task in tasks if TYPE_OF_FILE.get(posixpath.basename(task.source), type) == type]

    def _own(self, scanned: Scan, name: str) -> list[Found]:
        """The checks that are this step, for this project."""
        found = [each for each in scanned.found if each.check.selection.touches(self.root)]
        found = [each for each in found if not each.check.end_to_end and each.check.type in (self.ecosystem.type, "")]
        found = [each for each in found if not self._is_kept_from(each.check)]
        is_step = [each for each in found if each.check.step == name]
        return is_step or [each for each in found if name == TYPECHECK and name in each.check.proves]

    def _is_kept_from(self, check: Check) -> bool:
        """A type checker that runs above this project may have settings there that leave all of it out."""
        leaves_out = self.ecosystem.leaves_out
        is_from_above = check.selection.paths == (check.folder,) and not is_within(check.folder, self.root)
        if not leaves_out or check.step != TYPECHECK or not is_from_above:
            return False
        files = (path for path in self.tree.files(self.root) if path.endswith(self.ecosystem.suffixes))
        return all(leaves_out(check.tool, path, check.folder, self.tree) for path in files)

    def _step_of(self, task: Listed) -> str | None:
        """In C and its kin, `make check` runs the tests."""
        return TEST if task.command == "make check" and self.ecosystem.type == "cpp" else step_of_task(task.name)

    def _from_nearest_tasks(self, name: str) -> list[Option]:
        """A task of the project's own outranks any above it, which may be long to follow."""
        own = [(folder, task) for folder, task in self.tasks if folder == self.root]
        return list(self._from_tasks(name, own)) or list(self._from_tasks(name, self.tasks[len(own) :]))

    def _from_tasks(self, name: str, tasks: list[tuple[str, Listed]]) -> Iterator[Option]:
        for folder, task in tasks:
            is_named = self._step_of(task) == name
            if not (is_named or (task.name in GENERAL_TASKS and name != BUILD)) or is_unsafe(task.name):
                continue
            scanned = self.scan(task.command, folder)
            if scanned and _is_safe(scanned) and self._suits(scanned, name, folder, is_named):
                rank = Rank(
                    is_local=folder == self.root,
                    is_for_this_step=is_named,
                    is_in_notes=conventions.is_in_notes(task.command, folder, self.tree),
                    is_task=True,
                    has_plain_name=task.name in PLAIN_NAMES,
                    is_in_ci=conventions.is_in_ci(task.command, self.tree),
                )
                yield Option(task.command, folder, task.source, rank)

    def _suits(self, scanned: Scan, name: str, folder: str, is_named: bool) -> bool:
        own = [found.check for found in self._own(scanned, name)]
        if name == TYPECHECK:  # a bundler pays for a typecheck, but does not ask for one
            own = [check for check in own if not check.bundles]
        known = [check for check in own if check.type]
        if folder != self.root:
            return self._reaches_down(known, name, folder)
        if name == BUILD and self.ecosystem.type not in ("nodejs", "cpp", "unknown"):
            return bool(known) and self.ecosystem.compiled
        if known or not is_named:
            return bool(known)
        if any(check.step == name and check.type not in ("", "unknown") for check in scanned.checks):
            return False  # it is for a project of another type
        return bool(own) or (name == TEST and _tests_in_its_own_way(scanned))

    def _reaches_down(self, checks: list[Check], name: str, folder: str) -> bool:
        """A workspace's root may check its members itself, as `eslint .` does, or a Makefile above know the tests."""
        if not find_in(folder, self.ecosystem.manifests, self.tree):
            return name == TEST and any(check.folder == self.root for check in checks) and not self.has_tests()
        is_from_the_root = not self.ecosystem.compiled and any(check.folder == folder for check in checks)
        return is_from_the_root and (name != TEST or self.has_tests())

    def _may_prefer_a_candidate(self, name: str, tasks: list[Option]) -> bool:
        """Over a task of the project's own, only where the notes name it. This spares the search for its use."""
        if self.description.pick_members or not any(task.rank.is_local for task in tasks):
            return True
        commands = (each.command for each in self.description.candidates if each.step == name)
        return any(conventions.is_in_notes(command, self.root, self.tree) for command in commands)

    def _from_candidates(self, name: str) -> list[Option]:
        candidates = (self._in_use(each) for each in self.description.candidates if each.step == name)
        if not (candidate := next(filter(None, candidates), None)):
            return []
        if name == LINT and not is_within(candidate.source, self.root) and self._is_left_out_of(name):
            return []
        own_line = Line(candidate.command, candidate.folder, candidate.source)
        if name == TYPECHECK and candidate.folder and not self._runs_of(candidate, own_line):
            return []  # it runs above this project, and is kept from it
        command = self._with_members_of_ci(candidate)
        is_in_notes = name in (TEST, BUILD) and conventions.is_in_notes(command, self.root, self.tree)
        has_root_task = not self.ecosystem.compiled and any(
            folder != self.root and step_of_task(task.name) == name for folder, task in self.tasks
        )
        rank = Rank(is_local=not has_root_task, is_for_this_step=is_in_notes, is_in_notes=is_in_notes)
        return [Option(command, candidate.folder or self.root, candidate.source, rank)]

    def _is_left_out_of(self, name: str) -> bool:
        """The workspace's task runs this step in other members, and not in this one."""
        above = (self.scan(task.command, folder) for folder, task in self.tasks if task.name == name)
        checks = [check for scanned in above if scanned for check in scanned.checks if check.step == name]
        is_own_type = any(check.type == self.ecosystem.type for check in checks)
        return is_own_type and not any(check.selection.touches(self.root) for check in checks)

    def _with_members_of_ci(self, candidate: Candidate) -> str:
        """At a workspace's root, the command picks the members that CI's does."""
        if pick_members := self.description.pick_members:
            for line in ci.lines_that_mention(candidate.tool.split()[-1], self.tree):
                for found in self._runs_of(candidate, line):
                    if found.check.folder == self.root and (
                        picked := pick_members(candidate.command, found.command.argv)
                    ):
                        return picked
        return candidate.command

    def _in_use(self, candidate: Candidate) -> Candidate | None:
        """With the file that shows it, and with the arguments of a task that also fixes."""
        if candidate.step == TEST and not candidate.source:
            manifest = find_in(self.root, self.ecosystem.manifests, self.tree)
            return candidate._replace(source=manifest or self.root) if self.has_tests() else None
        if candidate.source and self.tree.exists(candidate.source):
            return candidate
        if candidate.step == BUILD:
            return None
        for line in self._lines_that_mention(candidate.tool.split()[-1]):
            for found in self._runs_of(candidate, line):
                if found.check.trusts_status and not self._is_for_a_nested_project(found.check):
                    return candidate._replace(command=self._as_used(found, candidate), source=line.source)
        return None

    def _runs_of(self, candidate: Candidate, line: Line) -> list[Found]:
        scanned = self.scan(line.command, line.folder)
        if not scanned or (candidate.step == TYPECHECK and any(check.bundles for check in scanned.checks)):
            return []  # `tsc -b && vite build` pays for a typecheck, but does not ask for one
        return [each for each in self._own(scanned, candidate.step) if each.check.tool == candidate.tool]

    def _is_for_a_nested_project(self, check: Check) -> bool:
        below = folders_up(check.folder, self.root)[:-1]
        return any(find_in(folder, self.ecosystem.manifests, self.tree) for folder in below)

    def _lines_that_mention(self, program: str) -> Iterator[Line]:
        for folder, task in self.tasks:
            if program in self.tree.text(task.source):
                yield Line(task.command, folder, task.source)
        yield from conventions.lines_that_mention(program, self.root, self.tree)

    def _as_used(self, found: Found, candidate: Candidate) -> str:
        fixing = next(tool.fix for _, tool in TOOLS if tool.name == found.check.tool).split()
        words = [word for word in found.command.argv if word not in fixing]
        is_plain = all(re.fullmatch(r"[\w@%+=:,./*{}-]+", word) for word in words) and words[1:]
        if found.check.fixes and is_plain and found.check.folder == self.root and self.description.launcher:
            return self.description.launcher + shlex.join([posixpath.basename(words[0]), *words[1:]])
        return candidate.command


def _is_safe(scanned: Scan) -> bool:
    """An own command never watches, serves, deploys, runs end-to-end suites or rewrites files."""
    if scanned.endless or scanned.deploys or any(writer.effect is Effect.FORMAT for writer in scanned.writers):
        return False
    if any(check.fixes or check.end_to_end for check in scanned.checks):
        return False
    tasks = [command.task.name for command in scanned.script.every_command() if command.task]
    return not any(is_unsafe(task) for task in tasks if not task.startswith(("pre", "post")))


def _tests_in_its_own_way(scanned: Scan) -> bool:
    """It compares some output, say, and is no other name for a linter or a build."""
    if scanned.checks and all(check.step != TEST and check.type for check in scanned.checks):
        return False
    return any(command.argv[0] not in IDLE for command, _ in scanned.programs)


def _only_compiles(checks: list[Check], scanned: Scan | None) -> bool:
    return bool(checks and scanned and not scanned.unknown) and not any(c.bundles or not c.type for c in checks)
