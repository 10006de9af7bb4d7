"""Whether two pieces of source differ only in their sentences, plain tags and styles."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from checks.syntax.comparison import Comparison
from checks.syntax.parsing import is_comment, text_of

_ELEMENTS = ("jsx_element", "jsx_self_closing_element", "element")
_TAGS = ("jsx_opening_element", "jsx_closing_element", "start_tag", "end_tag", "self_closing_tag")
_TAG_NAMES = ("identifier", "tag_name")
_ATTRIBUTES = ("jsx_attribute", "attribute")
_TEXTS = ("jsx_text", "html_character_reference", "text", "entity")
_LITERAL = r"number|true|false|(?:integer|int|float|boolean)(?:_literal)?"
_NAMED_VALUES = ("pair", "keyword_argument", "jsx_attribute")
_GROUPS_OF_VALUES = ("unary_expression", "unary_operator", "array", "list", "object", "dictionary", "jsx_expression")
_NEVER_CLOSED = ("br", "hr", "img", "input", "link", "meta")
_FILLED_IN = r"interpol|substitution|variable|expression|identifier"  # in the type of a part of a string
# Or a style's class, such as `w-4`. Chinese and Japanese have no spaces.
_SENTENCE = r"[\w\]][,.:;!?]?\s+\w|\A.[a-z:-]+-[\d\[]|\w://|[\u3040-\u9fff]"
_PLACEHOLDER = r"\{[^{}\s]*\}|(?<!\d)%[-+#.\d]*(?:\(\w+\))?[A-Za-z]|\$\w+|\\[^nt'\"]"
_TEMPLATE_CODE = r"[{}]|<[%?]"
_MUSTACHE = r"\{\{[^{}]*\}\}|\{[^{}]*\}"
_PLAIN_ATTRIBUTE = r"""(?!v-)[\w-]+=(?:"[^"{]*"|'[^'{]*')"""
_CLASS_OF_A_MODULE = r"(?:styles|classes|css)\.\w+"
_CLASSES = rf"{_CLASS_OF_A_MODULE}|`(?:[^$`]|\$\{{{_CLASS_OF_A_MODULE}\}})*+`"
_STYLE = r":?(?:class|className|style)="


class Wording(Comparison):
    """Takes for the same what a compiler does not tell apart. A test or a linter still may."""

    def code_parts(self, node: Node) -> list[Node]:
        if _is_plain_element(node):
            return list(self._find_code_within(node))
        parts = (part for part in super().code_parts(node) if not _is_only_shown(part))
        return [part for part in parts if part.type != "," or not _is_in_a_style(part)]

    def unwrap(self, node: Node) -> Node:
        """A template of classes stands for the one value that is filled into it."""
        parts = node.children if node.type == "template_string" and _is_in_a_style(node) else ()
        filled_in = [part for part in parts if part.type == "template_substitution"]
        if len(filled_in) == 1:
            return self.unwrap(filled_in[0].children[1])
        return super().unwrap(node)

    def spell(self, token: Node) -> str:
        """Of a sentence, only what is filled into it counts."""
        text = super().spell(token)
        if token.type == "quoted_attribute_value":  # in Vue, it may be an expression
            return re.sub(r"'[^']*'", "", text_of(token)) if _is_in_a_style(token) else text
        if token.type == "text" and not re.search(_TEMPLATE_CODE, re.sub(_MUSTACHE, "", text)):
            return "\0".join(re.findall(_MUSTACHE, text))
        if token.type not in self.language.strings or not self.is_free_text(token, text):
            return text
        filled_in = [part for part in token.children if re.search(_FILLED_IN, part.type)]
        for part in filled_in:
            text = text.replace(text_of(part), " ")
        return "\0".join([*map(self._spell_code, filled_in), *re.findall(_PLACEHOLDER, text)])

    def _spell_code(self, node: Node) -> str:
        """What is filled into a string may hold strings of its own."""
        if node.type in self.language.strings:
            return self.spell(node)
        return " ".join(map(self._spell_code, node.children)) if node.named_children else text_of(node)

    def is_free_text(self, string: Node, text: str) -> bool:
        return bool(re.search(_SENTENCE, text)) or _is_in_a_style(string)

    def _find_code_within(self, node: Node) -> Iterator[Node]:
        """Yield an element's expressions and components. The plain tags around them may come and go."""
        for part in super().code_parts(node):
            is_markup = not part.is_named or part.type in _TAG_NAMES or re.fullmatch(_PLAIN_ATTRIBUTE, text_of(part))
            if part.type in _TAGS or _is_plain_element(part):
                yield from self._find_code_within(part)
            elif not is_markup and not _is_only_shown(part):
                yield part


class AnyStrings(Wording):
    """Takes all strings for the same, as a linter does. To a type checker, a word may be one of a few that fit."""

    def is_free_text(self, string: Node, text: str) -> bool:
        return string.type != "regex"


class AnyConstants(AnyStrings):
    """Lets constants change, come and go."""

    def code_parts(self, node: Node) -> list[Node]:
        return [part for part in super().code_parts(node) if part.type != "," and not self._is_constant(part)]

    def _is_constant(self, node: Node) -> bool:
        """True for `-2`, `[2, 4]` or `cache: "no-store"`."""
        if node.type in self.language.strings:
            return not self.spell(node)
        parts = [part for part in node.named_children if not self._is_remark(part)]
        values = parts[1:] if node.type in _NAMED_VALUES else parts
        if node.type in (*_NAMED_VALUES, *_GROUPS_OF_VALUES):
            return bool(values) and all(map(self._is_constant, values))
        return bool(re.fullmatch(_LITERAL, node.type))


class Tuning(Wording):
    """Takes JavaScript's numbers for the same too, as in the sizes and times that people set by eye."""

    def spell(self, token: Node) -> str:
        return "" if token.type == "number" else super().spell(token)


def _is_only_shown(node: Node) -> bool:
    if node.type == "jsx_expression":  # `{/* a comment */}`, `{" "}` or `{{ margin: 0 }}`
        return all(_is_remark_or_constant(part) for part in node.named_children)
    if node.type in _ATTRIBUTES and re.match(_STYLE, text_of(node)):
        return bool(re.fullmatch(_PLAIN_ATTRIBUTE, text_of(node))) or _is_only_shown(node.children[-1])
    if node.type == "pair":
        return node.children[-1].type in ("string", "number") and _is_in_a_style(node)
    return node.type in _TEXTS and not re.search(_TEMPLATE_CODE, text_of(node))


def _is_remark_or_constant(node: Node) -> bool:
    if node.type == "object":
        return _is_in_a_style(node) and all(map(_is_only_shown, node.named_children))
    if node.type in ("member_expression", "template_string"):
        return _is_in_a_style(node) and bool(re.fullmatch(_CLASSES, text_of(node)))
    return node.type == "string" or (is_comment(node) and "@ts-" not in text_of(node))


def _is_in_a_style(node: Node) -> bool:
    above = node.parent
    while above and above.type not in _ATTRIBUTES:
        above = above.parent
    return above is not None and bool(re.match(_STYLE, text_of(above)))


def _is_plain_element(node: Node) -> bool:
    """True for one of HTML's own that is closed by its own name, which the grammars do not see to."""
    if node.type not in _ELEMENTS:
        return False
    text = text_of(node)
    name = re.match(r"<([a-z\d]*)(?=[\s/>])", text)
    if name and len(node.children) > 1 and node.type != "jsx_self_closing_element":
        return text.endswith(f"</{name[1]}>")
    return name is not None and (text.endswith("/>") or name[1] in _NEVER_CLOSED)
