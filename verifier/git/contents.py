"""Small facts of files and texts."""

import os
import zlib

from checks.model import CUT_MARK
from verifier.system import change_time
from verifier.values import MAX_OUTPUT_CHARACTERS


def digest_of(content: bytes) -> str:
    """Return a short mark by which a text is known again. Ledgers hold such marks, so it must stay as it is."""
    content = content.replace(b"\r\n", b"\n")
    return f"{zlib.crc32(content):08x}{zlib.adler32(content):08x}{len(content):x}"


def changed_at(path: str) -> float:
    """By ctime, which no command can set back. A deleted file goes by the nearest folder that is left."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return change_time(os.lstat(path))


def read_end(path: str, limit: int = MAX_OUTPUT_CHARACTERS - len(CUT_MARK)) -> str:
    """The last `limit` bytes of a command's saved output; empty where the file is gone."""
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        skipped = file.seek(max(0, os.path.getsize(path) - limit))
        text = file.read(limit).decode(errors="replace")
    return CUT_MARK + text if skipped else text
