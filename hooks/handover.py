"""Hands an event to the host's standby, which has our modules loaded. After any fault, the hook does the work itself.

Every hook comes through here, so only the cheapest modules are imported.
"""

import marshal
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypedDict

    class Request(TypedDict):
        installation: tuple[str, str]
        folder: str
        environment: dict[str, str]
        arguments: list[str]
        payload: bytes
        start_up_s: float
        may_run_steps: bool


HOST_PID = "VERIFIER_HOST_PID"
SWITCH = "VERIFIER_STANDBY"
PATIENCE_S = 0.03  # for a standby that is busy with another event; about what it saves around a call
FD_BYTES = 4
# Containers may share the data folder, and give their hosts the same pid.
OWN_FILE_SYSTEM = "/proc/self/ns/mnt" if sys.platform == "linux" else "/"
INSTALLATION = (sys.executable, __file__)


def is_wanted() -> bool:
    return HOST_PID in os.environ and os.environ.get(SWITCH) != "off" and hasattr(os, "fork")


def socket_path(data: str) -> str:
    return f"{data}/standby/{int(os.environ[HOST_PID])}-{os.stat(OWN_FILE_SYSTEM).st_ino}"


def key_path(data: str) -> str:
    """The file that names the hooks' Python. Whoever may write it can already run anything as a hook."""
    return f"{data}/python"


def at_socket(action: "Callable[[str], None]", path: str) -> None:
    """An address holds only about a hundred bytes, so it is given from its own folder."""
    here = os.getcwd()
    os.chdir(os.path.dirname(path))
    try:
        action(os.path.basename(path))
    finally:
        os.chdir(here)


def answer_to(payload: bytes, data: str, *, may_run_steps: bool) -> str | None:
    """What the hook is to print, or None if no standby gave an answer."""
    try:
        request: Request = {
            "installation": INSTALLATION,
            "folder": os.getcwd(),
            "environment": dict(os.environ),
            "arguments": sys.argv[1:],
            "payload": payload,
            "start_up_s": time.process_time(),
            "may_run_steps": may_run_steps,
        }
        return _ask(request, data)
    except (OSError, EOFError, ValueError):
        return None


def _ask(request: "Request", data: str) -> str:
    import _socket

    connection = _socket.socket(_socket.AF_UNIX)
    with open(connection.fileno(), "rb", closefd=False) as replies, open(key_path(data), "r+b") as key:
        connection.settimeout(PATIENCE_S)
        at_socket(connection.connect, socket_path(data))
        passed_key = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, key.fileno().to_bytes(FD_BYTES, sys.byteorder))
        connection.sendmsg([b"?"], [passed_key])
        connection.recv(1)  # it gets the event only once it is ready for it, so that we never both handle one
        connection.settimeout(None)
        connection.sendall(marshal.dumps(dict(request)))
        return str(marshal.load(replies))


def start_standby(data: str) -> None:
    import contextlib
    import subprocess

    entry = os.path.join(os.path.dirname(__file__), "entry.py")
    with contextlib.suppress(OSError):
        subprocess.Popen(
            [sys.executable, "-I", "-S", "-X", "utf8", entry, data, "standby"],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # a host waits until the hook's own are closed
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
