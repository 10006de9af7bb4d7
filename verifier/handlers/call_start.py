"""Before a call: it is guarded, gated and recorded."""

from verifier.errors import fault_notice
from verifier.handlers.guard import guard_call
from verifier.handlers.push_hint import is_worth_judging
from verifier.handlers.recording import load_policy
from verifier.hosts.base import (
    Answer,
    CallStarting,
    UnrecordedCall,
)
from verifier.hosts.interface import Host
from verifier.policy.values import Policy
from verifier.record.recorder import Recorder
from verifier.record.records import records_of


def handle(event: CallStarting, host: Host, recorder: Recorder) -> Answer:
    answer = _check_call(event, host, recorder)
    if answer.decision != "block" and not isinstance(event.call, UnrecordedCall):
        for record in records_of(event, recorder.session):
            recorder.open(record)
    return answer


def _check_call(event: CallStarting, host: Host, recorder: Recorder) -> Answer:
    """Put the call to the guard, and then to the push gate."""
    policy = load_policy(recorder)
    if not policy or policy.mode == "off":
        return Answer()
    of_guard = guard_call(event, host, recorder, policy)
    if of_guard.decision == "block" or not is_worth_judging(event.call, policy.gates):
        return of_guard
    of_gate = _judge_push(event, host, recorder, policy)
    if of_gate.decision == "block":
        return of_gate
    return of_guard.with_notices(of_gate.notice)


def _judge_push(event: CallStarting, host: Host, recorder: Recorder, policy: Policy) -> Answer:
    """Judge what the call would push. A fault lets the call through, and is told."""
    try:
        from verifier.handlers.push import judge_call

        return judge_call(event, host, recorder, policy)
    except Exception as error:
        return Answer(notice=fault_notice(error, recorder.ledger.folder))
