"""A turn that only adds tests may mean them to fail."""

from collections.abc import Sequence

from checks.ecosystems import file_kinds
from checks.edits.cases import altered_cases
from checks.evidence.credit import counts_for
from checks.model import BUILD, TEST, TYPECHECK, Edit, Run
from checks.paths import relative
from verifier.judge.failures import UNNAMED, is_agents_test
from verifier.judge.owed import Owed
from verifier.judge.step_status import State, StepStatus


def with_red_tests_expected(statuses: Sequence[StepStatus], owed: Owed) -> list[StepStatus]:
    """Also where the output hid the failures' names, and where the new tests do not compile yet."""
    if not any(status.state is State.FAILED for status in statuses) or not (files := _files_with_new_tests(owed)):
        return list(statuses)
    statuses = [_expected(status) if _fails_by_new_tests(status, files, owed) else status for status in statuses]
    red_runs = [status.run for status in statuses if status.expected and status.run]
    return [_expected(status) if _only_compiles_them(status, red_runs, files) else status for status in statuses]


def _files_with_new_tests(owed: Owed) -> list[str]:
    """None at all, unless tests are all that changed."""
    edits = [edit for path in owed.paths for edit in owed.edits(path)]
    if {edit.path for edit in edits} != set(owed.paths) or not all(_is_only_tests(edit, owed) for edit in edits):
        return []
    return [edit.path for edit in edits if altered_cases(edit, only_new=True)]


def _is_only_tests(edit: Edit, owed: Owed) -> bool:
    """A change to a helper that other tests share could be what broke them."""
    inside = relative(edit.path, owed.root)
    if file_kinds.is_test(inside) or (file_kinds.is_test_support(inside) and edit.before is None):
        return True
    if not file_kinds.may_hold_tests(inside):
        return False
    steps = [step for step, paths in owed.steps.items() if step.kind == TEST and edit.path in paths]
    return any(not owed.near_tests(edit.path, step).changed([edit]) for step in steps)  # tests beside their code


def _fails_by_new_tests(status: StepStatus, files: Sequence[str], owed: Owed) -> bool:
    if status.step.kind != TEST or status.state is not State.FAILED or not status.run:
        return False
    if not any(status.run.selection.includes(path, status.step.project) for path in files):
        return False
    return all(is_agents_test(failure, owed, only_new=True) for failure in status.failures)


def _only_compiles_them(status: StepStatus, red_runs: Sequence[Run], files: Sequence[str]) -> bool:
    """A build that the new tests fail, or that their run would have proved by passing."""
    if not red_runs or not status.is_missing or status.step.kind not in (BUILD, TYPECHECK):
        return False
    if status.state is State.FAILED:
        return bool(status.failures) and all(failure.path in files for failure in status.failures)
    return any(counts_for(run, status.step) for run in red_runs)


def _expected(status: StepStatus) -> StepStatus:
    return status._replace(state=State.PASSED, failures=(), expected=status.failures or (UNNAMED,))
