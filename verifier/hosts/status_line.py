"""What a host tells the command of its status line."""

import json
from typing import TextIO

from verifier.system import has_input

WAIT_S = 0.05  # any other caller may leave standard input open, and write nothing


def read_session_id(stdin: TextIO | None) -> str:
    """Empty where the caller is no status line."""
    if not stdin or stdin.isatty() or not has_input(stdin, WAIT_S):
        return ""
    try:
        return str(json.load(stdin)["session_id"])
    except (ValueError, LookupError, TypeError):
        return ""
