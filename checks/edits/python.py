"""Normalises a Python file."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator

from checks.documents import parse_python
from checks.edits.languages import PYTHON, steps_suppressed
from checks.edits.normalised import Normalised

_DOCTEST = r"(?m)^[ \t]*>>>.*(?:\n[ \t]*\S.*)*"
_DIRECTIVE_LINES = 2  # a shebang and an encoding count only at the top
_STATEMENT_STARTS = (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)


def normalise(text: str) -> Normalised | None:
    """None where the text cannot even be cut into tokens."""
    try:
        module = parse_python(text)
        code = list(_statements(module) if module else _tokens(text))
        comments = list(_comments(text)) if _may_hold_orders(text) else []
    except (SyntaxError, tokenize.TokenError, RecursionError):
        return None
    at_top = (comment.string for _, comment in comments if comment.start[0] <= _DIRECTIVE_LINES)
    directives = [comment for comment in at_top if re.search(PYTHON.directives, comment)]
    suppressions = {(place, c.string.strip()) for place, c in comments if steps_suppressed(c.string)}
    return Normalised([*directives, *code], suppressions)


def _statements(module: ast.Module) -> Iterator[str]:
    pending: list[object] = [module]
    while pending:
        match node := pending.pop():
            case ast.Expr(value=ast.Constant(value=str(docstring))):
                yield from _doctests(docstring)
            case ast.Pass():  # it stands in for a docstring that was a whole body
                pass
            case ast.Constant(value=value):
                yield repr(value)
            case ast.AST():
                yield type(node).__name__
                pending += [getattr(node, field, None) for field in node._fields]
            case list():
                yield "["
                pending += ["]", *node]
            case _:
                yield str(node)


def _tokens(text: str) -> Iterator[str]:
    """For a fragment, or syntax that is newer than this interpreter."""
    tokens = [each for each in _tokenize(text) if each.type not in (tokenize.COMMENT, tokenize.NL)]
    types = [tokenize.NEWLINE, *(each.type for each in tokens), tokenize.NEWLINE]
    in_docstring = False
    for previous, each, following in zip(types, tokens, types[2:], strict=False):
        if each.type == tokenize.STRING and previous in _STATEMENT_STARTS and following == tokenize.NEWLINE:
            in_docstring = True
            yield from _doctests(each.string)
        elif in_docstring:
            in_docstring = False
        else:
            yield "\n" if each.type == tokenize.NEWLINE else each.string


def _doctests(docstring: str) -> list[str]:
    return [line.strip() for example in re.findall(_DOCTEST, docstring) for line in example.splitlines()]


def _may_hold_orders(text: str) -> bool:
    top = text.split("\n", _DIRECTIVE_LINES)[:_DIRECTIVE_LINES]
    return bool(steps_suppressed(text)) or any(line.startswith("#") for line in top)


def _comments(text: str) -> Iterator[tuple[int, tokenize.TokenInfo]]:
    names = 0
    for each in _tokenize(text):
        if each.type == tokenize.NAME:
            names += 1
        elif each.type == tokenize.COMMENT:
            yield names, each


def _tokenize(text: str) -> Iterator[tokenize.TokenInfo]:
    return tokenize.generate_tokens(io.StringIO(text).readline)
