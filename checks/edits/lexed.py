"""Normalises a file in any language but Python."""

import re
from collections.abc import Iterable

from checks.edits.languages import Language, steps_suppressed
from checks.edits.normalised import Normalised
from checks.edits.tokens import Kind, Token, tokens_of

_CLOSERS = (")", "]", "}")


def normalise(text: str, language: Language) -> Normalised:
    code: list[str] = []
    suppressions = set()
    words = 0
    starts_a_line = False
    for each in _without_docstrings(tokens_of(text, language), language):
        if each.kind is not Kind.STRING and each.text.isspace():
            starts_a_line |= "\n" in each.text
        elif each.kind in (Kind.COMMENT, Kind.PRAGMA) and steps_suppressed(each.text):
            suppressions.add((words, each.text.strip()))
        elif each.kind is not Kind.COMMENT or (language.directives and re.search(language.directives, each.text)):
            if starts_a_line and code:
                code[-1:] = _at_end_of_line(code[-1], each.text, language)
            code.append(_spelling(each, language))
            starts_a_line = False
            if each.kind is Kind.WORD:
                words += 1
    hidden = re.findall(language.code_in_comments, text) if language.code_in_comments else ()
    if code:
        code[-1:] = _at_end_of_line(code[-1], "", language)
    return Normalised(code + [word for part in hidden for word in part.split()], suppressions)


def _without_docstrings(tokens: Iterable[Token], language: Language) -> Iterable[Token]:
    if not language.docstrings_after:
        return tokens
    kept: list[Token] = []
    is_inside = False
    for each in tokens:
        if each.kind is Kind.STRING and "".join(token.text for token in kept[-3:]) in language.docstrings_after:
            kept[-3:], is_inside = [], True
        elif not (is_inside := is_inside and each.kind in (Kind.STRING, Kind.SPACE)):
            kept.append(each)
    return kept


def _at_end_of_line(last: str, following: str, language: Language) -> list[str]:
    """Formatters add and remove the marks at the ends of lines."""
    if (last == "," and following in _CLOSERS) or (last == ";" and language.breaks_end_statements):
        return []
    return [last, "\n"] if last == "return" and language.breaks_end_statements and following != "}" else [last]


def _spelling(token: Token, language: Language) -> str:
    if token.kind is not Kind.STRING:
        return " ".join(token.text.split())
    is_quoted = language.either_quote and token.text[0] == token.text[-1] == "'"
    return f'"{token.text[1:-1]}"' if is_quoted else token.text
