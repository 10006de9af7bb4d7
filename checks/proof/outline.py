"""A file's functions and lines of code, where no coverage tool names them."""

import re
from collections.abc import Iterator, Sequence

from checks.edits.definitions import is_same_definition
from checks.model import Edit
from checks.proof.model import Function
from checks.syntax.definitions import CLOSURES, definitions_in
from checks.syntax.languages import language_of
from checks.syntax.parsing import line_range, parse, plain, walk, without_comments

_NO_CODE = r"[\s()\[\]{};,]*+(?:else[\s{]*)?"


def lines_of(text: str | None) -> list[str]:
    """Not `splitlines`, which also breaks at form feeds and so numbers lines as no tool does."""
    return plain(text).split("\n")


def code_lines(edit: Edit) -> set[int]:
    """Return the numbers of all lines but comments, blank lines and lone brackets."""
    first, lines = 1, lines_of(edit.after)
    if language := language_of(edit.path):
        root = parse(edit.after, language)
        first, lines = line_range(root, root).start, without_comments(root).split("\n")
    return {number for number, line in enumerate(lines, first) if not re.fullmatch(_NO_CODE, line)}


def functions_in(edit: Edit) -> Iterator[Function]:
    for definition in definitions_in(edit.path, edit.after):
        if definition.is_function:
            lines = line_range(definition.node.child_by_field_name("name") or definition.node, definition.node)
            yield Function(definition.name, lines[0], lines[-1])


def function_ends(edit: Edit) -> dict[int, int]:
    """Return the last line of each function, nested and nameless ones too, by its first."""
    language = language_of(edit.path)
    ends: dict[int, int] = {}
    for node in walk(parse(edit.after, language)) if language else ():
        if language and node.type in (*language.functions, *CLOSURES):
            lines = line_range(node, node)
            ends.setdefault(lines[0], lines[-1])
    return ends


def stood_before(function: Function, edit: Edit, edits: Sequence[Edit]) -> bool:
    """Tell whether the function was only moved, commented or laid out anew."""
    name = function.name.rpartition(".")[2]
    present = [new for new in definitions_in(edit.path, edit.after) if new.name == name and function.first in new.lines]
    holders = (other for other in edits if name in (other.before or ""))
    earlier = (old for other in holders for old in definitions_in(other.path, other.before) if old.name == name)
    return any(is_same_definition(edit.path, old, new) for old in earlier for new in present)
