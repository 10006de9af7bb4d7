"""Runs a command so that nothing it started outlives it, or us."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from typing import IO

from verifier.system import TEARDOWN_S, ProcessTree, Streams

TICK_S = 0.25
POLL_S = 0.05


def run(
    command: str,
    folder: str,
    stdin: IO[bytes] | None,
    output: IO[bytes],
    keep_waiting: Callable[[], bool],
    *,
    errors: IO[bytes] | None = None,
    teardown_s: float = TEARDOWN_S,
    variables: Mapping[str, str] | None = None,
) -> int | None:
    """Returns the exit status, or None where `keep_waiting` said no.

    A command that is cut short is interrupted as by Ctrl-C, and has `teardown_s` to clean up before it is killed.
    """
    streams = Streams(stdin or subprocess.DEVNULL, output, errors or output)
    tree = ProcessTree(command, folder, streams, {**os.environ, **(variables or {})})
    try:
        return _wait_for_status(tree, keep_waiting)
    finally:
        try:
            if tree.shell.returncode is None:
                _interrupt_and_wait(tree, teardown_s)
        finally:
            tree.kill()


def _wait_for_status(tree: ProcessTree, keep_waiting: Callable[[], bool]) -> int | None:
    waiter = threading.Thread(target=tree.shell.wait)  # `wait` with a timeout polls, and is up to 50 ms late
    waiter.start()
    while keep_waiting():
        waiter.join(TICK_S)
        if not waiter.is_alive():
            return tree.shell.returncode
    return None


def _interrupt_and_wait(tree: ProcessTree, seconds: float) -> None:
    """Waits for the whole tree, since a wrapper such as npm may end before the tests that it started."""
    end = time.monotonic() + seconds
    tree.interrupt()
    while tree.is_running() and time.monotonic() < end:
        time.sleep(POLL_S)
