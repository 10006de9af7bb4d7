"""After a call: its result is recorded."""

from verifier.handlers.recording import read_calls
from verifier.hosts.base import (
    Answer,
    CallEnded,
)
from verifier.hosts.interface import Host
from verifier.record.recorder import Recorder
from verifier.record.records import records_of

HOOK_LAG_S = 1.5  # from a command's end to the start of its hook, on a busy machine
READ_EVERY = 40  # calls, so that they do not pile up for a stop


def handle(event: CallEnded, host: Host, recorder: Recorder) -> Answer:
    event = recorder.identified(event)
    if event.result.duration and recorder.ledger.calls.was_read_without_status(event.call.id):
        # It ran on past a stop, which had to take it for lost.
        event = event._replace(call=event.call._replace(id=f"{event.call.id} after a stop"))
    for record in records_of(event, recorder.session):
        if event.result.is_refused:
            recorder.drop(record.id)
        elif record.task_id:
            recorder.send_to_background(record)
        elif event.result.duration is None:
            recorder.close(record, event.result.output)
        else:
            recorder.close(record._replace(ran_from=record.started - HOOK_LAG_S), event.result.output)
    if recorder.ledger.calls.count_ended_unread(recorder.session) >= READ_EVERY:
        read_calls(recorder)
    return Answer()
