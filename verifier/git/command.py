"""Runs git. Nothing of git's is written or locked, and no program that a repository names is started."""

import os
import subprocess
import weakref
from collections.abc import Sequence

from verifier.errors import VerifierError

TIMEOUT_S = 4
# Set for a git hook, these would point every `git -C` at one repository.
LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
NO_LAZY_FETCH = "GIT_NO_LAZY_FETCH"  # or a partial clone would go to the network for an object that it lacks
NO_MONITOR = "core.fsmonitor="  # git starts that program whenever it reads the index


class GitTimeoutError(VerifierError):
    pass


def git(
    root: str,
    *arguments: str,
    stdin: bytes = b"",
    statuses: tuple[int, ...] = (0,),
    settings: Sequence[str] = (),
    timeout_s: int = TIMEOUT_S,
) -> list[str]:
    """Return the NUL-separated records that git prints."""
    command = _build_command(root, arguments, settings)
    try:
        done = subprocess.run(command, env=_build_environment(), input=stdin, capture_output=True, timeout=timeout_s)
    except FileNotFoundError:
        raise VerifierError("git is not on PATH") from None
    except subprocess.TimeoutExpired:
        raise GitTimeoutError(f"git {arguments[0]} took more than {timeout_s} s") from None
    if done.returncode not in statuses:
        complaint = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise VerifierError(f"git {arguments[0]} failed: {complaint}")
    return [record for record in os.fsdecode(done.stdout).split("\0") if record]


class BlobReader:
    """Reads any number of a repository's blobs through one process."""

    def __init__(self, root: str) -> None:
        self._process = subprocess.Popen(
            _build_command(root, ("cat-file", "--batch")),
            env=_build_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, self._process.communicate)

    def read(self, name: str) -> bytes | None:
        """Return None where git has no such blob."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            os.write(requests.fileno(), os.fsencode(f"{name}\n"))
        except OSError:  # git has refused the repository, or has met an object that a partial clone lacks
            return None
        *_, size = replies.readline().split() or [b""]
        if not size.isdigit():
            return None
        return replies.read(int(size) + 1).removesuffix(b"\n")


def _build_command(root: str, arguments: Sequence[str], settings: Sequence[str] = ()) -> list[str]:
    overrides = [word for setting in (NO_MONITOR, *settings) for word in ("-c", setting)]
    return ["git", "--no-optional-locks", *overrides, "-C", root, *arguments]


def _build_environment() -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in LOCATIONS}
    return {NO_LAZY_FETCH: "1"} | environment
