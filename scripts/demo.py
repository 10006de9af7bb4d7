"""Plays a short session against the real hooks: a stop is blocked, the tests run, and the stop passes."""

import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

from scripts.rehearsal import Rehearsal, launcher_of

PLUGIN = Path(__file__).parents[1]
PRICES = "def total(prices):\n    return sum(prices)\n"
ROUNDED = "def total(prices):\n    return round(sum(prices), 2)\n"
TESTS = """\
import unittest

from prices import total


class Total(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(total([1, 2]), 3)
"""
PROJECT = {
    ".gitignore": "__pycache__/\n",
    "Makefile": "test:\n\tpython3 -m unittest\n",
    "pyproject.toml": '[project]\nname = "shop"\n',
    "prices.py": PRICES,
    "test_prices.py": TESTS,
}


def play(folder: Path) -> Iterator[tuple[str, str]]:
    """Who speaks, and what they say."""
    root = folder / "shop"
    root.mkdir()
    for name, content in PROJECT.items():
        (root / name).write_text(content, "utf-8")
    session = Rehearsal(launcher_of(PLUGIN), root, {"CLAUDE_PLUGIN_DATA": str(folder / "data")})
    session.commit_all()
    session.fire("SessionStart", source="startup")

    session.prompt(request := "Round the total to cents.")
    yield "you", request
    session.write("prices.py", ROUNDED)
    yield "agent", "edits prices.py"
    yield "agent", f'"{(answer := "Done. All tests pass.")}"'
    first = session.stop(answer)
    if first.get("decision") != "block":
        sys.exit(f"The first stop should have been blocked: {first}")
    yield "blocked", first["reason"]

    session.bash("python3 -m unittest")
    yield "agent", "runs python3 -m unittest"
    yield "agent", f'"{answer}"'
    second = session.stop(answer, stop_hook_active=True)
    if not second.get("systemMessage", "").startswith("Verified"):
        sys.exit(f"The second stop should have passed: {second}")
    yield "allowed", second["systemMessage"]


def main() -> None:
    print("Setting the plugin up in a scratch folder.\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for speaker, text in play(Path(scratch).resolve()):
            print(f"{speaker:>8}  {textwrap.indent(text, ' ' * 10).lstrip()}", flush=True)


if __name__ == "__main__":
    main()
