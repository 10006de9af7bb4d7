"""Which steps an edit can affect, going by what it changed in the file."""

import functools
import re

from checks import documents
from checks.edits import manifests
from checks.edits.languages import PYTHON, Language, language_of, steps_suppressed
from checks.edits.markup import JSX_SUFFIXES, page_of
from checks.edits.normalised import Normalised
from checks.edits.shortcuts import differing_definitions, is_plainly_code, shared_length
from checks.model import DISPLAY, LINT, STEPS, Edit

ALL_STEPS = frozenset(STEPS)
MAX_LEXED_CHARACTERS = 500_000
_SURROGATE_TO_PRIVATE = 0xF0000 - 0xDC80


@functools.lru_cache(maxsize=64)
def steps_affected(edit: Edit) -> frozenset[str]:
    if edit.before == edit.after:
        return frozenset()
    before, after = plain(edit.before), plain(edit.after)
    comes_or_goes = edit.before is None or edit.after is None
    if before == after and not comes_or_goes:
        return frozenset()
    language = language_of(edit.path)
    if language and not comes_or_goes and _may_be_comments(before, after, language):
        from checks.edits.skimming import differs_only_in_comments

        if differs_only_in_comments(before, after, language):
            return frozenset()
    if not comes_or_goes and (steps := _steps_of_markup(edit.path, before, after)) is not None:
        return steps
    if language:
        # Imports of a deleted file break, however little it held.
        return ALL_STEPS if edit.after is None else _steps_of_source(before, after, language)
    old, new = documents.parse(edit.path, before), documents.parse(edit.path, after)
    if old is None or new is None or (comes_or_goes and old == new):
        return ALL_STEPS
    return manifests.steps_of_difference(edit.path, old, new)


def plain(text: str | None) -> str:
    """A byte that was no UTF-8 becomes a private character of its own, which every parser accepts."""
    text = (text or "").removeprefix("\ufeff").replace("\r\n", "\n")
    if text.isascii():
        return text
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) + _SURROGATE_TO_PRIVATE), text)


def _may_be_comments(before: str, after: str, language: Language) -> bool:
    """Spares most edits the cost of compiling the skimmer: the first line that differs has no comment's mark."""
    start = before.rfind("\n", 0, shared_length(before, after)) + 1
    lines = "".join(text[start:].lstrip().partition("\n")[0] for text in (before, after))
    return "*" in lines or any(mark in lines for mark in language.line_comments)


def _steps_of_markup(path: str, before: str, after: str) -> frozenset[str] | None:
    """None where the file is to be compared like any other."""
    if max(len(before), len(after)) > MAX_LEXED_CHARACTERS:
        return None
    old, new = page_of(path, before), page_of(path, after)
    if not old or not new:
        return None
    if old.structure == new.structure:
        steps = frozenset[str]()
    elif language := language_of(path):
        steps = _steps_of_source(old.structure, new.structure, language)
    else:
        return None
    if steps == ALL_STEPS or (old.texts == new.texts and language_of(path)):
        return steps
    # JSX's linters want these escaped.
    is_unescaped = path.endswith(JSX_SUFFIXES) and re.search("['\">}]", "".join(set(new.texts) - set(old.texts)))
    return steps | ({DISPLAY, LINT} if is_unescaped else {DISPLAY})


def _steps_of_source(before: str, after: str, language: Language) -> frozenset[str]:
    if max(len(before), len(after)) > MAX_LEXED_CHARACTERS or is_plainly_code(before, after, language):
        return ALL_STEPS
    old, new = (_normalised(text, language) for text in differing_definitions(before, after, language))
    if old is None or new is None or old.code != new.code:
        return ALL_STEPS
    return frozenset().union(*(steps_suppressed(text) for _, text in old.suppressions ^ new.suppressions))


@functools.lru_cache(maxsize=16)
def _normalised(text: str, language: Language) -> Normalised | None:
    if language is PYTHON:
        from checks.edits import python

        return python.normalise(text)
    from checks.edits import lexed

    return lexed.normalise(text, language)
