"""A call, in the same shape for every language."""

import re
from typing import NamedTuple

from tree_sitter import Node

from checks.syntax.languages import RUST
from checks.syntax.parsing import first_part, parse, parts_of, text_of

CALLS = frozenset(
    "call call_expression method_invocation invocation_expression macro_invocation function_call_expression"
    " member_call_expression scoped_call_expression".split()
)
_ARGUMENT_LISTS = ("token_tree", "value_arguments")
_MEMBERS = ("attribute", "member_expression", "selector_expression", "field_expression", "field_access")


class Call(NamedTuple):
    """One link of a chain. In `expect(a).not.toBe(1)`, the second is named `not.toBe`."""

    name: str
    arguments: list[Node]


def read_chain(node: Node) -> list[Call]:
    """Return the calls in a chain such as `a.b(1).c(2)`, first to last."""
    chain = []
    link: Node | None = node
    while link:
        inner = _previous_call(link)
        arguments = _argument_list(link)
        start = inner.end_byte if inner else link.start_byte
        end = arguments or link.child_by_field_name("block")
        name = (link.text or b"")[start - link.start_byte : end.start_byte - link.start_byte if end else None]
        chain.append(
            Call(re.sub(r"\s+|<.{0,500}>|[!?]", "", name.decode(errors="replace")).strip("."), _read(arguments))
        )
        link = inner
    return chain[::-1]


def chain_name(chain: list[Call]) -> str:
    return ".".join(call.name for call in chain if call.name)


def _previous_call(call: Node) -> Node | None:
    node = first_part(call)
    while node and node.type in _MEMBERS:
        node = first_part(node)
    return node if node and node.type in CALLS else None


def _argument_list(call: Node) -> Node | None:
    unnamed = (child for child in call.named_children if child.type in _ARGUMENT_LISTS)
    return call.child_by_field_name("arguments") or next(unnamed, None)


def _read(arguments: Node | None) -> list[Node]:
    if arguments and arguments.type == "token_tree":  # the grammar leaves the arguments of Rust's macros unparsed
        call = first_part(parse(f"f({text_of(arguments)[1:-1]});", RUST).children[0])
        return parts_of((call and call.child_by_field_name("arguments")) or arguments)
    if arguments and arguments.type in ("template_string", "generator_expression"):
        return [arguments]
    return parts_of(arguments)
