"""What one call of a shell did: the entry point to all that `checks` knows about commands."""

from collections.abc import Sequence

from checks.credit import own_run
from checks.evidence.observations import Observer
from checks.evidence.outcomes import Witness
from checks.model import Call, Effect, Outcome, Program, Reading, Run, Step, Writer
from checks.shell.powershell import as_posix
from checks.shell.syntax import Unreadable
from checks.shell.walk import walk
from checks.survey import Survey, Wrappers
from checks.tree import Tree

MAX_CHECKS = 200


def read_call(call: Call, tree: Tree, steps: Sequence[Step] = (), wrappers: Wrappers = ()) -> Reading:
    line = as_posix(call.command) if call.powershell else call.command
    try:
        script = walk(line, call.folder, tree, wrappers)
    except Unreadable as why:
        return _unread(call, steps, str(why))
    surveyed = Survey(script, tree, [step for step in steps if not step.tools], wrappers)
    if len(surveyed.found) > MAX_CHECKS:
        return _unread(call, steps, f"the command runs more than {MAX_CHECKS} checks")
    programs = [Program(each.argv, each.folder, before) for each, before in surveyed.programs]
    if not surveyed.found:
        return Reading((), tuple(surveyed.writers), tuple(programs))
    witness = Witness(Observer(call, surveyed.script, surveyed.found, tree))
    runs = [
        Run(
            check.step,
            check.tool,
            check.type,
            typed,
            check.coverage,
            ending.outcome,
            ending.evidence,
            check.proves,
            check.stands_in,
            ending.report.failures,
            ending.all_failures_named,
            writers_before,
        )
        for number, (check, _, typed, writers_before, _) in enumerate(surveyed.found)
        if (ending := witness.ending(number))
    ]
    return Reading(tuple(runs), tuple(surveyed.writers), tuple(programs))


def _unread(call: Call, steps: Sequence[Step], why: str) -> Reading:
    """It proves nothing, but the steps that it seems to hold can say why."""
    runs = tuple(own_run(step, Outcome.UNKNOWN, why) for step in steps if step.command in call.command)
    return Reading(runs, (Writer(Effect.UNKNOWN),))
