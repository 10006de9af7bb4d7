"""Runs the tests with the change: the near ones first, and more only while something is unreached."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from checks.model import Edit, Outcome
from checks.projects.near_tests import NearTests
from checks.projects.step_tests import is_in_reach
from checks.proof import reach
from checks.proof.changes import is_for_tests
from checks.proof.invocation import Pick
from checks.proof.model import FileProof, Obstacle, Stage, Test, TestResult, Unmeasured
from checks.proof.reach import Measurement
from verifier.git.line_diffs import changed_lines
from verifier.prove import scratch
from verifier.prove.runner import Runner

MAX_PICKED_FILES = 300  # beyond this, the whole suite is safer than a long command line
MAX_RERUNS = 3  # without the tests that failed; a crash hides the next failure
# More tests would change none of these.
FINAL = (Obstacle.NOT_FOR_TESTS, Obstacle.UNREADABLE, Obstacle.UNSUPPORTED)


class Trial(NamedTuple):
    out: str
    status: int | None
    results: Sequence[TestResult]


class Green:
    def __init__(self, runner: Runner, edits: Sequence[Edit], may_continue: Callable[[Stage], bool]) -> None:
        self.runner = runner
        self.edits = edits
        self.may_continue = may_continue
        self.measured: dict[str, Measurement] = {}
        self.results: dict[Test, TestResult] = {}  # of the tests that passed or failed
        self.picks: list[Pick] = []  # the tests that it needed
        self._lines = changed_lines(runner.changes.code, runner.new_folder())
        self.obstacle = Unmeasured(Obstacle.NO_TEST_PASSED)  # why nothing has been measured yet
        self._cut_short: Unmeasured | None = None  # why some tests gave no result
        self.unloaded: set[str] = set()  # test files that could not be imported or compiled
        self._has_failed = False  # some run ended with an error
        self._has_measured = False
        self._suite: Trial | None = None

    def run_suite(self) -> Trial:
        """All the tests at once, which then serves in place of any widening."""
        self._suite = self._try(Pick(), Stage.ALL)
        return self._suite

    def start_tool(self) -> Unmeasured | None:
        """Start the test tool on no test, for a runner that has yet to learn how. Return why that failed, if it did."""
        if not self.runner.needs_a_first_run():
            return None
        trial = self._try(Pick(files=(os.devnull,)), Stage.OLD_TESTS)
        if trial.status != 0 and self.runner.needs_a_first_run():
            return Unmeasured(Obstacle.BROKE_OFF, self.runner.last_line(trial.out))
        return None

    def find_breakdown(self) -> Unmeasured | None:
        """Say why the tests cannot run with the change: none passed, or a changed one did not load."""
        if self._has_failed and not self._has_measured:
            return self.obstacle
        for changed in self.runner.changes.tests:
            if changed.test.path in self.unloaded or posixpath.dirname(changed.test.path) in self.unloaded:
                return Unmeasured(Obstacle.DOES_NOT_LOAD, changed.test.path)
        return None

    def files(self) -> tuple[FileProof, ...]:
        for stage, pick in self._widening():
            self.picks.append(pick)
            if not self._measure(pick, stage):
                self._cut_short = Unmeasured(Obstacle.OUT_OF_TIME)
                break
            if not self._unreached():
                break
        if self._cut_short:  # those tests might have reached the rest
            self.obstacle = self._cut_short
            self.measured |= {edit.path: self._cut_short for edit in self._unreached()}
        return tuple(map(self._file, self.runner.changes.code))

    def _widening(self) -> Iterator[tuple[Stage, Pick]]:
        if self.runner.names_tests and not self._suite:
            yield from self._pick_near_tests()
        yield Stage.ALL, Pick()

    def _pick_near_tests(self) -> Iterator[tuple[Stage, Pick]]:
        """Pick the near tests and then the related ones, unless that would be all or too many."""
        step = self.runner.step
        finder = NearTests(self.runner.projects, step)
        known = self.runner.projects.test_files(step.project, step.type)
        left = {path for path in known if is_in_reach(path, step)}
        files = {changed.test.path for changed in self.runner.changes.tests}
        for stage in (Stage.NEAR, Stage.RELATED):
            for edit in self._unreached():
                if not left <= files:
                    files.update(_near(finder, edit) if stage is Stage.NEAR else finder.related(edit.path))
            new = files & left
            if new == left or len(new) > MAX_PICKED_FILES:
                return
            if new:
                yield stage, Pick(files=tuple(sorted(new)))
                left -= new

    def _measure(self, pick: Pick, stage: Stage) -> bool:
        """False where time ran out. A run with failures is repeated without them, since their lines do not count."""
        trial = self._suite or self._try(pick, stage)
        for _ in range(MAX_RERUNS):
            failed = [result.test for result in trial.results if result.outcome is Outcome.FAILED]
            if trial.status is None or set(failed) <= set(pick.without):
                break
            pick = pick._replace(without=(*pick.without, *failed))
            trial = self._try(pick, stage)
        if trial.status is not None:
            self._take(trial)
        return trial.status is not None

    def _take(self, trial: Trial) -> None:
        runner = self.runner
        has_passed = any(result.outcome is Outcome.PASSED for result in trial.results)
        if has_passed or (trial.status == 0 and not runner.names_tests):
            self._has_measured = True
            for path, measured in runner.measurements(trial.out).items():
                self.measured[path] = reach.merged(self.measured.get(path, measured), measured)
        elif runner.read_journal(trial.out).has_started or not runner.names_tests:
            self.obstacle = Unmeasured(Obstacle.NO_TEST_PASSED, runner.last_line(trial.out))
        elif trial.status == 0:
            self.obstacle = Unmeasured(Obstacle.UNSUPPORTED, runner.step.command)
        else:
            self._cut_short = Unmeasured(Obstacle.BROKE_OFF, runner.last_line(trial.out))

    def _try(self, pick: Pick, stage: Stage) -> Trial:
        out = self.runner.new_folder()
        status = scratch.execute(self.runner.plan_measuring(pick, out), out, lambda: self.may_continue(stage))
        journal = self.runner.read_journal(out)
        if status and not journal.has_started and self.runner.finds_another_way(out):
            return self._try(pick, stage)
        self.unloaded.update(journal.unloaded)
        self._has_failed = self._has_failed or bool(status)
        results = list(journal.results)
        if status is not None:  # so these crashed
            results += [TestResult(test, Outcome.FAILED) for test in journal.running]
        self.results |= {result.test: result for result in results if result.outcome is not Outcome.UNKNOWN}
        return Trial(out, status, results)

    def _file(self, edit: Edit) -> FileProof:
        measured = self.measured.get(edit.path, self.obstacle)
        proof = reach.file_proof(edit, self._lines[edit.path], measured, self.edits)
        if is_for_tests(edit, self.runner.step.project):
            return proof
        if proof.reached:
            return proof._replace(unentered=())
        return FileProof(edit.path, unmeasured=Unmeasured(Obstacle.NOT_FOR_TESTS))

    def _unreached(self) -> list[Edit]:
        return [edit for edit in self.runner.changes.code if _may_reach_more(self._file(edit))]


def _near(finder: NearTests, edit: Edit) -> Iterable[str]:
    """Where a package's tests run as one, it does not matter which definitions changed."""
    return finder.near(edit.path, [] if finder.ecosystem.folder_is_package else [edit])


def _may_reach_more(file: FileProof) -> bool:
    if file.unmeasured:
        return file.unmeasured.obstacle not in FINAL
    return bool(file.unreached or file.unentered)
