"""A folder to work in that does not outlive us, and the running of a command from it."""

import contextlib
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from verifier import process
from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.system import TEARDOWN_S, find_bash

# It waits for its input to close, which happens even if we are killed outright; then for the tests to be killed.
WATCHDOG = f'read -r _ || sleep {TEARDOWN_S + 1}; chmod -R u+rwX "$0"; rm -rf "$0"'
OUTPUT = "output.txt"


class Launch(NamedTuple):
    command: str
    folder: str
    environment: Mapping[str, str] = {}  # on top of ours


@contextlib.contextmanager
def scratch_folder() -> Iterator[str]:
    if not (bash := find_bash()):
        raise VerifierError("a proof needs Git Bash, which comes with Git for Windows")
    folder = tempfile.mkdtemp(prefix="verify-")
    with subprocess.Popen(
        [bash, "-c", WATCHDOG, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        try:
            yield worktrees.real(folder)
        finally:
            watchdog.communicate(b"done\n")


def execute(launch: Launch, out: str, keep_waiting: Callable[[], bool]) -> int | None:
    """The exit status, or None where `keep_waiting` said no. The output is left in the folder `out`."""
    # From a file, since a command line shows in `ps`, and the variables may hold secrets.
    exports = (f"export {name}={shlex.quote(value)}\n" for name, value in launch.environment.items())
    Path(out, "run.sh").write_bytes(os.fsencode("".join([*exports, launch.command, "\n"])))
    with Path(out, OUTPUT).open("wb") as output:
        return process.run(f". {shlex.quote(f'{out}/run.sh')}", launch.folder, None, output, keep_waiting)


def read_text(folder: str, name: str) -> str:
    """Empty for a file that the run did not get as far as writing."""
    path = Path(folder, name)
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
