"""Runs the tests as they were, with their helpers, data and settings, against the code as it is."""

import itertools
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from checks.ecosystems import BY_TYPE, file_kinds
from checks.model import Edit, Outcome
from checks.paths import is_within, relative
from checks.proof import outline
from checks.proof.changed_tests import group_by_path
from checks.proof.changes import old_texts
from checks.proof.invocation import Pick
from checks.proof.model import Obstacle, OldResult, OldTest, Test, TestResult, Unmeasured
from checks.proof.old_results import judge_old_test
from checks.proof.outcomes import Outcomes
from checks.syntax.cases import cases_in
from checks.syntax.definitions import uses_name
from verifier.prove.green import MAX_PICKED_FILES
from verifier.prove.in_copy import run_to_the_end
from verifier.prove.runner import Runner

WHOLE_SUITE = None


class OldTests:
    """`edits` are all those of the worktree, since the old code includes other projects that this one may use."""

    def __init__(self, runner: Runner, edits: Sequence[Edit], may_continue: Callable[[], bool]) -> None:
        self.runner = runner
        self.changes = runner.changes
        self.edits = edits
        self.may_continue = may_continue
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
        still_failing = (test for test in tests if old_on_new.outcome_of(test) is Outcome.FAILED)
        if suspects := [test.path for test in still_failing if old_on_old.outcome_of(test) is Outcome.FAILED]:
            # Another command may leave out a file that it would run if it were named, or load one more.
            files = [*suspects, *(edit.path for edit in self.test_files)]
            new_on_new = self._run_on({}, files if self.only_tests_changed else WHOLE_SUITE)
        judged = [judge_old_test(test, old_on_new, old_on_old, new_on_new) for test in tests]
        return self._choose_shown(map(self._doubt_interface, judged), tests, old_on_new.gap)

    def _doubt_interface(self, row: OldTest) -> OldTest:
        """A test whose bug was mended fails all the same, if it calls the code in a way that has gone."""
        if row.result is OldResult.SILENCED:
            paths = {test.path for test in self._written_in(row.test.path) if test.name == row.test.name}
            for name, path in itertools.product(self._changed_interfaces, paths or [row.test.path]):
                if uses_name(path, self._old_text(path), name):
                    return OldTest(row.test, OldResult.UNKNOWN, Unmeasured(Obstacle.OTHER_INTERFACE, name))
        return row

    @cached_property
    def _changed_interfaces(self) -> list[str]:
        return [name for edit in self.changes.undone for name in outline.find_changed_interfaces(edit)]

    def _old_text(self, path: str) -> str:
        return self._old_texts.get(path, self.runner.projects.tree.text(path)) or ""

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
                return run_to_the_end(self.runner, Pick(), self.may_continue)
            files = tuple(path for path in dict.fromkeys(map(self._unit_of, paths)) if self._is_in_copy(path))
            return run_to_the_end(self.runner, Pick(files=files), self.may_continue) if files else Outcomes()

    def _unit_of(self, path: str) -> str:
        """Return what the tool runs as one: a file, or in Go its package."""
        return posixpath.dirname(path) if self.by_package and file_kinds.is_source(path) else path

    def _is_folder_of_files(self, path: str) -> bool:
        return path == self.runner.copy.root or (not self.by_package and os.path.isdir(self.runner.copy.to_copy(path)))

    def _is_in_copy(self, path: str) -> bool:
        place = Path(self.runner.copy.to_copy(path))
        return any(place.glob("*.go")) if self.by_package else place.exists()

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
        known = self.runner.projects.test_files(self.runner.step.project, self.runner.step.type)
        for path in sorted({*known, *(edit.path for edit in self.test_files)}):
            if place in (path, posixpath.dirname(path)):
                for case in cases_in(path, self._old_text(path)):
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
