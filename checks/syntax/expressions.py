"""An expression as a row of tokens, in one spelling, with variables replaced by what they were given."""

import itertools
import math
import re
from collections.abc import Callable, Collection, Iterator

from tree_sitter import Node

from checks.syntax.languages import Language
from checks.syntax.parsing import is_comment, parts_of, text_of

Tokens = tuple[str, ...]
LookUp = Callable[[str], Tokens | None]

TRUE = "true"
FALSE = "false"
NULL = "null"
UNKNOWN: Tokens = ("_",)  # a parameter, or the variable of a loop
MAX_SUBSTITUTED_TOKENS = 200
_SPELLINGS = {"True": TRUE, "False": FALSE, "None": NULL, "nil": NULL, "undefined": NULL}
_JAVA_BOOLEANS: dict[Tokens, str] = {("Boolean", ".", "TRUE"): TRUE, ("Boolean", ".", "FALSE"): FALSE}
_WITHOUT_MEANING = frozenset({";", "await", "&", "mut", "new", "line_continuation"})
_JOINED_TO_THE_LEFT = frozenset(". , : :: = ) ] }".split())
_QUOTED = re.compile(r"""(?s)\w*#*("{3}|'{3}|["'`/])(.*)\1#*""")
_NUMBER = re.compile(r"(\d[\d_]*+(?:\.\d*+)?(?:[eE][-+]?\d{1,2})?)(?:[lLfFdDn]|[iuf]\d+|[iu]size)?")


def read_tokens(node: Node | None, language: Language, look_up: LookUp) -> Tokens:
    leaves = list(_leaves(node, language)) if node else []
    tokens: list[str] = []
    for leaf, following in zip(leaves, [*leaves[1:], None], strict=False):
        is_a_label = tokens[-1:] == ["."] or (following is not None and following.type == "=")
        is_a_variable = leaf.type == "identifier" and not is_a_label
        value = look_up(text_of(leaf)) if is_a_variable else None
        if value is not None and len(value) <= MAX_SUBSTITUTED_TOKENS:
            tokens += value
        elif leaf.type != "," or (following is not None and following.type not in (")", "]", "}")):
            tokens.append(_spell(leaf, language))
        if tokens[-2:-1] == ["+"] and len(tokens) > 2 and tokens[-3][0] == tokens[-1][0] == '"':
            tokens[-3:] = [tokens[-3][:-1] + tokens[-1][1:]]
        elif boolean := _JAVA_BOOLEANS.get(tuple(tokens[-3:])):
            tokens[-3:] = [boolean]
    return tuple(tokens)


def read_tokens_in_rows(root: Node, language: Language, rows: Collection[int]) -> set[str]:
    """Rows are numbered from zero."""
    tokens = set()
    for part in root.children:
        if any(row in rows for row in range(part.start_point[0], part.end_point[0] + 1)):
            tokens |= {_spell(leaf, language) for leaf in _leaves(part, language) if leaf.start_point[0] in rows}
    return tokens


def is_literal(token: str) -> bool:
    return token[:1] == '"' or token[:1].isdigit() or token in (TRUE, FALSE, NULL)


def literals_of(tokens: Tokens) -> Tokens:
    return tuple(filter(is_literal, tokens))


def values_of(tokens: Tokens) -> Tokens:
    """Return the literals and the keys, so that `dict(a=1)` and `{"a": 1}` give the same."""
    pairs = itertools.pairwise((*tokens, ""))
    return tuple(token.strip('"') for token, following in pairs if is_literal(token) or following in ("=", ":"))


def is_constant(tokens: Tokens) -> bool:
    """Tell whether it is made of literals, keys and marks alone."""
    pairs = zip(tokens, (*tokens[1:], ""), strict=False)
    return not any(token.isidentifier() and not is_literal(token) and following != ":" for token, following in pairs)


def shape_of(tokens: Tokens) -> Tokens:
    """Return the tokens with every literal blanked."""
    return tuple("" if is_literal(token) else token for token in tokens if token != "-")


def called_names(tokens: Tokens) -> list[str]:
    return [token for token, following in itertools.pairwise(tokens) if following == "(" and token.isidentifier()]


def contains(tokens: Tokens, part: Tokens) -> bool:
    return "\0".join(("", *part, "")) in "\0".join(("", *tokens, ""))


def number_of(tokens: Tokens) -> float | None:
    """Work out sums and products too, such as `2 * 1.5 + 4`."""
    terms = "".join(tokens).replace("e-", "E").replace("-", "+-").replace("E", "e-").removeprefix("+").split("+")
    try:
        return round(sum(math.prod(map(float, term.split("*"))) for term in terms), 15)
    except ValueError:
        return None


def show(tokens: Tokens) -> str:
    words = []
    for previous, token in itertools.pairwise(("(", *tokens)):
        is_call = token in ("(", "[") and (previous.isidentifier() or previous in (")", "]"))
        is_joined = is_call or previous in (".", "(", "[", "{", "=", "::") or token in _JOINED_TO_THE_LEFT
        words.append(token if is_joined else f" {token}")
    return "".join(words)


def _leaves(root: Node, language: Language) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if is_comment(node) or (node.type in _WITHOUT_MEANING and not node.child_count):  # Python's `await x` has some
            continue
        if node.type == "parenthesized_expression":
            pending += reversed(parts_of(node))
        elif node.type in ("dictionary", "object"):  # the order of keys means nothing
            pending += reversed(_with_sorted_entries(node))
        elif node.child_count and node.type not in (*language.strings, "concatenated_string"):
            pending += reversed(node.children)
        elif text_of(node).strip():
            yield node


def _with_sorted_entries(table: Node) -> list[Node]:
    entries = iter(sorted(parts_of(table), key=text_of))
    return [next(entries) if part.is_named and not part.is_extra else part for part in table.children]


def _spell(leaf: Node, language: Language) -> str:
    text = text_of(leaf)
    if leaf.type == "concatenated_string":
        return '"' + "".join(_spell(part, language)[1:-1] for part in parts_of(leaf)) + '"'
    if leaf.type in language.strings:
        quoted = _QUOTED.fullmatch(re.sub(r'\A`(".*")`\Z', r"\1", text))  # an inline snapshot has two pairs of quotes
        return '"' + re.sub(r"""\\(?=["'])""", "", quoted[2] if quoted else text) + '"'
    if number := _NUMBER.fullmatch(text):
        digits = number[1].replace("_", "")
        return digits if digits.isdecimal() else repr(float(digits)).removesuffix(".0")
    return _SPELLINGS.get(text, text)
