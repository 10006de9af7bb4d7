"""Places a call's runs among its changes. Snapshots exist only at a call's edges, so the order of its line decides."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from checks.commands.write_order import WriteOrder, effects_on_code, write_order_of
from checks.ecosystems.file_kinds import is_source
from checks.file_table import is_inert
from checks.model import LINT, Effect, OutcomeReason, ParsedCall, Run
from checks.paths import is_within, shown
from verifier.attribute.authorship import INSTANT
from verifier.entries import Cause, Change, RunEntry
from verifier.ledger.calls import CallRecord

REWRITTEN_AFTERWARDS = "the same call may have rewritten files after it"


class OrderedRun(NamedTuple):
    entry: RunEntry  # its run still has absolute paths, and it has no content yet
    order: WriteOrder


def order_runs(
    call: CallRecord, parsed: ParsedCall, changes: Sequence[Change], roots: Collection[str]
) -> list[OrderedRun]:
    """`roots` are the worktrees that a run may have looked at, the call's own first."""
    own_root = next(iter(roots))
    code = [change for change in changes if not is_inert(change.path)]
    edited = [f"{change.root}/{change.path}" for change in code if change.cause is not Cause.TOOL]
    effects = effects_on_code(parsed.writers, edited, own_root) if parsed.runs else {}
    started = min(call.started, call.ended)
    after_changes = max((change.time for change in changes), default=started) + INSTANT
    ordered = []
    for run in parsed.runs:
        order = write_order_of(run.writers_before, effects)
        is_rewritten_later = _may_be_rewritten_after(run, parsed, changes)
        if order is WriteOrder.NEITHER:
            run = run.as_unknown(basis=OutcomeReason.CHANGED_AROUND)
        elif order is WriteOrder.AFTER and is_rewritten_later and edited:
            run = run._replace(doubt=run.doubt or REWRITTEN_AFTERWARDS)
        elif order is WriteOrder.AFTER and is_rewritten_later:
            order = WriteOrder.BEFORE
        holders = [root for root in roots if any(is_within(path, root) for path in run.selection.paths)]
        entry = RunEntry(
            time=started if order is WriteOrder.BEFORE else after_changes,
            agent=call.agent,
            run=run,
            call=call.id,
            root=max(holders, key=len, default=own_root),
            seconds=call.ended - started,
            lacks_edits=order is WriteOrder.STASHED or run.in_image,
        )
        ordered.append(OrderedRun(entry, order))
    return ordered


def _may_be_rewritten_after(run: Run, parsed: ParsedCall, changes: Sequence[Change]) -> bool:
    """Whether a formatter or a fixing linter follows the run. A linter's settings may make it fix unasked."""
    later = parsed.writers[run.writers_before :]
    if any(writer.effect is Effect.FORMAT for writer in later):
        return True
    if run.step == LINT or not any(other.step == LINT for other in parsed.runs[parsed.runs.index(run) :]):
        return False
    was_fixed = any(change.cause is Cause.TOOL and is_source(change.path) for change in changes)
    return was_fixed or any(writer.fixes for writer in later)


def with_relative_paths(entry: RunEntry) -> RunEntry:
    """Return the entry as it is stored, so that it can speak for any worktree."""
    run = entry.run
    failures = tuple(failure._replace(path=shown(failure.path, entry.root)) for failure in run.failures)
    selection = run.selection.with_paths(lambda path: shown(path, entry.root))
    return entry._replace(run=run._replace(selection=selection, failures=failures))
