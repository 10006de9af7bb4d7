"""Writes the files that are generated from the code: the table of tools, the picture, the JSON Schema and manifests."""

import html
import json
import tempfile
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from checks.ecosystems import ECOSYSTEMS
from checks.ecosystems.base import Ecosystem
from checks.ecosystems.tool import Reader, Tool
from checks.model import STEPS
from checks.shell.prefixes import PREFIXES
from checks.syntax.languages import language_of
from checks.tasks import RUNNERS
from scripts import demo, manifests
from verifier.policy.schema import PolicyFile

ROOT = Path(__file__).parents[1]
COLOURS = {"you": "#79c0ff", "agent": "#8b949e", "blocked": "#ff7b72", "allowed": "#7ee787"}
COLUMNS, LINE_HEIGHT = 96, 19


def tools_page() -> str:
    runners = (program for programs, _ in RUNNERS.values() for program in programs.split())
    prefixes = (spelling.strip() for prefix in PREFIXES for spelling in prefix.spellings.split(","))
    rows = "\n".join(f"| {' | '.join(_cells(ecosystem))} |" for ecosystem in ECOSYSTEMS)
    template = (ROOT / "scripts/tools_page.md").read_text("utf-8")
    return template.format(rows=rows, runners=_as_code(runners), prefixes=_as_code(prefixes))


def _cells(ecosystem: Ecosystem) -> Iterator[str]:
    yield ecosystem.type
    yield _as_code(ecosystem.manifests)
    for step in STEPS:
        yield ", ".join(dict.fromkeys(_marked(tool) for tool in ecosystem.tools if tool.step == step))
    language = language_of(f"any{ecosystem.suffixes[0]}") if ecosystem.suffixes else None
    extras = {"weakened tests": language and language.tests, "imports": ecosystem.imports}
    yield ", ".join(name for name, is_there in extras.items() if is_there)


def _marked(tool: Tool) -> str:
    return tool.name + (" ‡" if tool.reader == Reader() else "" if tool.captured else " †")


def _as_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def picture() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        lines = [
            (speaker, not number, line)
            for speaker, text in demo.play(Path(scratch).resolve())
            for number, line in enumerate(each for part in text.splitlines() for each in textwrap.wrap(part, COLUMNS))
        ]
    size = f'width="880" height="{(len(lines) + 1) * LINE_HEIGHT + 10}"'
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="monospace" font-size="13">',
        f'<rect {size} rx="8" fill="#0d1117"/>',
    ]
    for number, (speaker, is_first, line) in enumerate(lines, 1):
        y = number * LINE_HEIGHT + 10
        if is_first:
            svg.append(f'<text x="76" y="{y}" text-anchor="end" fill="{COLOURS[speaker]}">{speaker}</text>')
        svg.append(f'<text x="92" y="{y}" fill="#e6edf3">{html.escape(line)}</text>')
    return "\n".join([*svg, "</svg>\n"])


def schema() -> str:
    return json.dumps(PolicyFile.model_json_schema(), indent=2) + "\n"


GENERATED = {"docs/tools.md": tools_page, "docs/demo.svg": picture, "verifier.schema.json": schema}
GENERATED |= manifests.GENERATED

if __name__ == "__main__":
    for name, generate in GENERATED.items():
        (ROOT / name).write_text(generate(), "utf-8")
