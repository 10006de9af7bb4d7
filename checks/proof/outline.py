"""A file's functions and lines of code, told from its text where no coverage tool names them."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from checks.edits.difference import plain, steps_affected
from checks.model import TEST, Edit
from checks.proof.model import Function

_NO_CODE = r"[\s()\[\]{};,]*(?:else[\s{]*)?(?://.*)?"
_BLOCK_COMMENT = r"(?ms)^[ \t]*/\*.*?\*/"
_CONTINUES_A_BLOCK = r"[)\]}{>]|(?:end|where|rescue|ensure)\b"


def lines_of(text: str | None) -> list[str]:
    """Not `splitlines`, which also breaks at form feeds and so numbers lines as no tool does."""
    return plain(text).split("\n")


def code_lines(text: str) -> set[int]:
    """In a language with C's comments: all but those, blank lines and lone brackets."""
    bare = re.sub(_BLOCK_COMMENT, lambda comment: "\n" * comment[0].count("\n"), plain(text))
    return {number for number, line in enumerate(bare.split("\n"), 1) if not re.fullmatch(_NO_CODE, line)}


def functions_in(text: str, pattern: str) -> Iterator[Function]:
    """`pattern` matches the line that starts one, and its last group is the name."""
    lines = lines_of(text)
    for number in sorted(code_lines(text)):
        if start := re.match(pattern, lines[number - 1]):
            yield Function(start[start.lastindex or 0], number, end_of_block(lines, number))


def end_of_block(lines: Sequence[str], first: int) -> int:
    """A block ends where its indentation does."""
    last, depth = first, _indent(lines[first - 1])
    for number, line in enumerate(lines[first:], first + 1):
        if not line.strip():
            continue
        if _indent(line) < depth or (_indent(line) == depth and not re.match(_CONTINUES_A_BLOCK, line.strip())):
            break
        last = number
    return last


def stood_before(function: Function, edit: Edit, edits: Sequence[Edit]) -> bool:
    """True for one that was only moved, commented or laid out anew."""
    lines = lines_of(edit.after)
    text = _block(lines, function.first, function.last)
    name = function.name.rpartition(".")[2]
    before_name = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", lines[function.first - 1].strip())[0]
    opening = re.compile(rf"\s*{re.escape(before_name + name)}\b")
    for old in (lines_of(each.before) for each in edits if name in (each.before or "")):
        starts = (number for number, line in enumerate(old, 1) if opening.match(line))
        blocks = (_block(old, start, end_of_block(old, start)) for start in starts)
        if any(TEST not in steps_affected(Edit(edit.path, block, text)) for block in blocks):
            return True
    return False


def _block(lines: Sequence[str], first: int, last: int) -> str:
    return textwrap.dedent("\n".join(lines[first - 1 : last])) + "\n"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
