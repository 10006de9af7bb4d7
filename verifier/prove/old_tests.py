"""Runs the tests as they were, with their helpers, data and settings, against the code as it is."""

import os
import posixpath
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from checks.ecosystems import BY_TYPE, file_kinds
from checks.model import Edit, Outcome
from checks.paths import is_within, relative
from checks.proof import sides
from checks.proof.changed_tests import group_by_path
from checks.proof.changes import old_texts
from checks.proof.invocation import Pick
from checks.proof.model import Obstacle, OldResult, OldTest, Test, TestResult, Unmeasured
from checks.proof.old_results import Outcomes, judge_old_test
from checks.syntax.cases import cases_in
from verifier.prove.green import MAX_PICKED_FILES
from verifier.prove.runner import Runner

STALL_S = 60.0  # a run that reports nothing for so long is ended; no earlier run says what these tests take
WHOLE_SUITE = None


class OldTests:
    """`edits` are all those of the worktree, since the old code includes other projects that this one may use."""

    def __init__(self, runner: Runner, edits: Sequence[Edit], go_on: Callable[[], bool]) -> None:
        self.runner = runner
        self.changes = runner.changes
        self.edits = edits
        self.go_on = go_on
        self.by_package = BY_TYPE[runner.step.type].folder_is_package
        self.test_files = [edit for edit in self.changes.test_side if self._holds_tests(edit)]
        self.only_tests_changed = len(self.test_files) == len(self.changes.test_side)
        self._old_texts = old_texts(edits)

    def run(self) -> list[OldTest]:
        """Judge each changed or deleted test, and any other that does not hold or whose helpers changed."""
        old_on_new = self._run_on(old_texts(self.changes.test_side), self._pick_files())
        old_on_old = new_on_new = Outcomes()
        if failing := [*(test.path for test in old_on_new.failed), *old_on_new.unloaded]:
            old_on_old = self._run_on(self._old_texts, failing)
        tests = self._find_tests(old_on_new, old_on_old)
        if suspects := [test.path for test in tests if old_on_new.of(test) is old_on_old.of(test) is Outcome.FAILED]:
            # Another command may leave a file out, which it would run if it were named.
            is_run_anew = any(map(sides.changes_runner, self.changes.test_side))
            files = [*suspects, *(edit.path for edit in self.test_files)]
            new_on_new = self._run_on({}, WHOLE_SUITE if is_run_anew else files)
        judged = [judge_old_test(test, old_on_new, old_on_old, new_on_new) for test in tests]
        return self._choose_shown(judged, tests, old_on_new.gap)

    def _holds_tests(self, edit: Edit) -> bool:
        is_test_file = file_kinds.is_own_test(relative(edit.path, self.runner.step.project), self.runner.step.type)
        return is_test_file and bool(cases_in(edit.path, edit.before) or cases_in(edit.path, edit.after))

    def _pick_files(self) -> list[str] | None:
        """Any test may lean on a helper or a setting. Where no source changed, there is time for them all anyway."""
        if self.only_tests_changed and self.changes.undone:
            return [edit.path for edit in self.test_files if edit.before is not None or self.by_package]
        return WHOLE_SUITE

    def _run_on(self, texts: Mapping[str, str | None], paths: Sequence[str] | None) -> Outcomes:
        """Run the tests of these files or folders in a copy that holds these texts."""
        if paths == []:
            return Outcomes()
        with self.runner.copy.holding(texts):
            if paths is None or len(set(paths)) > MAX_PICKED_FILES or any(map(self._is_folder_of_files, paths)):
                return self._run_to_the_end(Pick())
            files = tuple(path for path in dict.fromkeys(map(self._unit_of, paths)) if self._is_in_copy(path))
            return self._run_to_the_end(Pick(files=files)) if files else Outcomes()

    def _unit_of(self, path: str) -> str:
        """Return what the tool runs as one: a file, or in Go its package."""
        return posixpath.dirname(path) if self.by_package and file_kinds.is_source(path) else path

    def _is_folder_of_files(self, path: str) -> bool:
        return path == self.runner.copy.root or (not self.by_package and os.path.isdir(self.runner.copy.place_of(path)))

    def _is_in_copy(self, path: str) -> bool:
        place = Path(self.runner.copy.place_of(path))
        return any(place.glob("*.go")) if self.by_package else place.exists()

    def _run_to_the_end(self, pick: Pick) -> Outcomes:
        """Go on after a test that crashes or hangs, with those that have yet to run."""
        results: list[TestResult] = []
        unloaded: set[str] = set()
        while True:
            out = self.runner.new_folder()
            status = self.runner.run_in_copy(pick, out, _while_reporting(out, self.go_on))
            journal = self.runner.journal_of_copy(out)
            if status == 0:  # whatever a test reported, the step would have passed
                passes = [result for result in journal.results if result.outcome is Outcome.PASSED]
                return Outcomes(results + passes, unloaded)
            interrupted = Outcome.UNKNOWN if status is None else Outcome.FAILED
            ended = [*journal.results, *(TestResult(test, interrupted) for test in journal.running)]
            is_news = any(result.test not in pick.without for result in ended)
            results += ended
            unloaded.update(journal.unloaded)
            if not (journal.running or journal.has_crashed) or not is_news or not self.go_on():
                break
            pick = pick._replace(without=tuple(result.test for result in results))

        gap = None
        if status is None:
            gap = Unmeasured(Obstacle.OUT_OF_TIME)
        elif not unloaded and all(result.outcome is not Outcome.FAILED for result in results):
            gap = Unmeasured(Obstacle.BROKE_OFF, self.runner.last_line(out))
            if not results:
                unloaded.update(pick.files or [self.runner.copy.root])
        return Outcomes(results, unloaded, gap, self.runner.output(out))

    def _find_tests(self, old_on_new: Outcomes, old_on_old: Outcomes) -> dict[Test, TestResult]:
        """List the old tests that ran on either code, and those that could be loaded on neither."""
        tests = {result.test: result for result in old_on_old.results + old_on_new.results}
        for path in old_on_old.unloaded:
            if not any(is_within(test.path, path) for test in tests):
                for written in self._written_in(path):
                    test = written._replace(path=self._unit_of(written.path))
                    tests[test] = TestResult(test, Outcome.UNKNOWN)
        return tests

    def _written_in(self, place: str) -> Iterator[Test]:
        """Yield the old tests of a file, or of the files that are directly in a folder."""
        projects = self.runner.projects
        known = projects.test_files(self.runner.step.project, self.runner.step.type)
        for path in sorted({*known, *(edit.path for edit in self.test_files)}):
            if place in (path, posixpath.dirname(path)):
                for case in cases_in(path, self._old_texts.get(path, projects.tree.text(path))):
                    yield Test(path, case.groups, case.name)

    def _choose_shown(
        self, judged: Iterable[OldTest], tests: Mapping[Test, TestResult], gap: Unmeasured | None
    ) -> list[OldTest]:
        """Give each test one result, the gravest of its rows."""
        by_path = group_by_path(tests.values())
        shown: dict[Test, OldTest] = {}
        changed: set[Test] = set()
        for old in self.changes.old_tests:
            own = old.among(by_path)
            changed.update(result.test for result in own)
            if not own:
                shown[old.test] = OldTest(old.test, OldResult.UNKNOWN, gap or Unmeasured(Obstacle.NOT_RUN))
        for row in sorted(judged, key=lambda row: row.result.rank):
            is_news = row.result in (OldResult.SILENCED, OldResult.OUTDATED)
            has_other_helpers = not self.only_tests_changed and row.unmeasured != Unmeasured(Obstacle.NOT_RUN)
            if is_news or has_other_helpers or row.test in changed:
                shown.setdefault(row.test.whole, row._replace(test=row.test.whole))
        if gap and not shown:
            return [OldTest(Test(edit.path, (), ""), OldResult.UNKNOWN, gap) for edit in self.changes.test_side]
        return self._with_files(list(shown.values()))

    def _with_files(self, rows: list[OldTest]) -> list[OldTest]:
        """Name each test by its file, where the tool names only its package."""
        packages = {row.test.path for row in rows if self.by_package}
        files = {(package, test.name): test.path for package in packages for test in self._written_in(package)}
        found = []
        for row in rows:
            path = files.get((row.test.path, row.test.name), row.test.path)
            found.append(row._replace(test=row.test._replace(path=path)))
        return found


def _while_reporting(out: str, go_on: Callable[[], bool]) -> Callable[[], bool]:
    """Make a `keep_waiting` that says no once nothing has been written to `out` for a while."""

    def keep_waiting() -> bool:
        last_written = max(file.stat().st_mtime for file in Path(out).iterdir())
        return go_on() and time.time() - last_written < STALL_S

    return keep_waiting
