"""What a file holds, as a short digest."""

import os
import stat
import zlib

from checks.file_table import is_kept
from checks.model import CUT_MARK
from verifier.values import ABSENT, MAX_OUTPUT_CHARACTERS, MAX_READ_BYTES


def digest_of(content: bytes) -> str:
    """Two checksums and a length: enough against accidents, which is all that the gate guards against."""
    content = content.replace(b"\r\n", b"\n")
    return f"{zlib.crc32(content):08x}{zlib.adler32(content):08x}{len(content):x}"


def digest_of_file(path: str, kept: dict[str, bytes], max_bytes: int = MAX_READ_BYTES) -> str:
    """A large file, or one that cannot be read, goes by size and time. Content worth keeping is put in `kept`."""
    try:
        status = os.lstat(path)
    except OSError:
        return ABSENT
    if stat.S_ISLNK(status.st_mode):
        return digest_of(os.fsencode(os.readlink(path)))
    if not stat.S_ISREG(status.st_mode):
        return ABSENT
    if status.st_size > max_bytes or not os.access(path, os.R_OK):
        return f"{status.st_size}@{status.st_mtime_ns}"
    with open(path, "rb") as file:
        content = file.read()
    digest = digest_of(content)
    if is_kept(path):
        kept[digest] = content
    return digest


def changed_at(path: str) -> float:
    """By ctime, which no command can set back. A deleted file goes by the nearest folder that is left."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_ctime


def read_end(path: str, limit: int = MAX_OUTPUT_CHARACTERS - len(CUT_MARK)) -> str:
    """The last `limit` bytes of a command's saved output; empty where the file is gone."""
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        skipped = file.seek(max(0, os.path.getsize(path) - limit))
        text = file.read(limit).decode(errors="replace")
    return CUT_MARK + text if skipped else text
