"""Has coverage.py trace the changed files, and saves their lines however the process ends."""

from __future__ import annotations

import atexit
import json
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from . import probe

_exit = os._exit


def start() -> None:
    sys.path.append(f"{probe.OUT}/lent")  # last, since the project's own is compiled for its Python
    import coverage

    sys.path.pop()
    own = [re.sub(r"[\[\]*?]", "?", path) for path in probe.SETTINGS["measured"]]
    installed = {f"*/*-packages{path[slash.start() :]}" for path in own for slash in re.finditer("/", path)}
    tracer = coverage.Coverage(data_file=None, config_file=False, include=[*own, *installed])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if sys.version_info >= (3, 12) and coverage.version_info >= (7, 9):
            tracer.set_option("run:core", "sysmon")
        tracer.start()
    # A second tracer would pause this one.
    coverage.Coverage.start = lambda self: probe.note("own coverage")  # type: ignore[method-assign]

    def save() -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = tracer.get_data()
        lines = {path: data.lines(path) for path in data.measured_files() if data.lines(path)}
        name = f"{probe.OUT}/lines-{os.urandom(8).hex()}"
        with open(name, "w", encoding="utf-8") as file:
            json.dump(lines, file)
        os.rename(name, f"{name}.json")

    def exit_at_once(status: int) -> NoReturn:
        try:
            save()
        finally:
            _exit(status)

    def terminate(number: int, frame: Any) -> None:
        signal.signal(number, signal.SIG_DFL)
        try:
            save()
        finally:
            os.kill(os.getpid(), number)

    def saving_first(replace_process: Callable[..., NoReturn]) -> Callable[..., NoReturn]:
        def replace(*arguments: Any, **options: Any) -> NoReturn:
            if os.getpid() == own_pid:  # a fork that is about to start a program may lack a lock
                save()
            replace_process(*arguments, **options)

        return replace

    own_pid = os.getpid()
    os.execv = saving_first(os.execv)
    os.execve = saving_first(os.execve)  # the others call these
    atexit.register(save)
    os._exit = exit_at_once  # how a process of `multiprocessing` ends
    signal.signal(signal.SIGTERM, terminate)
