"""The entry point of `verify`, and its one boundary for errors."""

import contextlib
import importlib
import os
import signal
import sys

from verifier.cli.arguments import parse
from verifier.cli.statuses import FAULT, INTERRUPTED
from verifier.errors import VerifierError, cause_of, write_log
from verifier.git import worktrees
from verifier.report.quoting import printable


def main() -> int:
    match sys.argv[1:]:  # a hook runs around every call, and argparse's exit status 2 would block one
        case ["hook"]:
            return _answer_a_hook()
        case ["hook", "--host", host]:
            return _answer_a_hook(host)
    return _run_a_command()


def _answer_a_hook(*host: str) -> int:
    from verifier.handlers.main import main as handle

    return handle(sys.stdin.buffer.read(), *host)


def _interrupt_once(*_: object) -> None:
    """The steps may take a while to clean up. A second Ctrl-C ends us at once, and so them."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    with contextlib.suppress(OSError):  # in a pipeline, Ctrl-C has ended the reader too
        os.write(2, b"\nverify: interrupted. Ctrl-C again kills any step that is still cleaning up.\n")
    raise KeyboardInterrupt


def _run_a_command() -> int:
    signal.signal(signal.SIGINT, _interrupt_once)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        root = worktrees.root_of(".")
        arguments = parse(sys.argv[1:])
        status = importlib.import_module(f"verifier.cli.{arguments.module}").run(arguments, root)
        sys.stdout.flush()
        return int(status)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAULT
    except (VerifierError, OSError) as error:
        print(f"verify: {printable(str(error))}", file=sys.stderr)
    except Exception as error:
        log = write_log(error, worktrees.user_state_folder())
        print(f"verify: unexpected {printable(cause_of(error))}. Log: {log}", file=sys.stderr)
    return FAULT
