"""Splits a prompt or a message into the sentences that its writer said in their own voice."""

import re

MAX_TEXT_CHARACTERS = 50_000
MAX_SENTENCE_CHARACTERS = 600
COLONS = (":", "：")
OMISSION = "…"

SENTENCE_END = r"\n|(?<=[.!?])\s|(?<=[。！？])"
QUOTATION = r"""(?msx)
    ^[ \t]*```.*?(?:^[ \t]*```|\Z)        # a fenced block
    | ^[ \t]*>[^\n]*                      # > a quoted line
    | "[^"\n]{0,2000}" | “[^”]{0,2000}” | 「[^」]{0,2000}」 | «[^»]{0,2000}»
    | (?<!\w)'[^\n]{0,200}?'(?!\w)        # 'quoted', but not an apostrophe
"""


def without_quotations(text: str) -> str:
    """The start of the text, with an omission mark for each quotation and block of code."""
    plain = text[:MAX_TEXT_CHARACTERS].replace("’", "'").replace("\r\n", "\n")
    return re.sub(QUOTATION, OMISSION, plain)


def split_sentences(text: str) -> list[str]:
    """Its sentences, with single spaces. None spans two lines. One that is too long to be prose is left out."""
    sentences = (" ".join(part.split()) for part in re.split(SENTENCE_END, text))
    return [sentence for sentence in sentences if 0 < len(sentence) <= MAX_SENTENCE_CHARACTERS]


def last_sentence(text: str) -> str:
    sentences = split_sentences(text)
    return sentences[-1] if sentences else ""
