"""The logs and JUnit reports that a run wrote. An older file is no evidence."""

import glob
import os
from collections.abc import Iterable
from typing import Any

from checks.ecosystems.tool import Check
from checks.evidence.output import MAX_OUTPUT_CHARACTERS, Report, clean
from checks.model import CLOCK_SLACK_S, CUT_MARK, CommandLine, Failure
from checks.paths import resolve

MAX_REPORT_BYTES = 10_000_000
MAX_NAME_PARTS = 20


def written_by(call: CommandLine, path: str) -> bool:
    try:
        return os.path.isfile(path) and call.started - CLOCK_SLACK_S <= _change_time(path) <= call.ended
    except (OSError, ValueError):
        return False


def read_log(path: str) -> str:
    with open(path, "rb") as file:
        skipped = file.seek(max(0, os.path.getsize(path) - MAX_OUTPUT_CHARACTERS))
        text = file.read(MAX_OUTPUT_CHARACTERS).decode(errors="replace")
    return clean(CUT_MARK + text if skipped else text)


def read_reports(check: Check, call: CommandLine) -> Report:
    patterns = (glob.escape(pattern).replace("[*]", "*") for pattern in check.reports if call.ended)
    return read_junit(
        [path for pattern in patterns for path in glob.glob(pattern) if written_by(call, path)], check.folder
    )


def read_junit(paths: Iterable[str], folder: str) -> Report:
    cases = []
    skipped = []
    budget = MAX_REPORT_BYTES
    for path in paths:
        if (budget := budget - os.path.getsize(path)) < 0 or (found := _cases(path)) is None:
            return Report()
        cases += [case for case in found if not case.is_skipped]
        skipped += [case for case in found if case.is_skipped]
    failures = tuple(_failure(case, folder) for case in cases if not case.is_passed)
    if failures:
        return Report(failed=True, summary=f"{len(failures)} failed", failures=failures, total=len(failures))
    return Report(passed=True, summary=f"{len(cases)} passed") if cases else Report(empty=bool(skipped))


def _cases(path: str) -> list[Any] | None:
    from junitparser import JUnitXml, JUnitXmlError

    with open(path, "rb") as file:
        content = file.read()
    if b"<!ENTITY" in content.replace(b"\0", b""):  # no test tool writes one, and they can expand without end
        return None
    try:
        return [case for suite in JUnitXml.fromstring(content) for case in suite]
    except (JUnitXmlError, SyntaxError, ValueError, LookupError, RecursionError):
        return None


def _failure(case: Any, folder: str) -> Failure:
    """Reports name a file or a dotted module, which for Python may end in a class."""
    owner = case.classname or ""
    parts = owner.split(".")
    modules = ["/".join(parts[:length]) + ".py" for length in range(len(parts), 0, -1)[-MAX_NAME_PARTS:]]
    file = next(
        (candidate for candidate in (owner, *modules) if candidate and os.path.isfile(resolve(folder, candidate))), ""
    )
    if not file:
        return Failure("::".join(filter(None, (owner, case.name))))
    classes = [] if file == owner else parts[file.count("/") + 1 :]
    return Failure("::".join(filter(None, (*classes, case.name))), resolve(folder, file))


def _change_time(path: str) -> float:
    return max(os.path.getctime(path), os.path.getmtime(path))  # on Windows, ctime is the time of creation
