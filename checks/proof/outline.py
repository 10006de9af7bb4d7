"""A file's functions and lines of code, where no coverage tool names them."""

import re
from collections.abc import Iterator, Sequence

from checks.edits.definitions import is_same_definition
from checks.model import Edit
from checks.proof.model import Function
from checks.syntax.definitions import CLOSURES, Definition, definitions_in
from checks.syntax.languages import language_of
from checks.syntax.parsing import line_range, parse, plain, text_of, walk, without_comments

_NO_CODE = r"[\s()\[\]{};,]*+(?:else[\s{]*)?"


def lines_of(text: str | None) -> list[str]:
    """Not `splitlines`, which also breaks at form feeds and so numbers lines as no tool does."""
    return plain(text).split("\n")


def code_lines(edit: Edit) -> set[int]:
    """Return the numbers of all lines but comments, blank lines and lone brackets."""
    first = 1
    lines = lines_of(edit.after)
    if language := language_of(edit.path):
        root = parse(edit.after, language)
        first = line_range(root, root).start
        lines = without_comments(root).split("\n")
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


def find_changed_interfaces(edit: Edit) -> list[str]:
    """Name the functions that are gone, or whose parameters changed."""
    present = set(map(_describe_interface, definitions_in(edit.path, edit.after)))
    functions = (old for old in definitions_in(edit.path, edit.before) if old.is_function)
    return [old.public_name for old in functions if _describe_interface(old) not in present]


def _describe_interface(definition: Definition) -> tuple[str, ...]:
    lists = (node.child_by_field_name("parameters") for node in walk(definition.node))
    parameters = text_of(next(filter(None, lists), None))
    return definition.owner, definition.name, *re.findall(r"\w+", parameters)
