"""Whose each difference across a shell call is."""

from collections.abc import Sequence
from typing import NamedTuple

from checks.model import Effect, ParsedCall, Writer
from checks.paths import relative
from verifier.entries import Cause, Change
from verifier.ledger.calls import CallRecord

GIT_EFFECTS = frozenset({Effect.MERGE, Effect.RESTORE, Effect.STASH, Effect.UNSTASH})
INSTANT = 1e-5


class Diff(NamedTuple):
    """A file that held one thing before a call and another after it."""

    root: str
    path: str
    before: str
    after: str
    time: float | None = None  # its ctime, where that is on record
    is_in_time: bool = True  # that falls within the call
    is_committed: bool = False  # git holds what it is now
    not_before: float = 0.0  # the end of another call's write, which it follows


def find_writers(call: CallRecord, parsed: ParsedCall) -> tuple[Writer, ...]:
    """So much else happens beside a background command that only named files can be told."""
    return tuple(writer for writer in parsed.writers if writer.paths is not None or not call.task_id)


def find_cause(diff: Diff, writers: Sequence[Writer]) -> Cause | None:
    """Return None for somebody else's change."""
    if any(writer.effect is Effect.EDIT and writer.names(diff.path) for writer in writers):
        return Cause.SHELL
    effects = {writer.effect for writer in writers if writer.may_write(diff.path)}
    if not effects or not diff.is_in_time:
        return None
    may_be_own = Effect.EDIT in effects or Effect.UNKNOWN in effects
    if effects & GIT_EFFECTS and (diff.is_committed or not may_be_own or Effect.UNSTASH in effects):
        return Cause.GIT
    return Cause.SHELL if may_be_own else Cause.TOOL


def find_changes(call: CallRecord, parsed: ParsedCall, diffs: Sequence[Diff]) -> list[Change]:
    """Return the changes that the call made. They are placed at its start, unless it went on in the background."""
    writers = find_writers(call, parsed)
    started = min(call.started, call.ended)  # the clock may have been set back meanwhile
    time = call.ended if call.task_id and not parsed.runs else started + INSTANT
    changes = []
    for diff in diffs:
        if cause := find_cause(diff, writers):
            path = relative(diff.path, diff.root)
            changes.append(
                Change(max(time, diff.not_before), call.agent, diff.root, path, diff.before, diff.after, cause)
            )
    return changes
