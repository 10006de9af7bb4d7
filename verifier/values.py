"""What every folder may use."""

from typing import Any

Json = dict[str, Any]

MAIN = ""  # the agent that the person talks to
PERSON = ""  # the session of what is done outside any
ABSENT = "absent"  # the digest of a file that does not exist

MAX_READ_BYTES = 500_000  # a larger file goes by its size and time
MAX_COMPARED_FILES = 5_000  # and so do the changed files past these
SHA1_LENGTH = 40
MAX_OUTPUT_CHARACTERS = 400_000  # of a command's output, the end is kept


def is_unread(digest: str) -> bool:
    """True for the digest of a file past those limits: its size and time, or git's name for its blob."""
    return "@" in digest or len(digest) >= SHA1_LENGTH
