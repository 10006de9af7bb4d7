"""Starts the installed `verify`. A project may have a `checks` or a `verifier` of its own, but not this name."""

import os
import sys


def main() -> int:
    _load_our_packages()
    _put_pythonpath_last()

    from verifier.short_lived import collect_seldom

    collect_seldom()

    from verifier.cli.main import main

    return main()


def _load_our_packages() -> None:
    """Once a package is loaded, its modules come from its own folder."""
    sys.path.insert(0, os.path.dirname(__file__))
    import checks  # noqa: F401
    import verifier  # noqa: F401

    del sys.path[0]


def _put_pythonpath_last() -> None:
    """A project's `git.py` must not pass for the library. The steps that we run still get the variable."""
    if pythonpath := os.environ.get("PYTHONPATH"):
        theirs = {os.path.abspath(folder) for folder in pythonpath.split(os.pathsep)}
        sys.path.sort(key=lambda folder: folder in theirs)
