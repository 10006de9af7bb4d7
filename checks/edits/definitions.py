"""The functions, types and constants of a source file, and which of them an edit changed.

What is local to a function is part of it. Python is parsed; other languages go by keywords and indentation.
"""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from checks.documents import parse_python
from checks.edits.blocks import CLOSES, Line, end_of_block, lines_of
from checks.edits.difference import MAX_LEXED_CHARACTERS, plain, steps_affected
from checks.edits.languages import PYTHON, language_of
from checks.model import Edit

if TYPE_CHECKING:
    import ast

MAX_OPENING_CHARACTERS = 300
MAX_NESTING = 10
_MODIFIERS = r"(?:(?:[a-z]+(?:\([\w: ]+\))?|\"C\") +){0,5}?"
_NAMESPACE = rf"{_MODIFIERS}(?:mod|namespace|module|companion object)\b(?![.;(]).*(?<!;)$|(?:const|var|type) \($"
_TYPES = (
    r"(?:unsafe )?impl(?:<.*?>)? +(?:.+ for +)?&?(?:\w+::)*(?P<name>\w+)",
    rf"{_MODIFIERS}(?:class|interface|trait|enum|struct|object|record|extension|protocol|defmodule) +"
    r"(?:class +)?(?:\w+(?:\.|::))*(?P<name>\w+)(?! +\*?\w+\()",
)
_FUNCTIONS = (
    r"func \((?:\w+ )?\*?(?P<owner>\w+)[^)]*\) (?P<name>\w+)",
    rf"{_MODIFIERS}(?:function[ *]|(?:func|fn|fun|defp?|defmacro|macro_rules!) ) *(?:<.*?> *)?(?:\w+\.)?(?P<name>\w+)",
)
_VALUES = (
    rf"{_MODIFIERS}(?:const|let|var|val|type|static(?= \w+:)) +(?P<name>\w+) *(?:[=:<\[*]|\w+(?! *\()\b)",
    r"(?:(?:module\.)?exports\.)?(?P<name>\w+)(?: \w+)? += ",
)
# A type and a name, as in C. Inside a class the name may stand alone, as in JavaScript.
_SIGNATURE = (
    r"(?!(?:return|await|new|throw|if|else|for|while|switch|export default)\b|.*\),$)"
    r"(?P<type>[\w<>\[\],.?*&: ]+[ *&])?(?:(?P<owner>\w+)::)?#?(?P<name>\w+)(?:<[^(]*>)?\("
)
_COMMENT = r"//|/\*|\*(?:[ /]|$)|#(?!\[)"
_ANNOTATION = r"(?:@[\w.]+(?:\(.*)?|#?\[.*\])$"


class Definition(NamedTuple):
    name: str
    owner: str  # the class or type that it is a member of
    lines: range  # numbered from one, with its annotations and its members
    is_function: bool
    text: str = ""  # without its members


def changed_definitions(edit: Edit) -> list[Definition]:
    """Those added or changed, as they are now, and then those removed. Comments and layout change none."""
    before, after = definitions_in(edit.path, edit.before), definitions_in(edit.path, edit.after)
    earlier: dict[tuple[str, str], list[str]] = {}
    for each in before:
        earlier.setdefault((each.owner, each.name), []).append(each.text)
    changed = [each for each in after if _differs(edit.path, each.text, earlier.get((each.owner, each.name), []))]
    remaining = {(each.owner, each.name) for each in after}
    return changed + [each for each in before if (each.owner, each.name) not in remaining]


@functools.lru_cache(maxsize=256)
def definitions_in(path: str, text: str | None) -> tuple[Definition, ...]:
    language = language_of(path)
    if not language or not text or len(text) > MAX_LEXED_CHARACTERS:
        return ()
    text = plain(text)
    if language is PYTHON:
        module = parse_python(text)
        found = list(_in_python(module.body, "")) if module else []
    else:
        lines = [line._replace(text="") if re.match(_COMMENT, line.text) else line for line in lines_of(text)]
        found = list(_in_blocks(lines, range(len(lines)), "", MAX_NESTING))
    return tuple(_with_texts(found, text.split("\n")))


def _differs(path: str, text: str, earlier: Sequence[str]) -> bool:
    if text in earlier:
        return False
    import textwrap

    return all(steps_affected(Edit(path, textwrap.dedent(old), textwrap.dedent(text))) for old in earlier)


def _with_texts(definitions: Sequence[Definition], lines: Sequence[str]) -> Iterator[Definition]:
    """Members come after their class, and so take their lines from it."""
    holder = {number: each for each in definitions for number in each.lines}
    for each in definitions:
        own = (lines[number - 1] for number in each.lines if holder[number] is each)
        yield each._replace(text="\n".join(line for line in own if line.strip()) + "\n")


def _in_python(statements: Iterable["ast.AST"], owner: str) -> Iterator[Definition]:
    import ast

    for node in statements:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                first = min(each.lineno for each in (node, *node.decorator_list))
                lines = range(first, (node.end_lineno or first) + 1)
                yield Definition(node.name, owner, lines, is_function=not isinstance(node, ast.ClassDef))
                if isinstance(node, ast.ClassDef) and not owner:
                    yield from _in_python(node.body, node.name)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)) if not owner:
                yield Definition(name, "", range(node.lineno, (node.end_lineno or node.lineno) + 1), is_function=False)
            case ast.If() | ast.Try() | ast.ExceptHandler():
                yield from _in_python(ast.iter_child_nodes(node), owner)


def _in_blocks(lines: Sequence[Line], within: range, owner: str, depth: int) -> Iterator[Definition]:
    start = first = within.start  # `first` is that of the annotations before `start`
    while depth and start < within.stop:
        opening = lines[start].text[:MAX_OPENING_CHARACTERS]
        if not opening or re.match(CLOSES, opening):
            start = first = start + 1
            continue
        end = min(end_of_block(lines, start), within.stop)
        if re.match(_ANNOTATION, opening):
            start = end
            continue
        last = next(number for number in reversed(range(start, end)) if lines[number].text)
        numbers, inside = range(first + 1, last + 2), range(start + 1, end)
        if re.match(_NAMESPACE, opening):
            yield from _in_blocks(lines, inside, owner, depth - 1)
        elif found := _match(_TYPES, opening):
            yield Definition(found["name"], owner, numbers, is_function=False)
            yield from _in_blocks(lines, inside, found["name"], depth - 1)
        elif found := _function(opening, owner):
            yield Definition(found["name"], found.groupdict().get("owner") or owner, numbers, is_function=True)
        elif not owner and (found := _match(_VALUES, opening)):
            yield Definition(found["name"], "", numbers, is_function="=>" in opening or "function" in opening)
        start = first = end


def _function(opening: str, owner: str) -> re.Match[str] | None:
    signature = re.match(_SIGNATURE, opening)
    return _match(_FUNCTIONS, opening) or (signature if signature and (owner or signature["type"]) else None)


def _match(patterns: Iterable[str], line: str) -> re.Match[str] | None:
    return next(filter(None, (re.match(pattern, line) for pattern in patterns)), None)
