"""Sends an event to the hook without starting Python: for the tests, and for the benchmark's long session."""

import contextlib
import io
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from unittest import mock

from verifier.cli.main import main


def run_hook(payload: str, folder: Path, environment: Mapping[str, str]) -> str:
    """Return what `verify hook` would print."""
    forget_cached_results()
    with (
        mock.patch.dict(os.environ, environment, clear=True),
        mock.patch.object(sys, "argv", [f"{sys.prefix}/bin/verify", "hook"]),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload.encode(errors="surrogateescape")))),
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()) as output,
    ):
        assert main() == 0
    return output.getvalue()


def forget_cached_results() -> None:
    """Each real hook is a new process, so nothing that it has learnt of a repository may outlast an event."""
    for name, module in list(sys.modules.items()):
        if name.startswith("verifier."):
            for value in vars(module).values():
                if hasattr(value, "cache_clear") and value.__module__ == name:
                    value.cache_clear()
