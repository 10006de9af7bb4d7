"""Proves one project's changes."""

import time
from collections.abc import Callable, Mapping, Sequence

from checks.ecosystems import file_kinds
from checks.model import TEST, CommandLine, Outcome, Project, Step
from checks.paths import is_within, relative
from checks.projects.discovery import Projects
from checks.proof import sides
from checks.proof.changed_tests import ChangedTest, group_by_path
from checks.proof.changes import is_for_tests, old_texts, sort_changes
from checks.proof.languages import REPORTING
from checks.proof.model import (
    Changed,
    FileProof,
    Obstacle,
    OldResult,
    OldTest,
    Proof,
    Stage,
    Test,
    TestProof,
    TestResult,
    Unmeasured,
)
from checks.proof.reach import other_copy
from verifier.prove.copy import Copy
from verifier.prove.go import GoRunner
from verifier.prove.green import Green
from verifier.prove.node import NodeRunner
from verifier.prove.old_tests import OldTests
from verifier.prove.python import PythonRunner
from verifier.prove.red import run_without_change
from verifier.prove.reported import ReportRunner
from verifier.prove.runner import Runner

RUNNERS: dict[str, type[Runner]] = {
    "python": PythonRunner,
    "go": GoRunner,
    "nodejs": NodeRunner,
    **dict.fromkeys(REPORTING, ReportRunner),
}


