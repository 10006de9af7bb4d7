"""Weighs a call's exit status and output, and gives each of its checks an outcome."""

from collections.abc import Iterator, Sequence

from checks.commands.scan import Found, Scan, with_code_seen
from checks.commands.script import Command
from checks.evidence import coverage, progress, runners
from checks.evidence.facts import facts_of, has_last_word
from checks.evidence.filters import GREPS, NO_MATCH, View, line_limit
from checks.evidence.formatting import unformatted_files
from checks.evidence.observations import Observed, Observer
from checks.evidence.output import matches
from checks.evidence.shown_selection import shown_selection
from checks.evidence.up_to_date import skipping_runner
from checks.model import LINT, TEST, Failure, Outcome, OutcomeReason, Run, Selection, Step
from checks.shell.routes import CUT_BY_HOST, NOT_SHOWN
from checks.shell.statuses import FAILED, NOT_RUN, OK, RAN, SKIPPED, SUCCEEDED, Fact, States


def runs_of(observer: Observer, steps: Sequence[Step], scan: Scan) -> list[Run]:
    facts = list(facts_of(observer))
    solved = observer.script.circuit.solve(facts)
    checked = _of_checks(observer, steps, facts, solved)
    runs = [(found, with_code_seen(run, found.command, scan)) for found, run in checked]
    return [*(run for _, run in runs), *_of_failed_tasks(runs, scan.unknown, solved, observer)]


def _of_failed_tasks(
    runs: Sequence[tuple[Found, Run]], unknown: Sequence[Command], solved: list[States], observer: Observer
) -> Iterator[Run]:
    """The task is `jest && tsd`. It failed and jest did not, so tsd is its failure."""
    named = ((found.named_task, run) for found, run in runs if found.named_task)
    failed = {task.node: (task, run) for task, run in named if solved[task.node] == {FAILED}}
    for task, run in failed.values():
        inside = {command.node for command in task.and_inner()}
        if any(found.command.node in inside and other.outcome is not Outcome.PASSED for found, other in runs):
            continue
        suspects = [
            command.argv[0]
            for command in unknown
            if command.argv and command.node in inside and FAILED in solved[command.node]
        ]
        if suspects and not runners.trouble_in(observer.call.output):
            yield run._replace(
                selection=run.selection.skipping(suspects[0]),
                outcome=Outcome.FAILED,
                basis=OutcomeReason.TASK_FAILED,
                evidence="",
                proves=(),
                failures=(Failure(" or ".join(dict.fromkeys(suspects))),),
                all_failures_named=True,
            )


def _of_checks(
    observer: Observer, steps: Sequence[Step], facts: list[Fact], solved: list[States]
) -> Iterator[tuple[Found, Run]]:
    reached = _reached_in_silence(observer, facts, solved)
    for found, seen in zip(observer.found, observer.observed, strict=True):
        states = solved[found.command.node]
        if found.command.node in reached:
            states -= NOT_RUN
        # A task that is named after the step has done what it should, whichever branches it took.
        if found.named_task and solved[found.named_task.node] == {OK} and states == {OK, SKIPPED}:
            states = frozenset({OK})
        if any(solved[node] == {FAILED} for node in found.check.needs):
            states = frozenset({FAILED})
        elif any(not solved[node] <= SUCCEEDED for node in found.check.needs):
            states |= {FAILED}
        may_fail_its_task = bool(found.named_task and solved[found.named_task.node] != {OK})
        for run in Evidence(found, seen, states, observer, steps).runs():
            yield found, _with_formatting(run, found, seen, observer) if may_fail_its_task else run


def _reached_in_silence(observer: Observer, facts: list[Fact], solved: list[States]) -> set[int]:
    """In `(eslint . && tsc) | tail`, tsc ran if eslint had nothing to say."""
    pairs = list(zip(observer.found, observer.observed, strict=True))
    in_doubt = {found.command.node for found, _ in pairs if solved[found.command.node] > NOT_RUN}
    may_be_greps = observer.call.status == NO_MATCH and observer.script.commands[-1].argv[0] in GREPS
    if not in_doubt or (observer.call.status and not may_be_greps):
        return set()
    quiet = [found for found, seen in pairs if Evidence(found, seen, RAN, observer, ()).has_no_complaint()]
    solved = observer.script.circuit.solve(facts + [Fact(found.command.node, SUCCEEDED | NOT_RUN) for found in quiet])
    return {node for node in in_doubt if SKIPPED not in solved[node]}


def _with_formatting(run: Run, found: Found, seen: Observed, observer: Observer) -> Run:
    if run.step != LINT or run.outcome is not Outcome.PASSED:
        return run
    if not (failures := unformatted_files(seen.text, found.check.folder, observer.tree)):
        return run
    return run._replace(
        outcome=Outcome.FAILED,
        basis=OutcomeReason.FAILURE_LINES,
        evidence="",
        failures=failures,
        all_failures_named=True,
    )


