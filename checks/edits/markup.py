"""Parts the text that a page displays from its structure, in HTML, its templates and JSX."""

import functools
import re
from enum import Enum, auto
from typing import NamedTuple

from checks.file_table import MARKUP, kind_of

JSX_SUFFIXES = (".jsx", ".tsx", ".js")
COMPONENT_SUFFIXES = (".vue", ".svelte", ".astro")

_LABEL = r"""(?<=\s)((?:alt|title|placeholder|aria-label)=)"([^"{}<>@]*)\""""
_CLASSES = r"""(?<=\s)className="(?P<classes>[^"]*+)\""""
_HTML_CLASSES = r"""(?<=\s)class="([^"{}<>@]*+)\""""
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_HTML_UNREAD = r"(?P<unread><!--(?:[^-{<]|-(?!->))*+-->|\{#\s[^\n]*?#\}|<style\b[^>]*>[^<]*+</style>)"
_HTML_TAG = rf"(?P<tag><[/!]?[A-Za-z](?:[^<>\"'{{]|\"[^\"]*+\"|'[^']*+'|{_BRACES})*+>)"
_HTML_TEXT = r"(?P<text>(?:[^<>{}@]|(?<=\w)@)++)"
# Front matter, scripts, and the expressions of ERB, PHP, Jinja, Svelte and Angular.
_HTML_CODE = rf"\A---\n.*?\n---|<script\b.*?(?:</script>|\Z)|<[%?].*?(?:[%?]>|\Z)|{_BRACES}|[@{{][^<\n]*+"
_CLOSING_TAG = r"</(?:html|body|div|section|form|p|h\d|span|a|li|td|label|button)>"
_SCRIPT_PART = r"""//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`|=>|\w+|\s+|."""
_TYPE_PARAMETER = r"<\s*\w+(?:,| extends )"
_BEFORE_AN_ELEMENT = frozenset("( , = ? : [ { & | => return".split())


class Page(NamedTuple):
    structure: str  # the file without `texts`, its comments and its styles
    texts: tuple[str, ...]  # each with single spaces


class _In(Enum):
    SCRIPT = auto()
    TAG = auto()
    CHILDREN = auto()


_JSX_PARTS = {
    _In.SCRIPT: f"{_TYPE_PARAMETER}|{_SCRIPT_PART}",
    _In.TAG: rf"""{_LABEL}|{_CLASSES}|"[^"]*+"|'[^']*+'|/>|[\w-]+|\s+|.""",
    _In.CHILDREN: r"</[^<>]*+>|[^<{]++|.",
}


def is_html(path: str, text: str) -> bool:
    """A template may as well make code or configuration, where no text is merely displayed."""
    return kind_of(path) == MARKUP and (".htm" in path.rpartition("/")[2] or bool(re.search(_CLOSING_TAG, text)))


@functools.lru_cache(maxsize=64)
def page_of(path: str, text: str) -> Page | None:
    """None for a file that is no markup, or that cannot be followed."""
    if path.endswith(COMPONENT_SUFFIXES) or is_html(path, text):
        return None if re.search(r"<template lang=|<i18n", text) else _html(text)
    return _jsx(text) if path.endswith(JSX_SUFFIXES) and ("</" in text or "/>" in text) else None


def texts_removed(path: str, before: str, after: str) -> list[str]:
    old, new = page_of(path, before), page_of(path, after)
    kept = set(new.texts if new else ())
    return [text for text in old.texts if text not in kept] if old else []


def _html(text: str) -> Page:
    structure, texts = [], []
    for part in re.finditer(f"{_HTML_UNREAD}|{_HTML_CODE}|{_HTML_TAG}|{_HTML_TEXT}|.", text, re.DOTALL):
        if part["text"]:
            texts.append(part[0])
        elif part["tag"]:
            texts += [label for _, label in re.findall(_LABEL, part[0])]
            texts += [name for classes in re.findall(_HTML_CLASSES, part[0]) for name in (classes, *classes.split())]
            structure.append(re.sub(_HTML_CLASSES, 'class=""', re.sub(_LABEL, r'\1""', part[0])))
        elif not part["unread"]:
            structure.append(part[0])
    return _page(structure, texts)


def _jsx(text: str) -> Page | None:
    structure, texts, stack = [], [], [_In.SCRIPT]
    patterns = {place: re.compile(pattern) for place, pattern in _JSX_PARTS.items()}
    at, previous = 0, "="
    while stack and (found := patterns[stack[-1]].match(text, at)):
        part, at = found[0], found.end()
        if stack[-1] is _In.CHILDREN and part[0] not in "<{":
            texts.append(part)
        elif stack[-1] is _In.TAG and found[1]:
            texts.append(found[2])
            structure.append(f'{found[1]}""')
        elif stack[-1] is _In.TAG and (classes := found["classes"]):
            texts += [classes, *classes.split()]  # a snapshot quotes them all, and a selector one
            structure.append('className=""')
        else:
            structure.append(part)
            _follow(stack, part, previous)
        if not part.isspace() and not part.startswith(("//", "/*")):
            previous = part
    return _page(structure, texts) if stack == [_In.SCRIPT] and at == len(text) else None


def _follow(stack: list[_In], part: str, previous: str) -> None:
    place = stack[-1]
    if part == "{":
        stack.append(_In.SCRIPT)
    elif part == "<" and (place is not _In.SCRIPT or previous in _BEFORE_AN_ELEMENT):
        stack.append(_In.TAG)
    elif place is _In.TAG and part == ">":
        stack.pop()
        if not stack or stack[-1] is not _In.TAG:  # else it ends a type argument, as in `<List<Item> />`
            stack.append(_In.CHILDREN)
    elif (place, part[:2]) in ((_In.SCRIPT, "}"), (_In.TAG, "/>"), (_In.CHILDREN, "</")):
        stack.pop()


def _page(structure: list[str], texts: list[str]) -> Page:
    return Page("".join(structure), tuple(filter(None, (" ".join(text.split()) for text in texts))))
