"""Calls that go on at the same time see each other's writes. This tells which part of a diff is a call's own.

A write belongs to the call that is best known to have made it. Between equals it belongs to both, and so is not lost.
"""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from checks.commands.writers import edits_in_place
from checks.model import CLOCK_SLACK_S, Effect, ParsedCall
from verifier.attribute.authorship import GIT_EFFECTS, INSTANT, Diff, find_cause, find_writers
from verifier.entries import Cause
from verifier.ledger.calls import CallRecord

MAX_OPEN_S = 600  # a call that has been open for longer is no longer waited for


class Certainty(IntEnum):
    """How well a call is known to write a file. The numbers are stored."""

    NONE = 0  # at most as a check or a formatter does, which is nobody's change
    POSSIBLE = 1  # an unknown program
    LIKELY = 2  # it rewrites files that it does not name, as `xargs sed -i` and `git switch` do
    NAMED = 3
    EDIT_TOOL = 4


class Write(NamedTuple):
    before: str
    after: str
    certainty: int


class ConcurrentCall(NamedTuple):
    call: CallRecord
    writes: Mapping[str, Write]  # by path; none are known until it has ended
    runs_git: bool = False
    parsed: ParsedCall = ParsedCall()  # of a command that has not ended


def overlap(call: CallRecord, other: CallRecord) -> bool:
    """Whether two calls went on at once. The wait for the person's permission is no part of a call."""
    other_began = max(other.started, other.ran_from)
    other_ended = other.ended or math.inf
    return other.id != call.id and other_began < call.ended + CLOCK_SLACK_S and other_ended > call.started


def is_abandoned(call: CallRecord) -> bool:
    return time.time() - call.started > MAX_OPEN_S


def runs_git(parsed: ParsedCall) -> bool:
    return any(writer.effect in GIT_EFFECTS for writer in parsed.writers)


def is_beside_git(parsed: ParsedCall, others: Iterable[ConcurrentCall]) -> bool:
    """Whether another call may have brought in a file that git holds. Not so if this call makes commits itself."""
    commits = any(program.argv[:1] == ("git",) and "commit" in program.argv for program in parsed.programs)
    return not commits and any(other.runs_git for other in others)


def find_writes_of_edit(call: CallRecord) -> dict[str, Write]:
    if call.old_id == call.new_id:
        return {}
    return {call.path: Write(call.old_id, call.new_id, Certainty.EDIT_TOOL)}


def find_writes_of_command(call: CallRecord, parsed: ParsedCall, diffs: Iterable[Diff]) -> dict[str, Write]:
    own = (diff for diff in diffs if find_cause(diff, find_writers(call, parsed)) is Cause.SHELL)
    return {diff.path: Write(diff.before, diff.after, _certainty_of_path(diff.path, call, parsed)) for diff in own}


def find_own_parts(
    diff: Diff, call: CallRecord, parsed: ParsedCall, others: Sequence[ConcurrentCall]
) -> list[Diff] | None:
    """Return the parts of a diff that are the call's own, or None where another call must end to tell that."""
    if not others:
        return [diff]
    certainty = _certainty_of_diff(diff, call, parsed)
    if certainty < Certainty.LIKELY and diff.is_committed and is_beside_git(parsed, others):
        return []
    if any(_rate_open_call(other, diff, call) > certainty for other in others):
        return [] if certainty is Certainty.NONE else None
    writers = [other for other in others if _rate_ended_call(other, diff, call) > certainty]
    return _find_remaining_parts(diff, call, writers)


def _find_remaining_parts(diff: Diff, call: CallRecord, writers: Iterable[ConcurrentCall]) -> list[Diff]:
    """Return what happened to the file before, between and after the other calls that wrote it."""
    parts = []
    rest = diff
    reached = call.started
    for other in sorted(writers, key=lambda other: other.call.started):
        write = other.writes[diff.path]
        if other.call.started > reached:
            parts.append(rest._replace(after=write.before))
        if other.call.ended > reached:
            reached = other.call.ended
            rest = rest._replace(before=write.after, not_before=reached + INSTANT)
    if reached < call.ended:
        parts.append(rest)
    return [part for part in parts if part.before != part.after]


def _rate_ended_call(other: ConcurrentCall, diff: Diff, call: CallRecord) -> int:
    """Return how well another call is known to have written the file during this one.

    An edit tool writes once. If it ended after the call did, its content tells whether it had written by then.
    """
    write = other.writes.get(diff.path)
    if not write or (other.call.path and other.call.ended > call.ended and write.after != diff.after):
        return Certainty.NONE
    return write.certainty


def _rate_open_call(other: ConcurrentCall, diff: Diff, call: CallRecord) -> Certainty:
    """Return how likely a call that has not ended is to have written the file."""
    last_changed = min(diff.time or math.inf, call.ended)
    if other.call.ended or other.call.started > min(last_changed + CLOCK_SLACK_S, call.ended):
        return Certainty.NONE
    if other.call.path:
        return Certainty.EDIT_TOOL if other.call.path == diff.path else Certainty.NONE
    if diff.root not in other.call.before:  # it works in another worktree
        return Certainty.NONE
    return _certainty_of_path(diff.path, other.call, other.parsed)


def _certainty_of_diff(diff: Diff, call: CallRecord, parsed: ParsedCall) -> Certainty:
    cause = find_cause(diff, find_writers(call, parsed))
    if cause is Cause.SHELL:
        return _certainty_of_path(diff.path, call, parsed)
    return Certainty.LIKELY if cause is Cause.GIT and diff.is_committed else Certainty.NONE


def _certainty_of_path(path: str, call: CallRecord, parsed: ParsedCall) -> Certainty:
    if any(writer.effect is Effect.EDIT and writer.names(path) for writer in parsed.writers):
        return Certainty.NAMED
    effects = {writer.effect for writer in find_writers(call, parsed) if writer.paths is None}
    if Effect.EDIT in effects:
        return Certainty.LIKELY
    if Effect.UNKNOWN not in effects:
        return Certainty.NONE
    return Certainty.LIKELY if any(edits_in_place(program.argv) for program in parsed.programs) else Certainty.POSSIBLE
