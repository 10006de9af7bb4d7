"""Source text as indented blocks, which is how every formatted language looks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

MAX_STRING_LINES = 500
CLOSES = r"[)\]}{]|(?:end|where)\b"


class Line(NamedTuple):
    indent: int
    text: str


def lines_of(text: str) -> list[Line]:
    return [Line(len(line) - len(line.lstrip()), line.strip()) for line in text.split("\n")]


def end_of_block(lines: Sequence[Line], start: int) -> int:
    """The index of the first line that is no part of the block."""
    for number in range(start + 1, len(lines)):
        indent, text = lines[number]
        is_outside = indent < lines[start].indent or (indent == lines[start].indent and not re.match(CLOSES, text))
        if text and is_outside and not _is_in_string(lines[start:number]):
            return number
    return len(lines)


def _is_in_string(lines: Sequence[Line]) -> bool:
    """The lines of a long string may stand further left than their block."""
    if len(lines) >= MAX_STRING_LINES:
        return False
    text = "\n".join(line.text for line in lines)
    return any(text.count(quote) % 2 for quote in ('"""', "`"))
