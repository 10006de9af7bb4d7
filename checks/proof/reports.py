"""Reads the formats in which tools report line coverage."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from checks.model import Edit
from checks.proof import outline
from checks.proof.model import LineCoverage, Obstacle, Unmeasured
from checks.proof.reach import Measurement
from checks.syntax.cases import cases_in


class Reported(NamedTuple):
    name: str  # a path, or the end of one
    hits: Mapping[int, int]  # by line


def lcov(text: str) -> Iterator[Reported]:
    for record in text.split("end_of_record"):
        if source := re.search(r"(?m)^SF:(.+?)\r?$", record):
            lines = re.findall(r"(?m)^DA:(\d+),(\d+)", record)
            yield Reported(source[1], {int(line): int(count) for line, count in lines})


def cobertura(root: ElementTree.Element) -> Iterator[Reported]:
    for file in root.iter("class"):
        lines = (line.attrib for line in file.iterfind("lines/line"))
        yield Reported(file.attrib["filename"], {int(line["number"]): int(line["hits"]) for line in lines})


def jacoco(root: ElementTree.Element) -> Iterator[Reported]:
    for package in root.iter("package"):
        for file in package.iterfind("sourcefile"):
            lines = (line.attrib for line in file.iterfind("line"))
            name = f"{package.attrib['name']}/{file.attrib['name']}"
            yield Reported(name, {int(line["nr"]): int(line["ci"]) for line in lines})


def go_profile(text: str) -> Iterator[Reported]:
    """A line counts as executed if any block on it was."""
    files: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for name, first, last, count in re.findall(r"(?m)^(.+):(\d+)\.\d+,(\d+)\.\d+ [1-9]\d* (\d+)$", text):
        for line in range(int(first), int(last) + 1):
            files[name][line] += int(count)
    return (Reported(name, hits) for name, hits in files.items())


_XML_READERS = {"coverage": cobertura, "report": jacoco}


def read_report(text: str) -> list[Reported]:
    """LCOV, Cobertura or JaCoCo. Anything else reports nothing."""
    if not text.lstrip().startswith("<"):
        return list(lcov(text))
    try:
        root = ElementTree.fromstring(text.lstrip())
        return list(_XML_READERS[root.tag](root))
    except (ElementTree.ParseError, KeyError, ValueError):
        return []


def measurement(edit: Edit, reports: Sequence[Reported]) -> Measurement:
    if not (own := _reported_for(edit.path, reports)):
        return Unmeasured(Obstacle.NOT_IN_REPORT)
    text = edit.after or ""
    known = {line for file in own for line in file.hits}
    executed = {line for file in own for line, count in file.hits.items() if count}
    inline_tests = {case.name for case in cases_in(edit.path, text)}
    functions = []
    for function in outline.functions_in(edit):
        # Without its first line, which in Ruby runs when the function is defined.
        body = range(min(function.first + 1, function.last), function.last + 1)
        if not known.isdisjoint(body) and function.name not in inline_tests:
            functions.append(function._replace(is_entered=not executed.isdisjoint(body)))
    code = outline.code_lines(edit)
    return LineCoverage(frozenset(executed & code), frozenset((known - executed) & code), tuple(functions))


def _reported_for(path: str, reports: Iterable[Reported]) -> list[Reported]:
    """Those whose name is the longest that ends this path."""
    names = ((file.name.replace("\\", "/").removeprefix("./").lstrip("/"), file) for file in reports)
    fitting = [(len(name), file) for name, file in names if path.endswith(f"/{name}")]
    longest = max((length for length, _ in fitting), default=0)
    return [file for length, file in fitting if length == longest]
