"""The functions, types and constants of a source file. What is local to a function is part of it."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from checks.syntax.languages import Language, language_of
from checks.syntax.parsing import code_holds, field_text, is_comment, line_range, parse, text_of, walk

CLOSURES = ("arrow_function", "function_expression", "generator_function", "func_literal", "lambda", "do_block")
_CALLED_THROUGH_ITS_CLASS = r"__\w+|constructor|initialize|init"
_IMPORTED_VALUE = r"(?:await )?(?:require|import)\("


class Definition(NamedTuple):
    name: str
    owner: str  # the class or type that it is a member of
    is_function: bool
    node: Node
    annotations: tuple[Node, ...]

    @property
    def lines(self) -> range:
        """Numbered from one, with its annotations and its members."""
        return line_range((*self.annotations, self.node)[0], self.node)

    @property
    def public_name(self) -> str:
        """What a caller writes to use it."""
        is_implicit = self.owner and re.fullmatch(_CALLED_THROUGH_ITS_CLASS, self.name)
        return self.owner if is_implicit else self.name


@functools.lru_cache(maxsize=64)
def definitions_in(path: str, text: str | None) -> tuple[Definition, ...]:
    language = language_of(path)
    if not language or not text:
        return ()
    found = []
    pending: list[tuple[Node, tuple[Node, ...], str]] = [(parse(text, language), (), "")]
    while pending:
        node, annotations, owner = pending.pop()
        if node.type in language.functions:
            found.append(Definition(name_of(node), _receiver_of(node) or owner, True, node, annotations))
        elif node.type in language.values:
            if not owner and _defines_a_value(node):
                found.append(Definition(name_of(node), "", _holds_a_function(node), node, annotations))
        elif node.type not in CLOSURES:
            if node.type in language.classes:
                found.append(Definition(name_of(node), owner, False, node, annotations))
                owner = name_of(node)
            children = list(annotated_children(node, language))
            pending += [(child, before, owner) for child, before in reversed(children)]
    return tuple(definition for definition in found if definition.name)


def annotated_children(node: Node, language: Language) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Yield each named child with the annotations that stand before it."""
    annotations: list[Node] = []
    for child in node.named_children:
        if child.type in language.annotations:
            annotations.append(child)
        elif not is_comment(child):
            yield child, tuple(annotations)
            annotations = []


def name_of(definition: Node) -> str:
    """Return the name that a node defines, without the classes or modules that qualify it."""
    name = _qualified_name(definition)
    return re.split(r"\.|::", name.partition("<")[0])[-1].strip("`& ")


def uses_name(path: str, text: str, name: str) -> bool:
    """Tell whether the file's code holds the name. In a string it is a title, a message or the target of a mock."""
    if name not in text:
        return False
    language = language_of(path)
    if not language:
        return bool(re.search(word_pattern(name), text))
    return code_holds(parse(text, language), word_pattern(name))


def word_pattern(*names: str) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, names))})(?!\w)" if names else ""


def _qualified_name(node: Node) -> str:
    if node.type == "impl_item":
        return field_text(node, "type")
    if node.child_by_field_name("declarator"):  # C nests a name in its pointers and parameters
        while inner := node.child_by_field_name("declarator"):
            node = inner
        return text_of(node).partition("(")[0]
    return field_text(node, "name") or field_text(node, "left")


def _receiver_of(function: Node) -> str:
    """Return the type of a method that stands outside it, as in Go and C++."""
    if receiver := function.child_by_field_name("receiver"):
        return next((text_of(node) for node in walk(receiver) if node.type == "type_identifier"), "")
    return _qualified_name(function).rpartition("::")[0]


def _defines_a_value(node: Node) -> bool:
    """An assignment to a property defines nothing, nor does an import."""
    is_named = re.fullmatch(r"(?:(?:module\.)?exports\.)?[\w$]+", _qualified_name(node))
    return bool(is_named) and not re.match(_IMPORTED_VALUE, field_text(node, "value"))


def _holds_a_function(node: Node) -> bool:
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    return value is not None and value.type in CLOSURES
