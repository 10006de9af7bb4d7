"""A floor for coverage that was lowered in a command, or in configuration that is code or XML."""

import re
from collections.abc import Iterator, Sequence

from checks.ecosystems import file_kinds
from checks.file_table import is_inert
from checks.model import Edit
from checks.paths import relative
from checks.syntax.languages import language_of
from checks.syntax.parsing import field_text, parse, plain, walk
from checks.weakening.model import Harm, Weakening

_NUMBER = r"(\d{1,3}(?:\.\d++)?)\b"
_IN_A_COMMAND = rf"(--[\w-]{{0,9}}fail-under[\w-]{{0,12}}|--(?:lines|branches|functions|statements))[= ]{_NUMBER}"
_IN_A_BUILD_FILE = rf"""\b(minimum(?:_coverage)?|minBound)\b[>=(" ]{{1,4}}{_NUMBER}"""
_BUILD_FILES = ("pom.xml", ".gradle", ".gradle.kts", "_helper.rb", ".simplecov")


def find_lowered_thresholds(edits: Sequence[Edit], root: str) -> Iterator[Weakening]:
    for edit in edits:
        name = relative(edit.path, root)
        if not edit.before or not edit.after or is_inert(name) or file_kinds.is_fixture(name):
            continue
        new = _read_thresholds(name, plain(edit.after))
        for key, was in _read_thresholds(name, plain(edit.before)).items():
            if key in new and new[key] < was:
                yield Weakening(Harm.LOWERED, edit.path, key, f"{new[key]:g}")


def _read_thresholds(name: str, text: str) -> dict[str, float]:
    """Of several under one name, return the lowest."""
    found = []
    if name.endswith(_BUILD_FILES):
        found = re.findall(_IN_A_BUILD_FILE, text)
    elif not file_kinds.is_source(name) or name.endswith("noxfile.py"):
        found = re.findall(_IN_A_COMMAND, text)
    elif file_kinds.configured_by(name) and "hreshold" in text:
        found = list(_read_from_script(name, text))
    return {key: float(number) for key, number in sorted(found, key=lambda pair: -float(pair[1]))}


def _read_from_script(name: str, text: str) -> Iterator[tuple[str, str]]:
    """Yield the numbers within such as `thresholds: { lines: 95 }`."""
    language = language_of(name)
    for table in walk(parse(text, language)) if language else ():
        if table.type == "pair" and "threshold" in field_text(table, "key").lower():
            for pair in walk(table):
                if pair.type == "pair" and re.fullmatch(_NUMBER, field_text(pair, "value")):
                    yield f"{field_text(table, 'key')}.{field_text(pair, 'key')}", field_text(pair, "value")
