"""Runs a command so that nothing it started outlives it, or us."""

import shutil
import subprocess
import threading
from collections.abc import Callable
from typing import IO

# It waits for its input to close, which happens even if we are killed outright.
# A test may give its server or browser a process group of its own, so those of all descendants are ended too.
WATCHDOG = """
read -r _
kill -s 0 -- "-$0" || exit
others=$(ps -A -o pid= -o ppid= -o pgid= | awk -v ours="$0" '
    { parent[$1] = $2; group[$1] = $3 }
    END {
        for (pid in parent)
            for (up = pid; up > 1 && up in parent; up = parent[up])
                if (group[up] == ours) print -group[pid]
    }
' | sort -u)
kill -s TERM -- "-$0" $others
sleep 0.2
kill -s KILL -- "-$0" $others
"""
TICK_S = 0.25


def run(
    command: str,
    folder: str,
    stdin: IO[bytes] | None,
    output: IO[bytes],
    keep_waiting: Callable[[], bool],
    *,
    errors: IO[bytes] | None = None,
) -> int | None:
    """The exit status, or None where `keep_waiting` said no."""
    shell = shutil.which("bash") or "sh"
    with subprocess.Popen(
        [shell, "-c", command],
        cwd=folder,
        stdin=stdin or subprocess.DEVNULL,
        stdout=output,
        stderr=errors or output,
        start_new_session=True,
    ) as process:
        watchdog = [shell, "-c", WATCHDOG, str(process.pid)]
        try:
            with subprocess.Popen(
                watchdog, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL, start_new_session=True
            ):
                waiter = threading.Thread(target=process.wait)  # `wait` with a timeout polls, and is up to 50 ms late
                waiter.start()
                while keep_waiting():
                    waiter.join(TICK_S)
                    if not waiter.is_alive():
                        return process.returncode
                return None
        finally:
            process.kill()
