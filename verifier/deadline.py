"""A hook never hangs, and nor does any part of its work that has a time of its own."""

import contextlib
from collections.abc import Iterator

from verifier.errors import VerifierError
from verifier.system import alarm

DEADLINE_S = 8


class OutOfTime(BaseException):
    """Not an `Exception`, so that no library takes it for one of its own."""


def deadline(extra_s: int = 0) -> contextlib.AbstractContextManager[None]:
    return time_limit(DEADLINE_S + extra_s, "no verdict")


@contextlib.contextmanager
def time_limit(seconds: float, failure: str) -> Iterator[None]:
    """Raise VerifierError where the block takes longer. A limit around this one rings once this one has ended."""
    try:
        with alarm(seconds, _ring):
            yield
    except OutOfTime as error:
        raise VerifierError(f"{failure} within {seconds:g} s") from error


def _ring(*_: object) -> None:
    raise OutOfTime
