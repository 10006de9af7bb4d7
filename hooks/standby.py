"""Keeps our modules loaded while a host runs, and answers the events that its hooks hand over.

Nothing depends on its being alive. What it keeps between events is code, and the results of pure functions.
"""

import contextlib
import fcntl
import gc
import io
import marshal
import os
import resource
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator

import verifier.handlers.judged_stop  # noqa: F401  (so that the first stop is quick too)
from hooks import handover
from verifier.handlers import dispatch

MAX_IDLE_S = 15 * 60
MAX_GROWTH = 3  # times the memory that it starts with; all the dependencies together fit within that
LOOK_AROUND_S = 1
LITTER_S = 24 * 3600  # a standby that was killed leaves its socket behind
ROOT = os.path.dirname(os.path.dirname(__file__))
LOCK = f"{ROOT}/hooks/requirements.lock"


class Standby:
    def __init__(self, data: str, listener: socket.socket) -> None:
        self.data, self.listener = data, listener
        self.path, self.host = handover.socket_path(data), int(os.environ[handover.HOST_PID])
        self.socket_file = os.stat(self.path)
        self.max_memory = MAX_GROWTH * _peak_memory()
        self.last_event = time.monotonic()

    def is_needed(self) -> bool:
        return (
            self.owns_socket()
            and _is_running(self.host)
            and time.monotonic() - self.last_event < MAX_IDLE_S
            and _peak_memory() < self.max_memory
            and not _was_updated_since(self.socket_file.st_ctime)
        )

    def owns_socket(self) -> bool:
        """A newer standby takes its place."""
        try:
            return os.path.samestat(os.stat(self.path), self.socket_file)
        except FileNotFoundError:
            return False

    def take_an_event(self) -> None:
        with self.listener.accept()[0] as connection, connection.makefile("rb") as requests:
            connection.settimeout(LOOK_AROUND_S)
            if not self._is_shown_the_key(connection):
                return
            connection.sendall(b"!")
            request = marshal.load(requests)
            if request["installation"] != handover.INSTALLATION:
                os.remove(self.path)
                return
            connection.settimeout(None)
            with _ending_with_the_hook(connection) if request["may_run_steps"] else contextlib.nullcontext():
                answer = _answer(request)
            connection.sendall(marshal.dumps(answer))
        self.last_event = time.monotonic()
        gc.collect()

    def _is_shown_the_key(self, connection: socket.socket) -> bool:
        """A command in a sandbox may reach the socket, and must not get out this way."""
        _, passed, _, _ = socket.recv_fds(connection, bufsize=1, maxfds=1)
        if not passed:
            return False
        try:
            is_writable = fcntl.fcntl(passed[0], fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDWR
            return is_writable and os.path.samestat(os.fstat(passed[0]), os.stat(handover.key_path(self.data)))
        finally:
            os.close(passed[0])


def stand_by(data: str) -> None:
    gc.freeze()
    with _listening_at(handover.socket_path(data)) as listener:
        standby = Standby(data, listener)
        try:
            while standby.is_needed():
                with contextlib.suppress(TimeoutError, ConnectionError, EOFError):  # no hook came, or it gave up
                    standby.take_an_event()
        finally:
            if standby.owns_socket():
                os.remove(standby.path)


def _listening_at(path: str) -> socket.socket:
    folder = os.path.dirname(path)
    with contextlib.suppress(FileExistsError):
        os.mkdir(folder, mode=0o700)
    for other in list(os.scandir(folder)):
        with contextlib.suppress(FileNotFoundError):  # another standby is tidying too
            if other.path == path or other.stat().st_mtime < time.time() - LITTER_S:
                os.remove(other)
    listener = socket.socket(socket.AF_UNIX)
    listener.settimeout(LOOK_AROUND_S)
    handover.at_socket(listener.bind, path)
    listener.listen()
    return listener


def _answer(request: "handover.Request") -> str:
    for name in os.environ.keys() - request["environment"].keys():
        del os.environ[name]
    os.environ.update(request["environment"].items() - os.environ.items())
    with contextlib.chdir(request["folder"]), contextlib.redirect_stdout(io.StringIO()) as printed:
        dispatch.main(request["payload"], *request["arguments"], start_up_s=request["start_up_s"])
    return printed.getvalue()


@contextlib.contextmanager
def _ending_with_the_hook(connection: socket.socket) -> Iterator[None]:
    """A host kills a hook that it has given up on, and then the steps that the hook runs must end too."""
    is_answered = threading.Event()

    def watch() -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])  # the deadline is for the other thread
        with contextlib.suppress(ConnectionError):
            connection.recv(1)
        if not is_answered.is_set():
            os._exit(0)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        is_answered.set()
        connection.shutdown(socket.SHUT_RD)
        watcher.join()


def _was_updated_since(start: float) -> bool:
    paths = [getattr(module, "__file__", None) or "" for module in sys.modules.values()]
    ours = [path for path in paths if path.startswith(f"{ROOT}/")]
    return any(os.stat(path).st_ctime > start for path in [LOCK, *ours])


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
