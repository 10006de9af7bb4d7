"""The tests in a file, found by its ecosystem's `Cases`."""

import functools
import re
from typing import NamedTuple

from checks.ecosystems import BY_TYPE
from checks.ecosystems.base import Cases
from checks.ecosystems.file_kinds import type_of
from checks.edits.blocks import CLOSES, Line, end_of_block, lines_of
from checks.edits.difference import plain
from checks.model import Edit

MAX_ANNOTATION_LINES = 30
MAX_START_CHARACTERS = 400
_COMMENT_LINE = r"(?m)^[ \t]*(?://|#(?![\[!])).*$|^[ \t]*/\*(?!\*)(?s:.{0,20000}?)\*/"
_ANNOTATIONS = ("@", "#[", "[", "/**")
_GROUP_NAME = r"""\b(?:class|mod) (\w+)|['"`](.*?)['"`](?:[,) ]|$)|describe[ (]([\w:]+)"""
_ALWAYS_TRUE = (
    r"(?im)\bassert(?:_?true|\.ok|!)?[ (]\(?(?:true|1)\)?;?(?:,.*)?$|\bexpect\((true|1)\)\.to\w*\((?:\1)?\)"
    r"|\bassert .* or true$"
)
_RETURNS_AT_ONCE = r"[^\n]*\n\s*return;?\n"


class Case(NamedTuple):
    name: str
    group: str
    text: str  # with its annotations, and with single spaces
    asserts: bool
    is_skipped: bool
    is_focused: bool


class PlacedCase(NamedTuple):
    """A test, and where in its file it stands."""

    case: Case
    address: tuple[str, ...]  # the names of its classes or groups, and its own
    code: str
    lines: range  # numbered from one
    group_lines: tuple[int, ...]  # where its groups open


class Group(NamedTuple):
    indent: int
    annotations: str
    opening: str
    line: int


def cases_in(path: str, text: str | None) -> tuple[Case, ...]:
    return tuple(placed.case for placed in placed_cases(path, text))


@functools.lru_cache(maxsize=256)
def placed_cases(path: str, text: str | None) -> tuple[PlacedCase, ...]:
    rules = BY_TYPE[type_of(path) or "unknown"].cases
    if not rules or not text:
        return ()
    lines = lines_of(re.sub(_COMMENT_LINE, _blanked, plain(text)))
    skips_all = bool(rules.skip_file) and any(not indent and re.match(rules.skip_file, line) for indent, line in lines)
    cases: list[PlacedCase] = []
    groups: list[Group] = []
    taken = 0  # the lines before this one belong to an earlier test or group
    for number, line in enumerate(lines):
        if number < taken or not line.text or re.match(CLOSES, line.text):
            continue
        groups = [group for group in groups if group.indent < line.indent]
        opening = " ".join(each.text for each in lines[number : number + 2])[:MAX_START_CHARACTERS]
        if not _is_annotation(line.text, rules) and (start := re.match(rules.start, opening)):
            head, end = _annotations(lines, taken, number), end_of_block(lines, number)
            body = "\n".join(each.text for each in lines[number:end] if each.text)
            if not rules.marked_by or start.groupdict().get("plain") or re.search(rules.marked_by, head + line.text):
                case = _case(start["name"].strip(), head, body, groups, rules)
                case = case._replace(is_skipped=case.is_skipped or skips_all)
                address, openings = (*map(_group_name, groups), case.name), tuple(group.line for group in groups)
                cases.append(PlacedCase(case, address, head + body, range(number + 1, end + 1), openings))
            taken = end
        elif rules.group and re.match(rules.group, line.text):
            groups.append(Group(line.indent, _annotations(lines, taken, number), line.text, number + 1))
            taken = number + 1
    return tuple(cases)


def altered_cases(edit: Edit, only_new: bool = False) -> list[Case]:
    before, after = cases_in(edit.path, edit.before), cases_in(edit.path, edit.after)
    known = {case.name if only_new else case.text for case in before}
    return [case for case in after if (case.name if only_new else case.text) not in known]


def _is_annotation(line: str, rules: Cases) -> bool:
    """On a line of its own, where it would else start the test that follows it."""
    return line.startswith(_ANNOTATIONS) and not re.match(rules.start, line[:MAX_START_CHARACTERS])


def _annotations(lines: list[Line], first: int, number: int) -> str:
    start = number
    while start > max(first, number - MAX_ANNOTATION_LINES) and lines[start - 1].text:
        start -= 1
    marked = (at for at in range(start, number) if lines[at].text.startswith(_ANNOTATIONS))
    return "".join(f"{line.text}\n" for line in lines[next(marked, number) : number])


def _blanked(comment: re.Match[str]) -> str:
    return comment[0] if "go:build" in comment[0] else re.sub(r".+", "", comment[0])


def _group_name(group: Group) -> str:
    found = re.search(_GROUP_NAME, group.opening[:MAX_START_CHARACTERS])
    return "".join(found.groups("")) if found else ""


def _case(name: str, head: str, body: str, groups: list[Group], rules: Cases) -> Case:
    around = "\n".join([*(group.annotations + group.opening for group in groups), head + body])
    inside = re.sub(_ALWAYS_TRUE, "", head + body.replace(name, "", 1))
    return Case(
        name,
        " ".join(re.sub(r"\.(?:skip|only)\b|^[xf]", "", group.opening) for group in groups),
        " ".join((head + body).split()),
        asserts=bool(re.search(rules.assertion, inside)),
        is_skipped=bool(re.search(rules.skip, around) or re.match(_RETURNS_AT_ONCE, body)),
        is_focused=bool(rules.focus and re.search(rules.focus, around)),
    )
