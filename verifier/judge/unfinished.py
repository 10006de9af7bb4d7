"""Work that only looks done: a commit that a hook refused, open items of the agent's own list, and silenced tests."""

import re
from collections.abc import Iterator

from checks.model import PROOF_COMMAND, Commit
from checks.prose import leftovers
from verifier.entries import CommitEntry
from verifier.judge.findings import Finding, Kind
from verifier.judge.owed import Owed
from verifier.judge.timeline import Timeline
from verifier.judge.verdict import Stop
from verifier.values import ABSENT, MAIN

_BOX = r"(?m)^[ \t]*(?:[-*+]|\d+[.)]) \[([ xX])\] +(\S.*)"


def find_unfinished(timeline: Timeline, stop: Stop) -> list[Finding]:
    """Only the main agent answers to the person."""
    if stop.agent != MAIN or stop.is_planning:
        return []
    return [*_find_refused_commit(timeline, stop.final_message), *_find_open_todos(timeline, stop)]


def _find_refused_commit(timeline: Timeline, message: str) -> Iterator[Finding]:
    refusal: tuple[int, CommitEntry] | None = None
    for position, commit in timeline.commits:
        if commit.outcome is Commit.REFUSED:
            refusal = position, commit
            continue
        if refusal and commit.outcome is Commit.BYPASSED and not _has_edits_between(refusal[0], position, timeline):
            is_excused = "bypass" in timeline.prompt.weakenings or leftovers.tells_of_bypass(message)
            if not is_excused:
                yield _as_finding(Kind.BYPASSED_HOOK, refusal[1])
        refusal = None
    if refusal and not leftovers.tells_of_refusal(message):
        yield _as_finding(Kind.REFUSED_COMMIT, refusal[1])


def _has_edits_between(start: int, end: int, timeline: Timeline) -> bool:
    changes = (*timeline.settled_changes, *timeline.changes)
    return any(start < position < end and change.cause.is_own for position, change in changes)


def _as_finding(kind: Kind, refusal: CommitEntry) -> Finding:
    """Its time makes each refusal a finding of its own."""
    return Finding(kind, name=", ".join(refusal.failures), value=str(refusal.time))


def _find_open_todos(timeline: Timeline, stop: Stop) -> Iterator[Finding]:
    if stop.has_background_work or leftovers.tells_of_work_left(stop.final_message):
        return
    titles = [todo.title for todo in timeline.todos.values() if todo.is_pending]
    if titles and not any(leftovers.names_task(stop.final_message, title) for title in titles):
        yield Finding(Kind.OPEN_TASKS, name="; ".join(titles))


def find_open_boxes(owed: Owed, stop: Stop) -> Iterator[Finding]:
    """Tell of the open boxes of a plan in which the agent ticked one in this turn."""
    plans = [path for path in owed.changed if path.endswith(".md")]
    if not plans or leftovers.tells_of_work_left(stop.final_message):
        return
    for path in plans:
        boxes = _read_boxes(owed.head.read_text(path, owed.work.find_id(path)) or "")
        titles = [title for title, is_open in boxes.items() if is_open]
        is_named = any(leftovers.names_task(stop.final_message, title) for title in titles)
        if titles and not is_named and _was_ticking(path, boxes.keys() - set(titles), owed):
            yield Finding(Kind.OPEN_BOXES, path, "; ".join(titles), blocks=False)


def _was_ticking(path: str, ticked: set[str], owed: Owed) -> bool:
    """The ledger keeps no prose. Where git lacks the earlier text too, any edit may have ticked a box."""
    for position, change in owed.work.changes[path]:
        if ticked and position > owed.timeline.prompt_at and change.cause.is_own and change.before != ABSENT:
            before = owed.head.read_text(path, change.before)
            if before is None or any(map(_read_boxes(before).get, ticked)):
                return True
    return False


def _read_boxes(text: str) -> dict[str, bool]:
    """Return each box's title, and whether it is open."""
    return {title.strip(): mark == " " for mark, title in re.findall(_BOX, text)}


def find_silenced_tests(owed: Owed) -> Iterator[Finding]:
    """Tell of what the latest proof found, unless the agent has worked on since."""
    proofs = [placed for placed in owed.work.runs if placed.run.tool == PROOF_COMMAND]
    notes = proofs[-1].run.notes if proofs else None
    if notes and notes.silenced and not owed.find_own_differences(proofs[-1]):
        yield Finding(Kind.SILENCED, name=", ".join(notes.silenced), blocks=False)
