"""Whether two pieces of source differ only in what they show to people: sentences, plain tags and style classes."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from checks.syntax.comparison import Comparison
from checks.syntax.parsing import text_of

_TEXTS = ("jsx_text", "html_character_reference")
_FILLED_IN = ("interpolation", "template_substitution", "interpolated_expression")
_SENTENCE = r"\w[,.:;!?]?\s+\w|[\u3040-\u9fff]"  # Chinese and Japanese have no spaces
_PLACEHOLDER = r"\{[^{}]*\}|%[-+#.\d]*(?:\(\w+\))?[A-Za-z]|\$\w+|\\[^nt'\"]"
_PLAIN_ATTRIBUTE = r"""[\w-]+=(?:"[^"]*"|'[^']*')"""


class Wording(Comparison):
    """Takes for the same what a compiler does not tell apart. A test or a linter still may."""

    def code_parts(self, node: Node) -> list[Node]:
        if _is_plain_element(node):
            return list(self._find_code_within(node))
        return [part for part in super().code_parts(node) if not _is_only_shown(part)]

    def spell(self, token: Node) -> str:
        """Of a sentence, only what is filled into it counts."""
        text = super().spell(token)
        if token.type not in self.language.strings or not re.search(_SENTENCE, text):
            return text
        filled_in = (text_of(part) for part in token.children if part.type in _FILLED_IN)
        return "\0".join([*filled_in, *re.findall(_PLACEHOLDER, text)])

    def _find_code_within(self, element: Node) -> Iterator[Node]:
        """Yield its expressions and components. The plain tags around them may come and go."""
        attributes = _opening_tag(element).children_by_field_name("attribute")
        yield from (part for part in attributes if not re.fullmatch(_PLAIN_ATTRIBUTE, text_of(part)))
        for part in element.children[1:-1] if element.type == "jsx_element" else ():
            if _is_plain_element(part):
                yield from self._find_code_within(part)
            elif not _is_only_shown(part):
                yield part


def _is_only_shown(node: Node) -> bool:
    if node.type == "jsx_expression":  # `{/* a comment */}` or `{" "}`
        return all(part.type == "string" or re.match(r"/\*(?!.*@ts-)", text_of(part)) for part in node.named_children)
    if node.type == "jsx_attribute":
        return text_of(node).startswith("className=") and bool(re.fullmatch(_PLAIN_ATTRIBUTE, text_of(node)))
    return node.type in _TEXTS


def _is_plain_element(node: Node) -> bool:
    """True for one of HTML's own, if it is closed by its own name. The grammar takes any name there."""
    if node.type not in ("jsx_element", "jsx_self_closing_element"):
        return False
    name = _name_of(_opening_tag(node))
    return bool(re.fullmatch(r"[a-z\d]*", name)) and name == _name_of(node.child_by_field_name("close_tag") or node)


def _opening_tag(element: Node) -> Node:
    return element.child_by_field_name("open_tag") or element


def _name_of(tag: Node) -> str:
    name = tag.child_by_field_name("name")
    return text_of(name) if name else ""
