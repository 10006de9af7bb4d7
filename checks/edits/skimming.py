"""Tells a change of comments alone without the lexer, which a licence header on every file would keep for minutes.

One pattern takes the text up to the last difference apart. It gives up at whatever it might misread.
"""

import functools
import re

from checks.edits.languages import PYTHON, Language, steps_suppressed
from checks.edits.shortcuts import shared_length

_STRINGS = (
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:"""|\Z)',
    r"'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+(?:'''|\Z)",
    r'(?<![#@R])"(?!"")(?:[^"\\\n]++|\\.)*+"',  # not a raw string of Rust, C# or C++
    r"'(?!'')(?:[^'\\\n]++|\\.)*+'",
)
_CONTINUATION = r"\\\n[ \t]*+(?=[^\s#/])"
_PYTHON_CODE = (r"""[^\s"'#\\]++""", _CONTINUATION, *_STRINGS)
_PYTHON_COMMENT = r"#.*+"
_C_LIKE_CODE = (
    r"""[^\s"'`/\\]++""",
    _CONTINUATION,
    *_STRINGS,
    r"`(?:[^`\\$]++|\\[^`]|\$\{[^`{}]*+\}|\$(?!\{))*+(?:`|\Z)",
    r"'(?=\w)",  # a lifetime, or an apostrophe in JSX
    # A division or a regular expression. The rest of the line stays as it is, and must leave nothing open.
    r"""/(?![/*])(?:[^\n"`/\\]++|\\[^\n`]|/(?!\*)|"[^"`\n]++")*+(?=\n|\Z)""",
)
_C_LIKE_COMMENT = r"//.*+(?<!\\)|/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+(?:\*/|\Z)"


def differs_only_in_comments(before: str, after: str, language: Language) -> bool:
    """False also where that is not plain."""
    if not language.is_skimmed or _directives_at_top(before) != _directives_at_top(after):
        return False
    shared = shared_length(f"\n{before}"[::-1], f"\n{after}"[::-1])  # so that a first line may be shared whole
    unread = len(f"\n{before}"[len(before) + 1 - shared :].partition("\n")[2])
    old, new = before[: len(before) - unread], after[: len(after) - unread]
    code = _without_comments(old, language)
    if code is None or code != _without_comments(new, language):
        return False
    hidden = language.code_in_comments
    return not hidden or re.findall(hidden, before) == re.findall(hidden, after)


def _directives_at_top(text: str) -> list[str]:
    """A shebang and an encoding count only in their places."""
    return re.findall(r"\A#!/.*|#.*coding[:=].*", "\n".join(text.split("\n", 2)[:2]))


def _without_comments(text: str, language: Language) -> str | None:
    """Blank lines go too. A comment that a tool obeys stays."""
    kept = []
    for code, comment, unknown in _pattern(language is PYTHON).findall(f"\n{text}"):
        if unknown:
            return None
        is_obeyed = comment and (steps_suppressed(comment) or re.search(language.directives or "(?!)", comment))
        kept.append(comment if is_obeyed else code)
        if comment.startswith("/*") and not comment.endswith("*/"):  # it goes on in the part that both texts share
            kept.append("/*")
    return "".join(kept)


@functools.cache
def _pattern(is_python: bool) -> re.Pattern[str]:
    code, comment = (_PYTHON_CODE, _PYTHON_COMMENT) if is_python else (_C_LIKE_CODE, _C_LIKE_COMMENT)
    opener = "#" if is_python else "/[/*]"
    space = rf"(?:[ \t]++|\n[ \t]*+)(?!{opener})(?=\S)|[ \t]++(?=\n[ \t]*+(?!{opener})\S)"
    blank_line = r"\s+(?=\n)|\s++\Z"
    return re.compile(rf"((?:{'|'.join(code)}|{space})++)|\s++({comment})|{blank_line}|([\s\S])")
