"""Under an agent, laravel/pao replaces the output of PHPUnit, Pest and PHPStan with one line of JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

RESULT = r'\{(?:"tool":"\w+",)?"result":'
FAILURE = r"pao\t(?P<path>[^\t\n]*)\t(?P<name>.+)"


def decode(text: str) -> str:
    """Gives the counts, each failure and each message a line."""
    return re.sub(r'(?m)^\{"tool":".*', _decoded, text)


def _decoded(line: re.Match[str]) -> str:
    try:
        return "\n".join(_lines(json.loads(line[0])))
    except (ValueError, TypeError, KeyError, AttributeError):  # cut off, or some other tool's
        return line[0]


def _lines(report: dict[str, Any]) -> Iterator[str]:
    counts: dict[str, Any] = {name: report[name] for name in ("tool", "result", "tests", "passed") if name in report}
    counts["errors"] = report.get("failed", 0) + report.get("errors", 0)
    yield json.dumps(counts, separators=(",", ":"))
    details = report.get("error_details", [])
    if isinstance(details, dict):  # PHPStan's, by file
        yield from (f"pao\t{path}\t{finding['message']}" for path, found in details.items() for finding in found)
    else:
        yield from (f"pao\t{finding['file']}\t{finding['test']}" for finding in report.get("failures", []) + details)
    yield from report.get("raw", [])
