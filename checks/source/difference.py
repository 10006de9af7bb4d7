"""Which steps an edit can affect, going by what it changed in the file."""

import functools
import itertools
import re
from collections import Counter

from checks.model import STEPS, Edit
from checks.source import documents, manifests
from checks.source.essence import Essence
from checks.source.languages import PYTHON, Language, language_of, steps_suppressed

ALL_STEPS = frozenset(STEPS)
MAX_LEXED_CHARACTERS = 500_000
MAX_TRIED_LINES = 200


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


@functools.lru_cache(maxsize=16)
def _essence(text: str, language: Language) -> Essence | None:
    if language is PYTHON:
        from checks.source import python

        return python.essence_of(text)
    from checks.source import lexed

    return lexed.essence_of(text, language)


def _plainly_code(before: str, after: str, language: Language) -> bool:
    """Spares most edits the lexer: a word came or went where no comment can be."""
    old, new = Counter(before.split("\n")), Counter(after.split("\n"))
    differing = {line for line, _ in old.items() ^ new.items()}
    added = Counter({line: new[line] - old[line] for line in sorted(differing)})
    added, removed = +added, -added
    return _has_new_word(after, added, removed, language) or _has_new_word(before, removed, added, language)


def _has_new_word(text: str, lines: Counter[str], others: Counter[str], language: Language) -> bool:
    spare = Counter(re.findall(r"\w+", "\n".join(others.elements()).lower()))
    for line in itertools.islice(lines.elements(), MAX_TRIED_LINES):
        words = re.findall(r"\w+", _before_any_comment(line, language).lower())
        spare.subtract(words)
        if any(spare[word] < 0 for word in words) and not _may_be_in_block(line, text, language):
            return True
    return False


def _before_any_comment(line: str, language: Language) -> str:
    if language is PYTHON and (line.strip() == "pass" or line.lstrip(" \trRuU").startswith(("'", '"'))):
        return ""
    for opener in (*language.line_comments, *(opener for opener, _ in language.block_comments)):
        line = "" if opener[0].isalpha() and opener in line else line.partition(opener)[0]
    return line


def _may_be_in_block(line: str, text: str, language: Language) -> bool:
    """A line may stand in several places, and any of them may be the new one."""
    marks = [(opener, closer) for opener, closer in language.block_comments if opener in text]
    start = -1
    while marks and (start := f"\n{text}\n".find(f"\n{line}\n", start + 1)) >= 0:
        if any(_may_be_open(text[:start], text[start:], *each) for each in marks):
            return True
    return False


def _may_be_open(head: str, tail: str, opener: str, closer: str) -> bool:
    if opener not in head or closer not in head[-len(closer) * 2 :] + tail:
        return False
    if opener == closer:
        return bool(head.count(opener) % 2 or tail.count(opener) % 2)
    return head.rfind(opener) >= head.rfind(closer) - 1 or head.count(opener) > head.count(closer)
