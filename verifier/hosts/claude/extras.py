"""Hooks that start Python only for a session that wants them, which an empty file of its name says."""

import os
import time
from contextlib import suppress

from verifier.git.worktrees import user_state_folder
from verifier.hosts.base import Extras

CALLS, WAITS = "calls", "waits"
KEPT_S = 30 * 24 * 3600  # every prompt renews its session's file


def guard(kind: str) -> str:
    """Where a client names no session, this tests for the folder, and so errs towards running the command."""
    folder = "${XDG_STATE_HOME:-$HOME/.local/state}/verifier"
    return f'[ ! -e "{folder}/{kind}/$CLAUDE_CODE_SESSION_ID" ] || '


def subscribe(session: str, extras: Extras) -> None:
    wants_calls = extras.reads or any(not glob.lower().startswith("mcp__") for glob in extras.tools)
    for kind, is_wanted in ((CALLS, wants_calls), (WAITS, extras.waiting)):
        path = f"{user_state_folder()}/{kind}/{os.path.basename(session)}"
        if is_wanted:
            _renew(path)
        elif os.path.isfile(path):
            os.remove(path)


def _renew(path: str) -> None:
    folder = os.path.dirname(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(path, "wb"):
        os.utime(path)
    for other in list(os.scandir(folder)):
        with suppress(FileNotFoundError):  # another session is tidying too
            if other.stat().st_mtime < time.time() - KEPT_S:
                os.remove(other)
