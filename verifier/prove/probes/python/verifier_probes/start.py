"""Sets the probes up in one process."""

import importlib.machinery
import importlib.util
import sys

from . import probe


def start() -> None:
    probe.pass_on_to_subprocesses()
    if probe.SETTINGS["moved"]:
        from . import moved

        moved.install()
    if probe.SETTINGS["measured"]:
        from . import lines

        lines.start()
    if not probe.SETTINGS["is_pytest"] and not probe.is_inside_a_test():
        from . import for_unittest

        for_unittest.install()
    _run_hidden_sitecustomize()


def _run_hidden_sitecustomize() -> None:
    others = [folder for folder in sys.path if folder != probe.FOLDER]
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if hidden and hidden.loader:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
