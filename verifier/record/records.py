"""A host's calls in the form that the ledger holds."""

from __future__ import annotations

from verifier.git.worktrees import real
from verifier.hosts.base import CallEnded, CallStarting, EditCall, Result, ShellCall
from verifier.ledger.calls import CallRecord
from verifier.secrets import masked, masked_in_place

MAX_LOGGED_CHARACTERS = 1_000


def records_of(event: CallStarting | CallEnded, session: str) -> list[CallRecord]:
    """One for a command, and one for each file of an edit. An MCP tool is a program that we know nothing about."""
    call = event.call
    record = CallRecord(
        id=call.id, session=session, agent=event.agent, tool=call.tool, folder=event.folder, started=event.time
    )
    if isinstance(event, CallEnded):
        record = with_result(record, event.result, event.time)._replace(
            started=event.time - (event.result.duration or 0)
        )
    if isinstance(call, EditCall):
        ids = [call.id, *(f"{call.id} {number}" for number in range(1, len(call.edits)))]
        return [record._replace(id=id, path=real(edit.path)) for id, edit in zip(ids, call.edits, strict=False)]
    if isinstance(call, ShellCall):
        return [
            record._replace(
                command=masked_in_place(call.command), dialect=call.dialect, runs_git_hooks=call.runs_git_hooks
            )
        ]
    return [record._replace(command=call.tool)]


def with_result(record: CallRecord, result: Result, when: float) -> CallRecord:
    if result.task:
        return record._replace(task_id=result.task.id, task_output=result.task.output_file)
    return record._replace(status=result.status, forgiven=result.forgiven, ended=when)


def as_logged(call: CallRecord) -> CallRecord:
    """What is kept of a call once it has been read."""
    return CallRecord(
        id=call.id,
        session=call.session,
        agent=call.agent,
        tool=call.tool,
        folder=call.folder,
        started=call.started,
        ran_from=call.ran_from,
        ended=call.ended,
        status=call.status,
        path=call.path,
        command=logged(call.command),
    )


def logged(command: str) -> str:
    return masked(command)[:MAX_LOGGED_CHARACTERS]
