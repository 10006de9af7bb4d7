"""Takes the secrets out of an entry on its way into the ledger."""

import zlib

from checks.model import Failure, Run, Selection
from verifier.entries import CommitEntry, Entry, RunEntry, Todo, TodoEntry
from verifier.secrets import masked

MAX_COMMAND_CHARACTERS = 1_000
VARIANTS = 4_096  # enough to tell a test's cases apart, and too few to tell the secret


def masked_entry(entry: Entry) -> Entry:
    match entry:
        case RunEntry():
            return entry._replace(run=_masked_run(entry.run))
        case CommitEntry():
            return entry._replace(failures=tuple(map(masked, entry.failures)))
        case TodoEntry():
            return entry._replace(todos=tuple(map(_masked_todo, entry.todos)))
    return entry


def _masked_todo(todo: Todo) -> Todo:
    return todo._replace(id=masked(todo.id), title=masked(todo.title))


def _masked_run(run: Run) -> Run:
    return run._replace(
        command=masked(run.command)[:MAX_COMMAND_CHARACTERS],
        evidence=masked(run.evidence),
        doubt=masked(run.doubt),
        failures=tuple(map(_masked_failure, run.failures)),
        selection=_masked_selection(run.selection),
        notes=run.notes and run.notes._replace(lines=tuple(map(masked, run.notes.lines))),
    )


def _masked_failure(failure: Failure) -> Failure:
    """A new failure must not pass for an old one because both have the same mask."""
    name = masked(failure.name)
    if name == failure.name:
        return failure
    return failure._replace(name=name, variant=1 + zlib.crc32(failure.name.encode(errors="replace")) % VARIANTS)


def _masked_selection(selection: Selection) -> Selection:
    tests = (test.partition("::") for test in selection.tests)
    return selection._replace(
        names=tuple(map(masked, selection.names)),
        tests=tuple(path + separator + masked(name) for path, separator, name in tests),
        narrowed_by=tuple(map(masked, selection.narrowed_by)),
        widened_by=tuple(map(masked, selection.widened_by)),
        tightened_by=tuple(map(masked, selection.tightened_by)),
        in_doubt=tuple(map(masked, selection.in_doubt)),
    )
