"""Source text as tokens. Pygments says what is a comment, what is a string and what is neither."""

import functools
import importlib
import itertools
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from pygments import token

from checks.edits.languages import Language

# Lexers differ in how they cut up operators, but `a + +b` must not equal `a++b` in any of them.
_PIECE = r"\s+|[\w$]+|[=!]==|\+\+|--|&&|\|\||\?\?|::|[-=|]>|[?&]\.|[-+*/%&|^<>=!:]=|\S"


class Kind(Enum):
    WORD = auto()
    MARK = auto()
    SPACE = auto()
    STRING = auto()
    COMMENT = auto()
    PRAGMA = auto()  # a preprocessor line or an attribute


class Token(NamedTuple):
    kind: Kind
    text: str


def tokens_of(text: str, language: Language) -> Iterator[Token]:
    lexed = _lexer(language).get_tokens_unprocessed(text + "\n")
    for kind, run in itertools.groupby(lexed, lambda lexeme: _kind(lexeme[1], language.name)):
        joined = "".join(value for _, _, value in run)
        if kind is None:
            yield from map(_piece, re.findall(_PIECE, joined))
            continue
        yield Token(kind, joined)
        if kind is Kind.COMMENT and "\n" in joined:
            yield Token(Kind.SPACE, "\n")


@functools.cache
def _lexer(language: Language) -> Any:
    module, name = language.lexer.split(".")
    return getattr(importlib.import_module(f"pygments.lexers.{module}"), name)()


@functools.cache
def _kind(lexed_as: Any, language: str) -> Kind | None:
    if lexed_as in token.Comment.Preproc or lexed_as in token.Comment.PreprocFile:
        return Kind.PRAGMA
    if lexed_as in token.Comment or (lexed_as in token.String.Doc and language != "elixir"):
        return Kind.COMMENT
    if lexed_as in token.String or lexed_as in token.Other:
        return Kind.STRING
    return None


@functools.lru_cache(maxsize=10_000)
def _piece(text: str) -> Token:
    if text.isspace():
        return Token(Kind.SPACE, text)
    return Token(Kind.WORD if text[0].isalnum() or text[0] in "_$" else Kind.MARK, text)
