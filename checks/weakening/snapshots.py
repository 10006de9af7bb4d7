"""Snapshots and golden files that now hold something else."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from checks.ecosystems.file_kinds import is_snapshot
from checks.model import Edit
from checks.paths import relative
from checks.syntax.parsing import plain
from checks.weakening.expectations import show_change
from checks.weakening.model import Harm, Weakening

_INLINE_SNAPSHOT = r"InlineSnapshot\(|\bsnapshot\(|_snapshot!|\bexpect!"
_OPENS_AN_ENTRY = r"(?m)^(?:exports\[`(.+?)(?: \d+)?`\]|# name: (.+))"  # Jest's and syrupy's


def holds_snapshots(edit: Edit, root: str) -> bool:
    return is_snapshot(relative(edit.path, root)) or bool(re.search(_INLINE_SNAPSHOT, edit.before or ""))


def find_rewritten_snapshots(edits: Sequence[Edit], root: str) -> Iterator[Weakening]:
    for edit in edits:
        if not is_snapshot(relative(edit.path, root)) or not edit.before or not edit.after:
            continue
        present = _entries(edit.path, edit.after)
        for key, old in _entries(edit.path, edit.before).items():
            new = present.get(key, old)
            if old != new:
                lost = next((line for line in old if line not in new), "")
                gained = next((line for line in new if line not in old), "")
                yield Weakening(Harm.REWRITTEN, edit.path, key[0], show_change(lost, gained))


def _entries(path: str, text: str) -> dict[tuple[str, str], dict[str, None]]:
    """Return the lines of each snapshot in a file, by its test's name and its heading."""
    text = plain(text)
    headings = list(re.finditer(_OPENS_AN_ENTRY, text))
    if not headings:
        return {(posixpath.basename(path), ""): _lines(re.sub(r"(?s)\A---\n.*?\n---\n", "", text))}
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    return {
        (heading[1] or heading[2], heading[0]): _lines(text[heading.end() : end])
        for heading, end in zip(headings, ends, strict=True)
    }


def _lines(text: str) -> dict[str, None]:
    return dict.fromkeys(filter(None, (line.strip(' \t",') for line in text.split("\n"))))
