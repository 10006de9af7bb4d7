"""A command in the background has ended."""

from verifier.hosts.base import (
    Answer,
    TaskEnded,
)
from verifier.hosts.interface import Host
from verifier.record.catch_up import CatchUp
from verifier.record.recorder import Recorder


def handle(event: TaskEnded, host: Host, recorder: Recorder) -> Answer:
    CatchUp(recorder, host).task_ended(event)
    return Answer()
