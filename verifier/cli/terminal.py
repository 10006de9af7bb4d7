"""All printing goes through here, so that no text is ever taken for an escape code."""

import json
import os
import sys
from datetime import datetime

from verifier.report.quoting import printable
from verifier.secrets import for_sharing

RED, GREEN, YELLOW, DIM = "31", "32", "33", "2"
COLOURS = {
    **dict.fromkeys(("passed", "verified", "ok"), GREEN),
    **dict.fromkeys(("failed", "blocked", "would have blocked"), RED),
    **dict.fromkeys(("waived", "deferred", "running"), DIM),
}
STATE_COLUMN = 40


def is_live() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def painted(text: str, colour: str) -> str:
    return f"\x1b[{colour}m{printable(text)}\x1b[m" if is_live() and not os.environ.get("NO_COLOR") else printable(text)


def say(text: str = "") -> None:
    print(printable(text.replace("\t", "    ")), flush=True)


def aligned(name: str, state: str, detail: str = "", width: int = STATE_COLUMN, is_final: bool = True) -> None:
    """A line that is not final shows only on a terminal, where the next replaces it."""
    name = printable(name)
    if "GITHUB_ACTIONS" in os.environ:  # a job's log is published
        detail = for_sharing(detail)
    line = f"{name}{'.' * max(2, width - len(name) - len(state))}{painted(state, COLOURS.get(state, YELLOW))}"
    if is_final or is_live():
        start = "\r\x1b[K" if is_live() else ""
        print(f"{start}{line}  {printable(detail)}".rstrip(), end="\n" if is_final else "", flush=True)


def width_for(names: list[str]) -> int:
    return max([STATE_COLUMN - 16, *(len(name) + 13 for name in names)])


def progress(text: str) -> None:
    """An empty text wipes the line."""
    if sys.stderr.isatty():
        print(f"\r{printable(text)[:78]:78}\r", end="", file=sys.stderr, flush=True)


def warn(text: str) -> None:
    print(f"verify: {printable(text)}", file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def when(time: float) -> str:
    return datetime.fromtimestamp(time).strftime("%Y-%m-%d %H:%M:%S")
