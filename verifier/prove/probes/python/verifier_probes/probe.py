"""What the probes share: their settings, and the journal that they write."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
from typing import Any

FOLDER = os.path.dirname(os.path.dirname(__file__))  # on PYTHONPATH
OUT = os.path.dirname(FOLDER)
TESTS_HAVE_BEGUN = "VERIFIER_TESTS_HAVE_BEGUN"
FOLDER_AT_START = os.getcwd()
ENVIRONMENT_AT_START = dict(os.environ)

with open(f"{OUT}/settings.json", encoding="utf-8") as _file:
    SETTINGS = json.load(_file)

# Opened now and written to by number, since a test may replace `open` or the whole file system.
_JOURNAL = os.open(f"{OUT}/journal.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_write = os.write
_dumps = json.dumps

Test = tuple[str, list[str], str, str]  # path, groups, name, variant


def note(event: str, **fields: Any) -> None:
    _write(_JOURNAL, _dumps({"event": event, **fields}).encode() + b"\n")


def note_tool() -> None:
    """How to start this test tool again."""
    if hasattr(sys, "orig_argv"):
        arguments = sys.orig_argv[1:]
    elif main := sys.modules["__main__"].__spec__:
        arguments = ["-m", main.name.removesuffix(".__main__"), *sys.argv[1:]]
    else:
        arguments = sys.argv
    script = os.path.normpath(os.path.join(FOLDER_AT_START, sys.argv[0]))  # a copy has no `../.venv`
    argv = [sys.executable, *(script if word == sys.argv[0] and os.path.isfile(script) else word for word in arguments)]
    note("tool", start={"argv": argv, "folder": FOLDER_AT_START, "environment": ENVIRONMENT_AT_START})


def note_end(test: Test, group: type | None, outcome: str) -> None:
    """`group` is the class that ran it, if any."""
    name = test[2]
    inherited_from = None
    owner = next((base for base in group.__mro__ if name in vars(base)), group) if group else None
    if owner and owner is not group:
        inherited_from = file_of(owner), owner.__qualname__.split("."), name, ""
    note("end", test=test, outcome=outcome, inherited_from=inherited_from)


@functools.cache  # it is asked for every test
def real_path(path: str | os.PathLike[str]) -> str:
    return os.path.realpath(path)


def file_of(group: type) -> str:
    return real_path(getattr(sys.modules.get(group.__module__), "__file__", None) or "")


def is_inside_a_test() -> bool:
    """A test tool that a test starts is none of our business, though the lines that it executes are."""
    return TESTS_HAVE_BEGUN in ENVIRONMENT_AT_START


def is_file_picked(path: str) -> bool:
    return not SETTINGS["files"] or path in SETTINGS["files"]


def is_picked(test: Test) -> bool:
    path, groups, name, _ = test
    is_wanted = [path, groups, name, ""] in SETTINGS["only"] if SETTINGS["only"] else is_file_picked(path)
    return is_wanted and list(test) not in SETTINGS["without"]


def pass_on_to_subprocesses() -> None:
    """Tests often give a subprocess an environment, or a PYTHONPATH, of its own."""
    original = subprocess.Popen.__init__

    @functools.wraps(original)
    def start(self: Any, *arguments: Any, **options: Any) -> None:
        environment = os.environ if options.get("env") is None else options["env"]
        paths = os.fspath(environment.get("PYTHONPATH", ""))
        if isinstance(paths, str) and FOLDER not in paths:
            ours = {"PYTHONPATH": os.pathsep.join(filter(None, [FOLDER, paths])), TESTS_HAVE_BEGUN: "1"}
            options["env"] = {**environment, **ours, "PYTHONDONTWRITEBYTECODE": "1"}
        original(self, *arguments, **options)

    subprocess.Popen.__init__ = start  # type: ignore[method-assign]
