"""Which lines of a file changed, as `git diff` would show them."""

import os
import re
from collections.abc import Sequence

from checks.model import Edit
from checks.proof.reach import ChangedLines
from checks.syntax.parsing import plain
from verifier.git.command import git

_OPTIONS = ("--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "-U0", "--inter-hunk-context=0")


def changed_lines(edits: Sequence[Edit], folder: str) -> dict[str, ChangedLines]:
    """`folder` is an empty one to work in."""
    return {edit.path: _changed_lines(edit, folder) for edit in edits}


def _changed_lines(edit: Edit, folder: str) -> ChangedLines:
    for name, text in (("before", edit.before), ("after", edit.after)):
        with open(os.path.join(folder, name), "wb") as file:
            file.write(plain(text).encode(errors="replace"))
    diff = "".join(git(folder, "diff", *_OPTIONS, "before", "after", statuses=(0, 1)))
    written: set[int] = set()
    cut_after = set()
    for start, count in re.findall(r"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@", diff):
        if count == "0":
            cut_after.add(int(start))
        written.update(range(int(start), int(start) + int(count or 1)))
    return ChangedLines(frozenset(written), frozenset(cut_after))
