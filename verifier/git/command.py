"""Runs git for a hook, which cannot wait for GitPython to load. Nothing of git's is written or locked."""

import os
import subprocess

from verifier.errors import VerifierError

TIMEOUT_S = 4
# Set for a git hook, these would point every `git -C` at one repository.
LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def git(root: str, *arguments: str, stdin: bytes = b"", statuses: tuple[int, ...] = (0,)) -> list[str]:
    """The NUL-separated records that git prints."""
    command = ["git", "--no-optional-locks", "-C", root, *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in LOCATIONS}
    try:
        done = subprocess.run(command, env=environment, input=stdin, capture_output=True, timeout=TIMEOUT_S)
    except FileNotFoundError:
        raise VerifierError("git is not on PATH") from None
    except subprocess.TimeoutExpired:
        raise VerifierError(f"git {arguments[0]} took more than {TIMEOUT_S} s") from None
    if done.returncode not in statuses:
        complaint = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise VerifierError(f"git {arguments[0]} failed: {complaint}")
    return [record for record in os.fsdecode(done.stdout).split("\0") if record]
