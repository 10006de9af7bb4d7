"""The host waits for the person, who may have asked to be told."""

import sys

from verifier.hosts.base import Answer, Waiting
from verifier.hosts.interface import Host
from verifier.policy import sources
from verifier.record.recorder import Recorder
from verifier.report import notes
from verifier.run.notify import notify


def handle(event: Waiting, host: Host, recorder: Recorder) -> Answer:
    policy = sources.load_session_policy(recorder.state, recorder.root)
    if policy.mode == "off" or not policy.notifies_of("waiting") or not _is_ours_to_tell(event, recorder):
        return Answer()
    is_audit = policy.mode == "audit"
    trouble = ""
    if not is_audit:
        where = {"session": event.session, "root": recorder.root}
        message = {"event": "waiting", "awaits": event.awaits, "message": event.message, **where}
        trouble = notify(policy.notify, message, recorder.root)
    recorder.ledger.add_note(event.session, event.agent, event.time, notes.of_waiting(event.awaits, trouble, is_audit))
    return Answer(notice=trouble)


def _is_ours_to_tell(event: Waiting, recorder: Recorder) -> bool:
    """Installed both as a plugin and as plain hooks, two programs get each event."""
    with recorder.ledger.transaction():
        return recorder.state.claim_answer(event.name, event.awaits, origin=sys.argv[0])
