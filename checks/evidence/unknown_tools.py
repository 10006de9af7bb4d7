"""A program that we know nothing of, called as `tool test`. It proves nothing, but its failure speaks."""

from collections.abc import Sequence

from checks.commands.scan import Scan
from checks.commands.script import Command
from checks.evidence.facts import facts_of
from checks.evidence.observations import Observer
from checks.model import BUILD, LINT, STEPS, TEST, CommandLine, Outcome, OutcomeReason, Run, Selection
from checks.shell.prefixes import program_of
from checks.shell.statuses import FAILED, NOT_RUN, OK, States
from checks.tree import Tree

NO_STEP = "unknown"  # the step of such a run, so that it counts for none
SUBCOMMANDS = {TEST: (TEST,), BUILD: (BUILD,), LINT: (LINT,), "check": STEPS}
NOT_FOUND = (126, 127)  # the shell's statuses for a program that it could not start


def unknown_tools_runs(call: CommandLine, scanned: Scan, tree: Tree) -> list[Run]:
    """Inside a task or a step's own command that is a check already, such a program needs no run of its own."""
    known = {inner.node for found in scanned.found for inner in found.command.and_inner()}
    commands = [each for each in scanned.unknown if each.node not in known and not each.task and _subcommand(each.argv)]
    if not commands:
        return []
    states = scanned.script.circuit.solve(list(facts_of(Observer(call, scanned.script, scanned.found, tree))))
    return [_run(each, states[each.node], call.status) for each in commands if states[each.node] != NOT_RUN]


def _run(command: Command, states: States, status: int | None) -> Run:
    outcome, basis = Outcome.UNKNOWN, OutcomeReason.STATUS_HIDDEN
    if states == {OK}:
        outcome, basis = Outcome.PASSED, OutcomeReason.ZERO_STATUS
    elif states == {FAILED} and status not in NOT_FOUND:
        outcome, basis = Outcome.FAILED, OutcomeReason.NONZERO_STATUS
    return Run(
        step=NO_STEP,
        tool=f"{program_of(command.argv[0])} {_subcommand(command.argv)}",
        type="",
        command=command.typed,
        selection=Selection((command.folder,)),
        outcome=outcome,
        evidence="",
        basis=basis,
    )


def steps_named_by(run: Run) -> tuple[str, ...]:
    """Nothing, for the run of a known tool."""
    return SUBCOMMANDS.get(run.tool.rpartition(" ")[2], ()) if run.step == NO_STEP else ()


def _subcommand(argv: Sequence[str]) -> str:
    first = next((word for word in argv[1:] if not word.startswith("-")), "")
    return first if first in SUBCOMMANDS else ""
