"""No output makes a pattern slow. Lines are cut to a fixed length, so within one a quadratic cost is a constant."""

import ast
import importlib

import pytest

from checks.commands.recognise import TOOLS
from checks.evidence import coverage, lint_tasks, runners
from checks.evidence.read_call import read_call
from checks.model import CommandLine
from checks.tree import AbsentTree
from tests.checks.backtracking import find_slow_search, find_slow_text
from tests.helpers import ROOT


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple):
        for name, item in zip(getattr(value, "_fields", [""] * len(value)), value, strict=True):
            if name not in ("samples", "earlier"):
                yield from strings_in(item)


SEARCHES = ("search", "sub", "findall", "finditer", "split")
TABLES = (
    *(tool.reader for _, tool in TOOLS),
    *runners.RUNNERS.values(),
    runners.TROUBLE,
    runners.CRASH,
    runners.ANY_ERROR,
    runners.NOISE,
    coverage._MISSED,
    lint_tasks.UNFORMATTED,
)


def test_no_pattern_over_output_backtracks_far():
    slow = {pattern: text for pattern in set(strings_in(TABLES)) if (text := find_slow_text(pattern))}
    assert slow == {}


def list_searched_patterns():
    """Those that the source writes out or names in a call such as `re.search`."""
    for path in (*ROOT.glob("checks/**/*.py"), *ROOT.glob("verifier/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(ast.Attribute(ast.Name("re"), method), [first, *_]) if method in SEARCHES:
                    if isinstance(first, ast.Constant):
                        yield path.name, first.value
                    elif isinstance(first, ast.Name) and first.id.isupper() and "probes" not in path.parts:
                        name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
                        yield path.name, getattr(importlib.import_module(name), first.id)


def test_no_search_in_the_source_is_quadratic():
    patterns = {(file, pattern) for file, pattern in list_searched_patterns() if isinstance(pattern, str)}
    assert len(patterns) > 200
    assert {found: text for found in patterns if (text := find_slow_search(found[1]))} == {}


@pytest.mark.parametrize("pattern", [r"\n*+cut", r"(\w+):", r"(?s)<a>.*?</a>"])
def test_the_search_finds_a_quadratic_pattern(pattern):
    assert find_slow_search(pattern)


def test_a_summary_after_many_blank_lines_is_read():
    output = "." + "\n" * 60_000 + ".\n1 passed in 0.01s"
    (run,) = read_call(CommandLine("pytest -qs | cat", "/shop", output, 0), AbsentTree("/shop")).runs
    assert run.outcome == "passed"


@pytest.mark.parametrize("pattern", [r"\W*ERROR", r"\s+\d+ - ", r"(?:a+)+!", r" *.*.* *!"])
def test_the_search_finds_a_slow_pattern(pattern):
    assert find_slow_text(pattern)
