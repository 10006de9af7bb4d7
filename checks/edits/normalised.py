"""What is left of a source file without its comments and layout."""

from typing import NamedTuple


class Normalised(NamedTuple):
    code: list[str]
    suppressions: set[tuple[int, str]]  # each comment that silences a tool, and how many words are before it
