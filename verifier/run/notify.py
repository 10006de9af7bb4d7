"""Hands a message to the user's own `notify` command."""

import json

from verifier.run.exchange import exchange
from verifier.values import Json

TIME_LIMIT_S = 3


def notify(command: str, message: Json, folder: str) -> str:
    """Send the message, and return what went wrong, if anything. A verdict never depends on it."""
    status = exchange(command, f"{json.dumps(message)}\n".encode(), folder, TIME_LIMIT_S).status
    if status is None:
        return f"The verifier's notify command was stopped after {TIME_LIMIT_S} s."
    return f"The verifier's notify command exited with status {status}." if status else ""
