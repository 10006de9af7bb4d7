"""The names and the texts that a piece of code uses."""

import functools
import re

_COMMENT_OR_STRING = (
    r'"""(?s:.*?)"""|/\*(?s:.*?)\*/|(?:^|(?<=\s))(?://|# ).*|(?<!\bf)"(?:[^"\\\n]|\\.)*+"'
    r"|(?<![\w&<])'(?:[^'\\\n]|\\.)*+'"
)
_LITERAL = r'"((?:[^"\\\n]|\\.)*+)"' r"|'((?:[^'\\\n]|\\.)*+)'|`([^`]*+)`"
_PATTERN = r"[(: ]/\^?([^/\n$]++)\$?/(i?)"


@functools.lru_cache(maxsize=4_000)
def names_in(code: str) -> frozenset[str]:
    """A name in a string is a title, a message or the target of a mock, and so no use of it."""
    return frozenset(re.findall(r"\w+", re.sub(_COMMENT_OR_STRING, " ", code, flags=re.MULTILINE)))


@functools.lru_cache(maxsize=1_000)
def literals_in(code: str) -> frozenset[str]:
    """Its strings, and its texts between tags. A regular expression that ignores case starts `(?i)`."""
    quoted = ("".join(groups).replace("\\", "") for groups in re.findall(_LITERAL, code))
    between_tags = re.findall(r">([^<>]++)<", code)
    patterns = (f"(?i){text}" if flag else text for text, flag in re.findall(_PATTERN, code))
    return frozenset(" ".join(text.split()) for text in (*quoted, *between_tags, *patterns)) - {""}