class Prover:
    """`folder` is one to work in. `keep_waiting` is asked a few times a second, and a no ends all further runs."""

    def __init__(
        self,
        project: Project,
        projects: Projects,
        changed: Changed,
        folder: str,
        keep_waiting: Callable[[Stage], bool],
    ) -> None:
        self.project = project
        self.changed = changed
        self.changes = sort_changes(changed, project, projects)
        self.is_out_of_time = False
        self._keep_waiting = keep_waiting
        self._tested = [edit.path for edit in self.changes.code if is_for_tests(edit, project.root)]
        self.green: Green | None = None
        self._obstacle = Unmeasured(Obstacle.NO_TEST_STEP)  # why its tests cannot be run one by one
        step = _find_test_step(project)
        if not step and self.changes.old_tests:
            step = _find_old_test_step(project, Copy(projects, folder), old_texts(self.changes.test_side))
        if step and not step.is_runnable:
            self._obstacle = Unmeasured(Obstacle.NOT_RUNNABLE, step.command)
        elif step:
            self._obstacle = Unmeasured(Obstacle.UNSUPPORTED, step.command)
            if project.type in RUNNERS:
                runner = RUNNERS[project.type](step, projects, self.changes, folder)
                self.green = Green(runner, changed.edits, self._may_continue)

    def run_suite(self) -> CommandLine | None:
        """Measure all the tests, for a caller that needs them run anyway. Return the run if it is the step's pass.

        A failure is not returned, since measuring slows a test and so may be what failed it.
        """
        if not self.green or not self._tested:
            return None
        runner = self.green.runner
        started = time.time()
        trial = self.green.run_suite()
        if trial.status != 0 or not runner.stands_for_step(trial.out):
            return None
        return CommandLine(runner.step.command, runner.step.folder, runner.output(trial.out), 0, started, time.time())

    def prove(self) -> Proof:
        lost_sources = filter(file_kinds.is_source, self.changes.lost)
        lost = tuple(FileProof(path, unmeasured=Unmeasured(Obstacle.NO_OLD_CODE, path)) for path in lost_sources)
        if self.green and self._tested:
            files = self.green.files()
            tests = self._prove_tests(self.green)
            breakdown = None if self.is_out_of_time else self.green.find_breakdown()
        else:
            why = Unmeasured(Obstacle.NOT_FOR_TESTS) if self.green else self._obstacle
            files = tuple(FileProof(edit.path, unmeasured=why) for edit in self.changes.code)
            tests = self._unknown_tests(why)
            breakdown = None
        return Proof(files + lost, tests, tuple(self._prove_old_tests()), breakdown)

    def _may_continue(self, stage: Stage) -> bool:
        self.is_out_of_time = self.is_out_of_time or not self._keep_waiting(stage)
        return not self.is_out_of_time

    def _unknown_tests(self, why: Unmeasured) -> tuple[TestProof, ...]:
        return tuple(TestProof(changed.test, changed.is_new, Outcome.UNKNOWN, why) for changed in self.changes.tests)

    def _prove_tests(self, green: Green) -> tuple[TestProof, ...]:
        if not green.runner.names_tests:
            return self._unknown_tests(self._obstacle)
        if not green.results:
            return self._unknown_tests(green.obstacle)
        by_path = group_by_path(green.results.values())
        runs = {changed: changed.among(by_path) for changed in self.changes.tests}
        passing = {result.test.whole for results in runs.values() if not _has_failure(results) for result in results}
        try:
            outcomes = run_without_change(
                green.runner, sorted(passing), lambda: self._may_continue(Stage.WITHOUT_CHANGE)
            )
        except OSError as error:
            return self._unknown_tests(Unmeasured(Obstacle.NO_COPY, str(error)))
        proofs = []
        for changed, results in runs.items():
            found = self._without_change(results, outcomes)
            if isinstance(found, Unmeasured):
                proofs.append(TestProof(_as_reported(changed, results), changed.is_new, Outcome.UNKNOWN, found))
            else:
                proofs.append(TestProof(_as_reported(changed, results), changed.is_new, found))
        return tuple(proofs)

    def _without_change(
        self, results: Sequence[TestResult], outcomes: Mapping[Test, Outcome | Unmeasured]
    ) -> Outcome | Unmeasured:
        """Say how a test does without the change. `results` are those of its rows with it."""
        if _has_failure(results):
            return Unmeasured(Obstacle.FAILS_WITH_CHANGE)
        missing = Unmeasured(Obstacle.OUT_OF_TIME if self.is_out_of_time else Obstacle.NOT_RUN)
        found = [outcomes.get(result.test.whole, missing) for result in results] or [missing]
        if Outcome.FAILED in found:
            return Outcome.FAILED
        obstacle = next((outcome for outcome in found if isinstance(outcome, Unmeasured)), None)
        return obstacle or self._find_change_left_in(self.changes.lost) or Outcome.PASSED

    def _find_change_left_in(self, lost: Sequence[str]) -> Unmeasured | None:
        """Say why a copy with the old texts may still hold the change."""
        measured = self.green.measured if self.green else {}
        if copy := other_copy(measured[path] for path in self._tested if path in measured):
            return Unmeasured(Obstacle.OTHER_COPY, copy)
        return Unmeasured(Obstacle.NO_OLD_CODE, lost[0]) if lost else None

    def _prove_old_tests(self) -> list[OldTest]:
        lost = [path for path in self.changed.lost if self._is_test_material(path)]
        rows = [OldTest(Test(path, (), ""), OldResult.UNKNOWN, Unmeasured(Obstacle.NO_OLD_CODE, path)) for path in lost]
        found = self._run_old_tests() if self.changes.test_side else []
        if isinstance(found, Unmeasured):
            return rows + [OldTest(test, OldResult.UNKNOWN, found) for test in self._name_old_tests()]
        doubt = self._doubt_old_code()
        for row in found:
            is_doubtful = doubt and row.result is OldResult.SILENCED
            rows.append(OldTest(row.test, OldResult.UNKNOWN, doubt) if is_doubtful else row)
        return rows

    def _run_old_tests(self) -> list[OldTest] | Unmeasured:
        if not self.green or not self.green.runner.names_tests:
            return self._obstacle
        if self.is_out_of_time:
            return Unmeasured(Obstacle.OUT_OF_TIME)
        old_tests = OldTests(self.green.runner, self.changed.edits, lambda: self._may_continue(Stage.OLD_TESTS))
        try:
            return self.green.start_tool() or old_tests.run()
        except OSError as error:
            return Unmeasured(Obstacle.NO_COPY, str(error))

    def _name_old_tests(self) -> list[Test]:
        """List the changed and deleted tests, or else the files that may have changed what the tests do."""
        files = [Test(edit.path, (), "") for edit in self.changes.test_side if not file_kinds.is_test(edit.path)]
        return [old.test for old in self.changes.old_tests] or files

    def _doubt_old_code(self) -> Unmeasured | None:
        """Say why a test may have failed "on the old code" because of the change."""
        for edit in self.changed.edits:
            # Another package of the workspace may be used as it was built.
            is_sibling = file_kinds.type_of(edit.path) == "nodejs" == self.project.type
            is_sibling = (
                is_sibling and not is_within(edit.path, self.project.root) and not file_kinds.is_test(edit.path)
            )
            if is_sibling or sides.changes_installation(edit):
                return Unmeasured(Obstacle.INSTALLED, edit.path)
        return self._find_change_left_in([path for path in self.changed.lost if not file_kinds.is_inert(path)])

    def _is_test_material(self, path: str) -> bool:
        return is_within(path, self.project.root) and sides.is_test_material(relative(path, self.project.root))


def _find_test_step(project: Project | None) -> Step | None:
    return next((step for step in project.steps if step.kind == TEST), None) if project else None


def _find_old_test_step(project: Project, copy: Copy, texts: Mapping[str, str | None]) -> Step | None:
    """Find the step of a project that has lost its last test."""
    with copy.holding(texts):
        step = _find_test_step(copy.read_projects().nearest(copy.to_copy(project.root), project.type))
    return step and step._replace(project=project.root, folder=copy.to_worktree(step.folder))


def _has_failure(results: Sequence[TestResult]) -> bool:
    return any(result.outcome is Outcome.FAILED for result in results)


def _as_reported(changed: ChangedTest, results: Sequence[TestResult]) -> Test:
    """Name a test as it is written, which stands for every row of a table, in the groups that its tool reported."""
    if not results:
        return changed.test
    first = results[0]
    reported = first.test if first.test.path == changed.test.path else first.as_written
    return changed.test._replace(groups=reported.groups)
