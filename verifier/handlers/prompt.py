"""A prompt: the last turn's calls are closed, and the policy is as the person has left it."""

from verifier.handlers import echoes
from verifier.handlers.recording import load_policy, read_calls
from verifier.hosts.base import (
    Answer,
    Extras,
    PromptSubmitted,
)
from verifier.hosts.interface import Host
from verifier.ledger.calls import OPEN
from verifier.policy import sources
from verifier.policy.values import Policy
from verifier.record.catch_up import CatchUp
from verifier.record.prompts import record_prompt
from verifier.record.recorder import Recorder
from verifier.secrets import masked_output

MAX_REVIEWED_CHARACTERS = 50_000  # of a prompt


def handle(event: PromptSubmitted, host: Host, recorder: Recorder) -> Answer:
    if echoes.is_echo(event.text, recorder.state):
        return Answer()
    event = echoes.without_the_agents_words(event, recorder.state)
    if recorder.ledger.calls.unread(OPEN, recorder.session):  # the person interrupted one
        CatchUp(recorder, host).with_transcript(event.transcript)
    if recorder.ledger.calls.count_ended_unread(recorder.session):
        read_calls(recorder)  # their turn had no stop, and their output must not outlast it
    if recorder.state.first_prompt_at() is None:
        recorder.state.set_first_prompt_at(event.time)
    record_prompt(recorder, event.text, event.time)
    sources.capture(recorder.state, recorder.root)
    if policy := load_policy(recorder):
        host.subscribe(recorder.session, _find_optional_events(policy))
        if policy.review and policy.mode != "off":
            prompt = masked_output(event.text[:MAX_REVIEWED_CHARACTERS])
            recorder.state.set_unreviewed_prompts([*recorder.state.unreviewed_prompts(), prompt])
    return Answer()


def _find_optional_events(policy: Policy) -> Extras:
    if policy.mode == "off":
        return Extras()
    protect = policy.protect
    return Extras(reads=bool(protect.max_read_kb), tools=protect.confirm, waiting=policy.notifies_of("waiting"))
