"""Filtered output that proves no pass, but in which a failure would most likely have shown."""

import re

from checks.ecosystems.file_kinds import type_of
from checks.evidence.observations import Observer
from checks.evidence.sections import Section
from checks.model import TEST
from checks.paths import relative

_ERROR = r"(?i)(?<!\b0 )(?<!\bno )\berror"
_ALARM = (
    r"(?i)(?<!\b0 )(?<!\bno )\b(?:err|fail|fatal|panic|abort|traceback|problem|issue|violation|would |not |diff)"
    r"|error:|exception|[✖✗✘×❌]|:\d+[:)]"
)
_ALL_IS_WELL = (
    r"(?i)\bpassed\b|(?<!non-)\bsucce|\bcomplete!|\bdone in |^\W*all |\b(?:no|0) (?:issue|problem|error)|[✓✔✅✨]"
)
LAST_LINES = 4  # where a task tells how it ended
_RULE_CODE = r"(?-i:[A-Z])\d{3}"


def ends_calmly(section: Section, observer: Observer) -> bool:
    """True where nothing sounds like a fault, and either only noise was dropped or the last line says all is well."""
    view = section.stdout
    if not view or view != section.stderr:
        return False
    if observer.status_shows_a_fault or not observer.ran_to_its_end(section.found.command):
        return False
    if section.is_alone and section.reader.passed:  # its own summary should be there
        return False
    dropped = " ".join(view.dropped_words())
    if re.search(f"{_ALARM}|{_RULE_CODE}", dropped):
        return False
    rest = view.without_exclusions()
    if dropped and rest.is_whole() and section.reader.marks:
        return not re.search(_ALARM, section.text)
    end = section.text.rstrip().split("\n")[-LAST_LINES:]
    is_calm = re.search(_ALL_IS_WELL, end[-1]) and not re.search(_ALARM, "\n".join(end))
    return bool(view.filters) and rest.keeps_the_end() and bool(is_calm)


def shows_only_passes(section: Section, observer: Observer) -> bool:
    """True where a search for failures too, as in `grep -E 'result|FAIL' | head`, let only a summary of passes by."""
    view = section.stdout
    if not view or not section.report.passed or not observer.ran_to_its_end(section.found.command):
        return False
    sought = view._replace(filters=view.filters[:1]).sought_words()
    return all(argv[0] in ("head", "tail") for argv in view.lossy()[1:]) and "fail" in " ".join(sought).lower()


def find_searched_part(section: Section, observer: Observer) -> tuple[str, ...] | None:
    """Return what a search of a check's output found no fault in, or None if it shows nothing of the kind.

    For `tsc | grep cart` that is the files with "cart" in their names. An empty tuple stands for all, after
    `next build | grep error`. Where a tool's marks are known, they decide what such a search shows.
    """
    check, command = section.found[:2]
    marks = section.reader.marks
    view = section.stdout if marks and not marks.on_stderr else section.stderr
    if check.step == TEST or not view or not section.stdout or not observer.ran_to_its_end(command):
        return None
    if section.text.split()[:1] == ["0"] and re.search(_ERROR, " ".join(section.stdout.counted_words())):
        return ()
    if not (words := section.stdout.sought_words()):
        return None
    if not marks and any(re.search(_ERROR, word) for word in words):
        return None if re.search(_ERROR, section.text) else ()
    sources = (file for file in observer.tree.files(check.folder) if type_of(file) == check.type)
    names = "\n".join(relative(file, check.folder) for file in sources).lower()
    shown = " ".join(word for word in section.text.split() if "." in word or "/" in word).lower()
    return tuple(word for word in words if word.lower() in names and word.lower() not in shown) or None
