"""Runs steps before a reader: one line for each, and detail only on failure."""

import time
from argparse import Namespace
from collections.abc import Mapping, Sequence

from checks.evidence.output import clean
from checks.model import TEST, Outcome, OutcomeReason, Step
from verifier.cli import terminal
from verifier.cli.asking import Asking
from verifier.judge.verdict import Stop
from verifier.report.evidence import in_words
from verifier.report.findings import name_of
from verifier.report.proof import STAGES
from verifier.report.quoting import command_from, label
from verifier.run.step_runner import Key, StepRunner, key_of, step_runner
from verifier.run.steps import Result, in_order
from verifier.secrets import masked, masked_output
from verifier.subjects.changed_files import ChangedFiles

SHOWN_OUTPUT_LINES = 100
SHOWN_FAILURES = 20


def run_all(
    steps: Sequence[Step], asking: Asking, arguments: Namespace, files: ChangedFiles | None = None
) -> dict[Step, Result]:
    root = asking.stop.root
    steps = in_order(dict.fromkeys(steps))
    width = terminal.width_for([label(step, root) for step in steps])
    by_command: dict[Key, Result] = {}

    def on_end(first: Step, result: Result) -> None:
        by_command[key_of(first)] = result
        asking.keep(result)
        if arguments.json:
            return
        alike = [step for step in steps if key_of(step) == key_of(first)]
        for step in alike or [first]:  # or a build that they need
            _show_outcome(step, result, asking.stop, width)

    def on_tick() -> None:
        if not arguments.json:
            _show_progress(runner, width)

    with step_runner(asking.evaluation, asking.stop, steps, terminal.warn, files) as runner:
        runner.run_all(lambda step: arguments.timeout or runner.timeout_of(step), on_end, on_tick)
    results = {step: by_command[key_of(step)] for step in steps}
    if not arguments.json:
        _show_details(results, root)
    return results


def _show_progress(runner: StepRunner, width: int) -> None:
    """One line, for the step that has run longest."""
    if not (running := runner.running.copy()):
        return
    step, *others = running
    stage = STAGES[runner.stage] if runner.stage else ""
    parts = (stage, f"{time.monotonic() - running[step]:.0f} s", f"and {len(others)} more" if others else "")
    terminal.aligned(label(step, runner.stop.root), "running", ", ".join(filter(None, parts)), width, is_final=False)


def _show_outcome(step: Step, result: Result, stop: Stop, width: int) -> None:
    run = result.deciding_for(step)
    remark = f"{masked(in_words(run))}, {result.seconds:.1f} s"
    if run.basis is OutcomeReason.OUT_OF_TIME:
        remark += "; --timeout SECONDS allows more"
    is_empty_proof = run.outcome is Outcome.PASSED and result.proof and not result.proof.is_measured
    word = "unmeasured" if is_empty_proof else run.outcome
    terminal.aligned(label(step, stop.root), word, f"{command_from(stop.folder, step)}  ({remark})", width)


def _show_details(results: Mapping[Step, Result], root: str) -> None:
    failed = {key_of(step): step for step in results if results[step].deciding_for(step).outcome is not Outcome.PASSED}
    for step, result in results.items():
        if step.is_proof:
            _show_proof(step, result, root)
        elif step in failed.values():
            _show_failure(step, result, root)


def _show_proof(step: Step, result: Result, root: str) -> None:
    if result.output:
        terminal.say()
        print(terminal.painted(f"- {label(step, root)}", terminal.DIM))
        for line in masked_output(result.output).split("\n"):
            terminal.say(line)
        terminal.say()


def _show_failure(step: Step, result: Result, root: str) -> None:
    """The failing tests come last, where `| tail` leaves them."""
    lines = masked_output(clean(result.output)).strip().splitlines()
    cut = f", last {SHOWN_OUTPUT_LINES} lines" if len(lines) > SHOWN_OUTPUT_LINES else ""
    terminal.say()
    print(terminal.painted(f"- {label(step, root)}{cut}", terminal.DIM))
    for line in lines[-SHOWN_OUTPUT_LINES:]:
        terminal.say(line)
    if step.kind == TEST and (failures := result.deciding_for(step).failures):
        terminal.say()
        for failure in failures[:SHOWN_FAILURES]:
            terminal.say(f"Failed: {masked(name_of(failure, step, root))}")
    terminal.say()
