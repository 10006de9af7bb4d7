"""The hooks around prompts and calls, which guard and record."""

import contextlib

from verifier.deadline import deadline
from verifier.errors import VerifierError, fault_notice
from verifier.handlers.guard import guard_call
from verifier.handlers.push_hint import is_worth_judging
from verifier.hosts.base import (
    Answer,
    CallEnded,
    CallStarting,
    Extras,
    PromptSubmitted,
    TaskEnded,
    UnrecordedCall,
)
from verifier.hosts.interface import Host
from verifier.ledger.calls import OPEN
from verifier.policy import sources
from verifier.policy.values import Policy
from verifier.record.catch_up import CatchUp
from verifier.record.recorder import Recorder
from verifier.record.records import records_of
from verifier.secrets import masked_output

MAX_REVIEWED_CHARACTERS = 50_000  # of a prompt
HOOK_LAG_S = 1.5  # from a command's end to the start of its hook, on a busy machine
READ_EVERY = 40  # calls, so that they do not pile up for a stop


def on_prompt(event: PromptSubmitted, host: Host, recorder: Recorder) -> None:
    if recorder.ledger.calls.unread(OPEN, recorder.session):  # the person interrupted one
        CatchUp(recorder, host).with_transcript(event.transcript)
    if recorder.ledger.calls.count_ended_unread(recorder.session):
        _read_calls(recorder)  # their turn had no stop, and their output must not outlast it
    if recorder.state.first_prompt_at() is None:
        recorder.state.set_first_prompt_at(event.time)
    recorder.prompt(event.text, event.time)
    sources.capture(recorder.state, recorder.root)
    if policy := _load_policy(recorder):
        host.subscribe(recorder.session, _find_optional_events(policy))
        if policy.review and policy.mode != "off":
            prompt = masked_output(event.text[:MAX_REVIEWED_CHARACTERS])
            recorder.state.set_unreviewed_prompts([*recorder.state.unreviewed_prompts(), prompt])


def _find_optional_events(policy: Policy) -> Extras:
    if policy.mode == "off":
        return Extras()
    protect = policy.protect
    return Extras(reads=bool(protect.max_read_kb), tools=protect.confirm, waiting=policy.notifies_of("waiting"))


def on_task_ended(event: TaskEnded, host: Host, recorder: Recorder) -> None:
    CatchUp(recorder, host).task_ended(event)


def on_call_starting(event: CallStarting, host: Host, recorder: Recorder) -> Answer:
    answer = _check_call(event, host, recorder)
    if answer.decision != "block" and not isinstance(event.call, UnrecordedCall):
        for record in records_of(event, recorder.session):
            recorder.open(record)
    return answer


def _check_call(event: CallStarting, host: Host, recorder: Recorder) -> Answer:
    """Put the call to the guard, and then to the push gate."""
    policy = _load_policy(recorder)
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


def _load_policy(recorder: Recorder) -> Policy | None:
    try:
        return sources.load_session_policy(recorder.state, recorder.root)
    except ImportError:  # the dependencies are still being installed
        return None


def on_call_ended(event: CallEnded, recorder: Recorder) -> None:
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
        _read_calls(recorder)


def _read_calls(recorder: Recorder) -> None:
    """Read the stored calls into entries. A stop reads whatever is left, and tells of any fault."""
    with contextlib.suppress(ImportError, VerifierError), deadline():  # the dependencies may not be installed yet
        from verifier.attribute.calls import CallReader
        from verifier.attribute.project_files import ProjectFiles

        policy = sources.load_session_policy(recorder.state, recorder.root)
        CallReader(ProjectFiles(recorder.ledger, recorder.root, policy)).read_all()
