"""Lexing is slow. These spare most edits the lexer, and the rest most of their file."""

import bisect
import itertools
import re
from collections import Counter

from checks.edits.languages import PYTHON, Language

MAX_TRIED_LINES = 200
END_OF_DEFINITION = "\n}\n\n"
_WORD = r"\w+|[-+*/%&^<>=!?]"  # or an operator: no formatter adds or drops one


def differing_definitions(before: str, after: str, language: Language) -> tuple[str, str]:
    """Without the top-level definitions that both start and end with."""
    if not language.long_quotes:
        return before, after
    start = _cut(before, before.rfind(END_OF_DEFINITION, 0, shared_length(before, after)), language) or 0
    before, after = before[start:], after[start:]
    tail = shared_length(before[::-1], after[::-1])
    old_end, new_end = (
        _cut(text, text.find(END_OF_DEFINITION, -tail or len(text)), language) for text in (before, after)
    )
    return (before[:old_end], after[:new_end]) if old_end and new_end else (before, after)


def shared_length(one: str, other: str) -> int:
    """The length of their common start."""
    return bisect.bisect(range(1, len(one) + 1), False, key=lambda length: one[:length] != other[:length])


def _cut(text: str, place: int, language: Language) -> int | None:
    """None where that place may be inside a string or a comment."""
    marks = (*language.block_comments, *((quote, quote) for quote in language.long_quotes))
    is_inside = place < 0 or any(_may_be_open(text[:place], text[place:], *each) for each in marks)
    return None if is_inside else place + len(END_OF_DEFINITION)


def is_plainly_code(before: str, after: str, language: Language) -> bool:
    """True where a word came or went where no comment can be."""
    old, new = Counter(before.split("\n")), Counter(after.split("\n"))
    differing = {line for line, _ in old.items() ^ new.items()}
    added = Counter({line: new[line] - old[line] for line in sorted(differing)})
    added, removed = +added, -added
    return _has_new_word(after, added, removed, language) or _has_new_word(before, removed, added, language)


def _has_new_word(text: str, lines: Counter[str], others: Counter[str], language: Language) -> bool:
    spare = Counter(re.findall(_WORD, "\n".join(others.elements()).lower()))
    for line in itertools.islice(lines.elements(), MAX_TRIED_LINES):
        words = re.findall(_WORD, _before_any_comment(line, language).lower())
        if words and not _may_be_in_block(line, text, language):
            spare.subtract(words)
            if any(spare[word] < 0 for word in words):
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
    framed, start = f"\n{text}\n", -1
    while marks and (start := framed.find(f"\n{line}\n", start + 1)) >= 0:
        if any(_may_be_open(text[:start], text[start:], *each) for each in marks):
            return True
    return False


def _may_be_open(head: str, tail: str, opener: str, closer: str) -> bool:
    if opener not in head or closer not in head[-len(closer) * 2 :] + tail:
        return False
    if opener == closer:
        return bool(head.count(opener) % 2 or tail.count(opener) % 2)
    return head.rfind(opener) >= head.rfind(closer) - 1 or head.count(opener) > head.count(closer)