class Evidence:
    """All that bears on one check."""

    def __init__(self, found: Found, seen: Observed, states: States, observer: Observer, steps: Sequence[Step]) -> None:
        self.found, self.seen, self.states, self.observer = found, seen, states, observer
        self.check, self.report = found.check, seen.report
        self.steps = steps
        self.succeeded = states == {OK} and found.check.trusts_status

    def runs(self) -> Iterator[Run]:
        if not self._was_reached():
            return
        run = self._decided()
        is_the_projects_own = self.found.named_task or self._is_own_command()
        if run.outcome is Outcome.FAILED and self.check.has_other_rules and not is_the_projects_own:
            run = run._replace(basis=OutcomeReason.OTHER_RULES)
        yield run
        if run.basis is OutcomeReason.NOTHING_RAN and run.proves and self._built_without_tests():
            step, *proves = run.proves
            selection = Selection(run.selection.paths, crosses_projects=run.selection.crosses_projects)
            yield self._pass()._replace(step=step, proves=tuple(proves), selection=selection)

    def has_no_complaint(self) -> bool:
        """If it ran, it ended well. Tests may fail after their summary, as on a coverage threshold."""
        if self.check.step == TEST or self.report.failed or self.report.broken or self.seen.trouble:
            return False
        is_clean = self.report.passed or runners.is_only_noise(self.seen.text, self.found.command.typed)
        return is_clean and self._passed_by_output()

    def _was_reached(self) -> bool:
        if self.seen.is_labelled and self.report.shows_a_run():  # members run side by side, so also beside a failure
            return True
        if SKIPPED not in self.states or self.states == NOT_RUN:
            return self.states != NOT_RUN
        something_failed = self.observer.call.status or any(seen.report.failed for seen in self.observer.observed)
        return not something_failed or self.report.shows_a_run() or bool(self.seen.trouble)

    def _decided(self) -> Run:
        found, seen, report, observer = self.found, self.seen, self.report, self.observer
        if runner := skipping_runner(found, seen, observer):
            return self._run(Outcome.UNKNOWN, OutcomeReason.UP_TO_DATE, runner.forced_by)
        if report.failed and not self._status_outweighs_output():
            return self._failure()
        if report.broken or (seen.trouble and not report.passed and not (self.succeeded and seen.shares_text)):
            return self._run(Outcome.UNKNOWN, OutcomeReason.DID_NOT_RUN, report.summary or seen.trouble)
        if progress.checked_nothing(found, seen, observer) and not self._failed_before_its_tests():
            return self._run(Outcome.UNKNOWN, OutcomeReason.NOTHING_RAN)
        if line := self._missed_threshold():
            return self._below_threshold(line)
        if self.states == {FAILED}:
            return self._run(Outcome.FAILED, OutcomeReason.NONZERO_STATUS)
        if not (self.succeeded or self._passed_by_output()):
            return self._hidden()
        if progress.stopped_early(found, seen, observer):
            return self._run(Outcome.UNKNOWN, OutcomeReason.STOPPED_EARLY)
        return self._pass()

    def _run(self, outcome: Outcome, basis: OutcomeReason, evidence: str = "") -> Run:
        return Run(
            step=self.check.step,
            tool=self.check.tool,
            type=self.check.type,
            command=self.found.typed,
            selection=shown_selection(self.found, self.seen, self.observer, self.steps),
            outcome=outcome,
            basis=basis,
            evidence=evidence,
            proves=self.check.proves,
            stands_in=self.check.stands_in,
            writers_before=self.found.writers_before,
        )

    def _status_outweighs_output(self) -> bool:
        return self.succeeded and (self.report.ends_well or self.seen.shares_text or has_last_word(self.found))

    def _failed_before_its_tests(self) -> bool:
        """A tool that builds first shows no test if the build fails, whether or not we can read why."""
        return self.states == {FAILED} and bool(self.seen.reader.progress.ran)

    def _built_without_tests(self) -> bool:
        built = self.seen.reader.progress.built
        return self.states != {FAILED} and bool(matches((built,), self.seen.text))

    def _pass(self) -> Run:
        if self.report.passed:
            return self._run(Outcome.PASSED, OutcomeReason.SUMMARY, self.report.summary)
        return self._run(Outcome.PASSED, OutcomeReason.ZERO_STATUS if self.succeeded else OutcomeReason.SILENCE)

    def _failure(self) -> Run:
        report, flag = self.report, self.seen.reader.progress.goes_on_with
        has_halted = progress.halted(self.found, self.seen, self.observer)
        if has_halted and flag and not report.stopped:
            run = self._run(Outcome.FAILED, OutcomeReason.HALTED, flag)
        else:
            run = self._run(
                Outcome.FAILED, OutcomeReason.SUMMARY if report.summary else OutcomeReason.FAILURE_LINES, report.summary
            )
        failures = report.failures
        if self._missed_threshold() and self._is_held_to_threshold():
            failures += (coverage.MISSED_THRESHOLD,)
        return run._replace(failures=failures, all_failures_named=not has_halted and self._shows_all_failures())

    def _shows_all_failures(self) -> bool:
        report, seen = self.report, self.seen
        if not report.failures or self.check.bundles:  # a bundler names a file, and not what is wrong with it
            return False
        if report.total is not None:
            return len(report.failures) >= report.total
        return bool(seen.stdout and seen.stdout.is_whole() and seen.stderr and self.observer.ended)

    def _missed_threshold(self) -> str:
        """`coverage report` may be a later command, so a zero status outweighs the line only if it is the call's."""
        if self.check.step != TEST or (self.succeeded and self.seen.is_alone):
            return ""
        decode = self.seen.reader.decode or str
        return coverage.missed_threshold(decode(self.seen.text))

    def _is_own_command(self) -> bool:
        return any(step.command == self.found.typed for step in self.steps)

    def _is_held_to_threshold(self) -> bool:
        return self._is_own_command() or coverage.is_whole_suite(self.check)

    def _below_threshold(self, line: str) -> Run:
        if not self._is_held_to_threshold():
            return self._run(Outcome.UNKNOWN, OutcomeReason.THRESHOLD)
        run = self._run(Outcome.FAILED, OutcomeReason.SUMMARY, line)
        return run._replace(failures=(coverage.MISSED_THRESHOLD,), all_failures_named=self.report.passed)

    def _passed_by_output(self) -> bool:
        seen = self.seen
        if seen.report.passed and seen.reader.closes:
            return bool(self.check.reader) or not (seen.stdout and seen.stdout.may_cut_the_end())
        marks = seen.reader.marks
        view = seen.stderr if marks and marks.on_stderr else seen.stdout
        if not marks or not view or not view.lets_through(marks, marks.samples):
            return False
        if any(argv[0] == "tail" and 0 < line_limit(argv) <= marks.blank_lines for argv in view.filters):
            return False
        if (
            not marks.come_last
            and view.cuts_the_start()
            and not progress.shows_every_part(self.found, seen, self.observer)
        ):
            return False
        if marks.clean_end and (seen.report.passed or seen.report.empty):
            may_be_cut_short = self.found.command.may_be_killed and not view.is_whole() and not seen.report.passed
            return self.observer.ended and not may_be_cut_short
        return view.lets_through(marks, marks.earlier) and self._is_silent(view, marks.clean_end)

    def _is_silent(self, view: View, clean_end: str) -> bool:
        """It ran to its end, and printed nothing that a clean run would not."""
        seen, command = self.seen, self.found.command
        if not self.observer.ran_to_its_end(command) or SKIPPED in self.states or not seen.stderr:
            return False
        if clean_end and view.keeps_the_end():
            ends = matches((clean_end,), seen.text)
            return bool(ends) and (not seen.is_alone or runners.is_only_noise(seen.text[ends[-1].end() :]))
        if not seen.is_alone:
            return not runners.shows_a_crash(seen.text)
        warnings = {match[0] for match in matches(seen.reader.warnings, seen.text) if view.is_whole()}
        return runners.is_only_noise("\n".join(set(seen.text.split("\n")) - warnings), command.typed)

    def _hidden(self) -> Run:
        if not self.observer.ended:
            return self._run(Outcome.UNKNOWN, OutcomeReason.NOT_ENDED)
        if not self.check.trusts_status:
            return self._run(Outcome.UNKNOWN, OutcomeReason.STATUS_FORCED)
        if not self.seen.stdout:
            return self._run(Outcome.UNKNOWN, OutcomeReason.ALL_HIDDEN)
        if progress.stopped_early(self.found, self.seen, self.observer):
            return self._run(Outcome.UNKNOWN, OutcomeReason.STOPPED_EARLY)
        if CUT_BY_HOST in (lossy := self.seen.stdout.lossy()):
            return self._run(Outcome.UNKNOWN, OutcomeReason.CUT_OFF)
        if lossy and NOT_SHOWN not in lossy:
            return self._run(Outcome.UNKNOWN, OutcomeReason.FILTERED, " | ".join(argv[0] for argv in lossy))
        return self._run(Outcome.UNKNOWN, OutcomeReason.STATUS_HIDDEN)
