"""What one call of a shell did: the entry point to all that `checks` knows about commands."""

from collections.abc import Sequence

from checks.evidence.observations import Observer
from checks.evidence.outcomes import Witness
from checks.model import Call, Effect, Program, Reading, Run, Step, Writer
from checks.shell.powershell import as_posix
from checks.survey import Wrappers, survey
from checks.tree import Tree

MAX_CHECKS = 200


def read_call(call: Call, tree: Tree, steps: Sequence[Step] = (), wrappers: Wrappers = ()) -> Reading:
    line = as_posix(call.command) if call.powershell else call.command
    surveyed = survey(line, call.folder, tree, [step for step in steps if not step.tools], wrappers)
    if surveyed is None or len(surveyed.found) > MAX_CHECKS:
        return Reading(writers=(Writer(Effect.UNKNOWN),))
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
