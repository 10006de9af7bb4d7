"""What fails a project's `lint` task besides a known linter: a check of the format, or a program of its own."""

import re

from checks.evidence.output import MAX_FAILURES, matches
from checks.model import Failure
from checks.paths import resolve
from checks.tree import Tree

UNFORMATTED = (
    # prettier, whose `[warn]` may have been taken off as a task's prefix
    r"(?:\[warn\] )?(?P<path>\S++)$(?=(?:\n(?:\[warn\] )?\S++){0,100}?\n(?:\[warn\] )?Code style issues found)",
    r"[Ww]ould reformat:? (?P<path>.+)",  # black, ruff
    r"unformatted: .*\n +--> (?P<path>.+?):\d+:\d+$",  # ruff
    r"ERROR: (?P<path>.+) Imports are incorrectly sorted",  # isort
    r"Diff in (?P<path>.+?)(?: at line |:)\d+:$",  # rustfmt
)
_A_FILE = r"(?<![\w./@-])([\w./@-]{1,300}\.\w++)(:\d)?"


def unformatted_files(text: str, folder: str, tree: Tree) -> tuple[Failure, ...]:
    paths = dict.fromkeys(resolve(folder, match["path"]) for match in matches(UNFORMATTED, text)[:MAX_FAILURES])
    return tuple(Failure("is not formatted", path) for path in paths if tree.exists(path))


def named_files(text: str, folder: str, tree: Tree) -> tuple[Failure, ...]:
    """Return nothing unless one comes with a line's number, since a command or a hint may name files too."""
    named = [(resolve(folder, name), line) for name, line in re.findall(_A_FILE, text)]
    named = [(path, line) for path, line in named if tree.exists(path)]
    paths = dict.fromkeys(path for path, _ in named) if any(line for _, line in named) else {}
    return tuple(Failure("", path) for path in paths)
