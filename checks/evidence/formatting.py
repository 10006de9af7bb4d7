"""A formatter is no linter. But where a project's `lint` task checks the format too, that can fail it."""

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


def unformatted_files(text: str, folder: str, tree: Tree) -> tuple[Failure, ...]:
    paths = dict.fromkeys(resolve(folder, match["path"]) for match in matches(UNFORMATTED, text)[:MAX_FAILURES])
    return tuple(Failure("is not formatted", path) for path in paths if tree.exists(path))
