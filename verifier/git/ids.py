"""Names a file on the disk as git would, but without git: `git hash-object` runs the repository's filters."""

import hashlib
import os
import stat

from verifier.values import ABSENT, EXECUTABLE, LINK, MAX_READ_BYTES, PLAIN, make_up_id

MAX_HASHED_BYTES = 10_000_000  # 20 ms


def hash_blob(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def read_file_id(path: str, mode: str = "", max_bytes: int = MAX_HASHED_BYTES) -> str:
    """Return the file's id. A larger one goes by its size and times, of which no command can set back both."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return f"{LINK} {hash_blob(os.fsencode(os.readlink(path)))}"
        if not stat.S_ISREG(status.st_mode):
            return ABSENT
        mode = mode or (EXECUTABLE if status.st_mode & stat.S_IXUSR else PLAIN)
        if status.st_size > max_bytes or not os.access(path, os.R_OK):
            return make_up_id(f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}", mode)
        with open(path, "rb") as file:
            return f"{mode} {hash_blob(file.read())}"
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return ABSENT


def read_small_file(path: str) -> bytes | None:
    """Return what a plain file holds, unless it is too large to be compared."""
    if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        content = file.read(MAX_READ_BYTES + 1)
    return content if len(content) <= MAX_READ_BYTES else None
