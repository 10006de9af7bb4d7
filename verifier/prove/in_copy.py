"""Runs tests in the copy, whatever content it holds."""

import os
import shlex
import time
from collections.abc import Callable
from pathlib import Path

from checks.model import Outcome
from checks.proof.invocation import Pick
from checks.proof.model import Obstacle, TestResult, Unmeasured
from checks.proof.outcomes import Outcomes
from verifier.git.command import LOCATIONS
from verifier.prove import scratch
from verifier.prove.runner import Journal, Runner

STALL_S = 60.0


def run_to_the_end(runner: Runner, pick: Pick, may_continue: Callable[[], bool], limit_s: float = 0) -> Outcomes:
    """Run the tests, and go on after one that crashes or hangs with those that have yet to run.

    A test that is running after `limit_s` has failed. With no limit, one that is silent for long has no result.
    """
    results: list[TestResult] = []
    unloaded: set[str] = set()
    while True:
        out = runner.new_folder()
        status, journal = _execute(runner, pick, out, may_continue, limit_s)
        journal = journal.with_paths(runner.copy.to_worktree)
        if status == 0:  # whatever a test reported, the step would have passed
            passes = [result for result in journal.results if result.outcome is Outcome.PASSED]
            return Outcomes(results + passes, unloaded)
        has_failed = status is not None or (limit_s and may_continue())
        interrupted = Outcome.FAILED if has_failed else Outcome.UNKNOWN
        ended = [*journal.results, *(TestResult(test, interrupted) for test in journal.running)]
        is_news = any(result.test not in pick.without for result in ended)
        results += ended
        unloaded.update(journal.unloaded)
        if not (journal.running or journal.has_crashed) or not is_news or not may_continue():
            break
        pick = pick._replace(without=tuple(result.test for result in results))

    gap = None
    if status is None:
        gap = Unmeasured(Obstacle.OUT_OF_TIME)
    elif not unloaded and all(result.outcome is not Outcome.FAILED for result in results):
        gap = Unmeasured(Obstacle.BROKE_OFF, runner.last_line(out))
        if not results:
            unloaded.update(pick.files or [runner.copy.root])
    return Outcomes(results, unloaded, gap, runner.output(out))


def _execute(
    runner: Runner, pick: Pick, out: str, may_continue: Callable[[], bool], limit_s: float
) -> tuple[int | None, Journal]:
    """What a tool reports once it is interrupted does not count: unittest takes that test for passed."""
    started = time.monotonic()
    last_journal = Journal()

    def keep_waiting() -> bool:
        nonlocal last_journal
        is_in_time = time.monotonic() - started < limit_s if limit_s else _measure_silence(out) < STALL_S
        if is_in_time and may_continue():
            return True
        last_journal = runner.read_journal(out)
        return False

    launch = runner.plan_copy_run(pick, out)
    # Git must not find the user's repository, whose place a git hook has in its variables.
    ceiling = shlex.quote(os.path.dirname(runner.copy.folder))
    command = f"unset {' '.join(LOCATIONS)}\nexport GIT_CEILING_DIRECTORIES={ceiling}\n{launch.command}"
    status = scratch.execute(launch._replace(command=command), out, keep_waiting)
    return status, last_journal if status is None else runner.read_journal(out)


def _measure_silence(out: str) -> float:
    return time.time() - max(file.stat().st_mtime for file in Path(out).iterdir())
