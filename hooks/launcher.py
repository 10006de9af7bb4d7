"""Hands an event or a command line to the verifier, having first set up whatever it needs."""

import os
import sys
import zlib

from hooks.faults import report
from verifier.short_lived import collect_seldom

HOOKS = os.path.dirname(__file__)
LAUNCH_SCRIPT = f"{HOOKS}/launch.sh"
LOCK = os.path.join(HOOKS, "requirements.lock")
STOPS = ("Stop", "SubagentStop")


def launch(event: str, data: str) -> int:
    """`data` is the folder that outlasts plugin updates; `event` is a hook's name, or "verify"."""
    collect_seldom()
    try:
        return run_command(data) if event == "verify" else run_hook(event, data)
    except Exception as error:
        return report(error, event, data)


def run_hook(event: str, data: str) -> int:
    payload = sys.stdin.buffer.read()
    os.environ["VERIFIER_BIN"] = os.path.join(data, "bin")
    if event == "SessionStart" or event in STOPS:  # the recorder never waits for an install
        provide_command(data)
        provide_dependencies(data, retry=event not in STOPS)
    sys.path.append(dependencies_folder(data))

    from verifier.handlers.main import main

    return main(payload, *sys.argv[1:])


def run_command(data: str) -> int:
    os.environ.pop("CLAUDE_PLUGIN_DATA", None)  # ours, and no business of the steps that it runs
    provide_dependencies(data, retry=True)
    sys.path.append(dependencies_folder(data))
    sys.argv[0] = "verify"

    from verifier.cli.main import main

    return main()


def dependencies_folder(data: str) -> str:
    with open(LOCK, "rb") as lock:
        checksum = zlib.crc32(lock.read())
    return os.path.join(data, "dependencies", f"{sys.implementation.cache_tag}-{checksum:08x}")


def provide_dependencies(data: str, *, retry: bool) -> None:
    folder = dependencies_folder(data)
    if not os.path.isdir(folder):
        from hooks.install import install

        install(LOCK, folder, data, retry=retry)


def provide_command(data: str) -> None:
    """A folder that holds only `verify`, pointing at this version of the plugin."""
    path = os.path.join(data, "bin", "verify")
    if not mentions(path, LAUNCH_SCRIPT):
        from hooks.install import write_command

        write_command(path, LAUNCH_SCRIPT, data)


def mentions(path: str, text: str) -> bool:
    try:
        with open(path, "rb") as file:
            return os.fsencode(text) in file.read()
    except FileNotFoundError:
        return False
