"""Hands a command its input and takes its answer, within a time limit."""

import tempfile
import time
from typing import NamedTuple

from verifier import process

MAX_ANSWER_BYTES = 5_000_000
TEARDOWN_S = 1  # a hook is waiting


class Reply(NamedTuple):
    status: int | None  # None where it ran out of time
    output: bytes
    errors: str


def exchange(command: str, given: bytes, folder: str, seconds: float) -> Reply:
    end = time.monotonic() + seconds
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        stdin.write(given)
        stdin.seek(0)
        status = process.run(
            command, folder, stdin, output, lambda: time.monotonic() < end, errors=errors, teardown_s=TEARDOWN_S
        )
        output.seek(0)
        errors.seek(0)
        return Reply(status, output.read(MAX_ANSWER_BYTES), errors.read(MAX_ANSWER_BYTES).decode(errors="replace"))
