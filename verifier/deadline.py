"""A hook never hangs, and nor does any part of its work that has a time of its own."""

import _thread
import contextlib
import signal
import threading
import time
from collections.abc import Iterator

from verifier.errors import VerifierError

DEADLINE_S = 8
AT_ONCE_S = 0.001


class OutOfTime(BaseException):
    """Not an `Exception`, so that no library takes it for one of its own."""


def deadline(extra_s: int = 0) -> contextlib.AbstractContextManager[None]:
    return time_limit(DEADLINE_S + extra_s, "no verdict")


@contextlib.contextmanager
def time_limit(seconds: float, failure: str) -> Iterator[None]:
    """Raise VerifierError where the block takes longer. A limit around this one rings once this one has ended."""
    clock = _alarm if hasattr(signal, "setitimer") else _timer
    try:
        with clock(seconds):
            yield
    except OutOfTime as error:
        raise VerifierError(f"{failure} within {seconds:g} s") from error


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    signal.signal(signal.SIGALRM, _ring)
    started = time.monotonic()
    outer_s, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        if outer_s:
            signal.setitimer(signal.ITIMER_REAL, max(AT_ONCE_S, outer_s - (time.monotonic() - started)))


@contextlib.contextmanager
def _timer(seconds: float) -> Iterator[None]:
    """Windows has no alarm, and never sends SIGTERM. This breaks off no wait, so each needs a limit of its own."""
    handler = signal.signal(signal.SIGTERM, _ring)
    timer = threading.Timer(seconds, _thread.interrupt_main, (signal.SIGTERM,))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGTERM, handler)


def _ring(*_: object) -> None:
    raise OutOfTime
