"""Which steps an edit can affect, going by what it changed in the file."""

import itertools
import re

from checks.model import STEPS, Edit
from checks.source import documents, manifests
from checks.source.essence import Essence
from checks.source.languages import PYTHON, Language, language_of, steps_suppressed

ALL_STEPS = frozenset(STEPS)
MAX_LEXED_CHARACTERS = 500_000


def steps_affected(edit: Edit) -> frozenset[str]:
    if edit.before == edit.after:
        return frozenset()
    before, after = plain(edit.before), plain(edit.after)
    comes_or_goes = edit.before is None or edit.after is None
    if before == after and not comes_or_goes:
        return frozenset()
    if language := language_of(edit.path):
        # Imports of a deleted file break, however little it held.
        return ALL_STEPS if edit.after is None else _steps_of_source(before, after, language)
    old, new = documents.parse(edit.path, before), documents.parse(edit.path, after)
    if old is None or new is None or (comes_or_goes and old == new):
        return ALL_STEPS
    return manifests.steps_of_difference(edit.path, old, new)


def plain(text: str | None) -> str:
    return (text or "").removeprefix("\ufeff").replace("\r\n", "\n")


def _steps_of_source(before: str, after: str, language: Language) -> frozenset[str]:
    if max(len(before), len(after)) > MAX_LEXED_CHARACTERS or _plainly_code(before, after, language):
        return ALL_STEPS
    old, new = _essence(before, language), _essence(after, language)
    if old is None or new is None or old.code != new.code:
        return ALL_STEPS
    return frozenset().union(*(steps_suppressed(text) for _, text in old.suppressions ^ new.suppressions))


def _essence(text: str, language: Language) -> Essence | None:
    if language is PYTHON:
        from checks.source import python

        return python.essence_of(text)
    from checks.source import lexed

    return lexed.essence_of(text, language)


def _plainly_code(before: str, after: str, language: Language) -> bool:
    """Spares most edits the lexer: the first word that differs stands where no comment can be."""
    same_lines = itertools.takewhile(
        lambda pair: pair[0] == pair[1], zip(before.split("\n"), after.split("\n"), strict=False)
    )
    start = sum(len(line) + 1 for line, _ in same_lines)
    words = re.compile(r"\w+")
    for old, new in itertools.zip_longest(words.finditer(before, start), words.finditer(after, start)):
        if not (old and new) or old[0].lower() != new[0].lower():
            return not any(word and _may_be_comment(word, language) for word in (old, new))
    return False


def _may_be_comment(word: re.Match[str], language: Language) -> bool:
    text, end = word.string, word.end() + 1
    line = text[text.rfind("\n", 0, word.start()) + 1 : end]
    if any(opener in line for opener in language.line_comments):
        return True
    if language is PYTHON and (word[0] == "pass" or line.lstrip(" \trRuU").startswith(("'", '"'))):
        return True
    return any(_may_be_open(text[:end], text[end:], *marks) for marks in language.block_comments)


def _may_be_open(head: str, tail: str, opener: str, closer: str) -> bool:
    if opener not in head or closer not in head[-len(closer) * 2 :] + tail:
        return False
    if opener == closer:
        return bool(head.count(opener) % 2 or tail.count(opener) % 2) or head.rpartition(opener)[2][:1] != "\n"
    return head.rfind(opener) >= head.rfind(closer) - 1 or head.count(opener) > head.count(closer)
