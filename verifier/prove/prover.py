"""Proves one project's changes."""

import time
from collections.abc import Callable, Mapping, Sequence

from checks.ecosystems.file_kinds import is_source
from checks.model import TEST, CommandLine, Outcome, Project
from checks.paths import is_within
from checks.projects.discovery import Projects
from checks.proof.changes import ChangedTest, is_for_tests, is_product, sort_changes
from checks.proof.model import Changed, FileProof, Obstacle, Proof, Stage, Test, TestProof, TestResult, Unmeasured
from checks.proof.reach import other_copy
from verifier.prove.green import Green
from verifier.prove.red import Red
from verifier.prove.runners import RUNNERS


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
        edits = [edit for edit in changed.edits if _is_of(project, edit.path, projects)]
        self.changed, self.changes = changed, sort_changes(edits, project)
        self._lost = [path for path in changed.lost if _is_of(project, path, projects) and is_product(path, project)]
        self.step = next((step for step in project.steps if step.name == TEST), None)
        self._keep_waiting, self.is_out_of_time = keep_waiting, False
        self.green: Green | None = None
        if not self.step:
            self._obstacle = Unmeasured(Obstacle.NO_TEST_STEP)
        elif project.type not in RUNNERS:
            self._obstacle = Unmeasured(Obstacle.UNSUPPORTED, self.step.command)
        elif not any(is_for_tests(edit, project.root) for edit in self.changes.code):
            self._obstacle = Unmeasured(Obstacle.NOT_FOR_TESTS)
        else:
            self.green = Green(RUNNERS[project.type](self.step, projects, self.changes, folder), edits, self._go_on)

    def run_suite(self) -> CommandLine | None:
        """Measures all the tests, for a caller that needs them run anyway. Returns the run if it is the step's pass.

        A failure is not returned, since measuring slows a test and so may be what failed it.
        """
        if not self.green:
            return None
        runner, started = self.green.runner, time.time()
        trial = self.green.run_suite()
        if trial.status != 0 or not runner.stands_for_step(trial.out):
            return None
        return CommandLine(runner.step.command, runner.step.folder, runner.output(trial.out), 0, started, time.time())

    def prove(self) -> Proof:
        sources = filter(is_source, self._lost)
        lost = tuple(FileProof(path, unmeasured=Unmeasured(Obstacle.NO_OLD_CODE, path)) for path in sources)
        if not self.green:
            files = tuple(FileProof(edit.path, unmeasured=self._obstacle) for edit in self.changes.code)
            return Proof(files + lost, tuple(_unknown(test, (), self._obstacle) for test in self.changes.tests))
        files = self.green.files()
        return Proof(files + lost, self._tests(self.green))

    def _go_on(self, stage: Stage) -> bool:
        self.is_out_of_time = self.is_out_of_time or not self._keep_waiting(stage)
        return not self.is_out_of_time

    def _tests(self, green: Green) -> tuple[TestProof, ...]:
        if not green.runner.names_tests:
            why = Unmeasured(Obstacle.UNSUPPORTED, green.runner.step.command)
            return tuple(_unknown(test, (), why) for test in self.changes.tests)
        if not green.results:
            return tuple(_unknown(test, (), green.obstacle) for test in self.changes.tests)
        by_path: dict[str, list[TestResult]] = {}
        for result in green.results.values():
            by_path.setdefault(result.as_written.path, []).append(result)
        runs = {test: test.among(by_path) for test in self.changes.tests}
        passes = {result for results in runs.values() if not _has_failure(results) for result in results}
        red = Red(green.runner, sorted(passes), green.start_s, lambda: self._go_on(Stage.WITHOUT_CHANGE))
        tested = {edit.path for edit in self.changes.code if is_for_tests(edit, green.runner.step.project)}
        copy = other_copy(measured for path, measured in green.measured.items() if path in tested)
        outcomes = red.outcomes()
        missing = Unmeasured(Obstacle.OUT_OF_TIME) if self.is_out_of_time else red.obstacle
        return tuple(self._test(test, results, outcomes, copy=copy, missing=missing) for test, results in runs.items())

    def _test(
        self,
        test: ChangedTest,
        results: Sequence[TestResult],
        outcomes: Mapping[Test, Outcome],
        *,
        copy: str,
        missing: Unmeasured,
    ) -> TestProof:
        found = {outcomes.get(result.test.whole, Outcome.UNKNOWN) for result in results}
        if _has_failure(results):
            return _unknown(test, results, Unmeasured(Obstacle.FAILS_WITH_CHANGE))
        if Outcome.FAILED in found:
            return TestProof(_named(test, results), test.is_new, Outcome.FAILED)
        if found != {Outcome.PASSED}:
            return _unknown(test, results, missing)
        if copy:  # which still holds the change
            return _unknown(test, results, Unmeasured(Obstacle.OTHER_COPY, copy))
        if self._lost:  # likewise
            return _unknown(test, results, Unmeasured(Obstacle.NO_OLD_CODE, self._lost[0]))
        return TestProof(_named(test, results), test.is_new, Outcome.PASSED)


def _is_of(project: Project, path: str, projects: Projects) -> bool:
    """Data has no project of its own, and goes with each that is around it."""
    owner = projects.of(path)
    return (owner.root, owner.type) == (project.root, project.type) if owner else is_within(path, project.root)


def _has_failure(results: Sequence[TestResult]) -> bool:
    return any(result.outcome is Outcome.FAILED for result in results)


def _unknown(test: ChangedTest, results: Sequence[TestResult], why: Unmeasured) -> TestProof:
    return TestProof(_named(test, results), test.is_new, Outcome.UNKNOWN, why)


def _named(test: ChangedTest, results: Sequence[TestResult]) -> Test:
    """By its name as written, which stands for every row of a table, and the groups that its tool reported."""
    if not results:
        return Test(test.path, (), test.case.name)
    first = results[0]
    return Test(test.path, (first.test if first.test.path == test.path else first.as_written).groups, test.case.name)
