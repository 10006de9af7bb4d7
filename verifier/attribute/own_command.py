"""The receipt that `verify` prints in an agent's shell, where a sandbox may keep it from the ledger.

    [verify-receipt at=1798269015.21 passed=python:lint:. failed=python:test:services/api]

It counts only in the output of a call that was running at that time, so an old log proves nothing.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from urllib.parse import quote, unquote

from checks.evidence.credit import own_run
from checks.model import Outcome, OutcomeReason, Step
from checks.paths import relative, resolve
from verifier.entries import RunEntry
from verifier.ledger.calls import CallRecord

MARK = "[verify-receipt "
_RECEIPT = r"\[verify-receipt at=(\d{1,12}\.\d+)((?: (?:passed|failed|unknown)=[^\s:\]]+:[^\s:\]]+:[^\s:\]]+)+)\]"


def receipt_of(outcomes: Mapping[Step, Outcome], root: str, started: float) -> str:
    runs = []
    for step, outcome in outcomes.items():
        parts = (step.type, step.name, relative(step.project, root))
        runs.append(f"{outcome}={':'.join(quote(part, errors='surrogateescape') for part in parts)}")
    return f"{MARK}at={started:.3f} {' '.join(runs)}]"


def read_receipts(
    call: CallRecord, output: str, root: str, steps_at: Callable[[str], Sequence[Step]]
) -> Iterator[RunEntry]:
    if MARK not in output:
        return
    # Where no hook saw the call begin, its start is only reckoned from its duration.
    began = max(call.started, call.ran_from) if call.policy else call.ran_from or call.started
    for started, runs in re.findall(_RECEIPT, output):
        if not began <= float(started) <= call.ended:
            continue
        for outcome, _, name in (run.partition("=") for run in runs.split()):
            type, step_name, folder = (unquote(part, errors="surrogateescape") for part in name.split(":"))
            project = resolve(root, folder)
            for step in steps_at(project):
                if (step.type, step.name, step.project) == (type, step_name, project):
                    run = own_run(step, Outcome(outcome), basis=OutcomeReason.OWN_COMMAND)
                    yield RunEntry(float(started), call.agent, run, call.id, root, seconds=call.ended - float(started))
