"""How to narrow Node's test tools and have them report each test, and how to read what V8 saw."""

import itertools
import json
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from checks.model import Edit, Outcome
from checks.paths import relative
from checks.proof import outline
from checks.proof.invocation import Invocation, Pick
from checks.proof.model import Function, LineCoverage, Test, TestResult
from checks.shell.prefixes import program_of

OUTCOMES = {"passed": Outcome.PASSED, "failed": Outcome.FAILED}
REPORT = "report.json"
# A project's own measuring, which is switched off in our runs and may be part of what makes its step pass.
OWN_COVERAGE = r"coverage|\b(?:c8|nyc)\b"  # in its command
OWN_COVERAGE_SETTING = r"collectCoverage\W+true|coverage: *\{[^}]{0,2000}\benabled: *true"
MEASURING_WRAPPERS = ("c8", "nyc")
ELSEWHERE = frozenset({"bun test", "deno test", "playwright", "cypress"})  # their tests do not run in Node
_IGNORED = r"\b(?:c8|v8|istanbul|node:coverage) (?:ignore|disable)"


def _escaped(text: str) -> str:
    """For a JavaScript pattern. No argument of a program can hold a NUL."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text).replace("\0", r"\x00")


def _any_of(tests: Iterable[Test]) -> str:
    return "|".join("(?: | > )".join(map(_escaped, filter(None, (*test.groups, test.name)))) for test in tests)


def _full_names(pick: Pick, flag: str = "--testNamePattern") -> list[str]:
    if pick.only:
        return [f"{flag}=(?:^| )(?:{_any_of(pick.only)}) ?$"]
    return [f"{flag}=^(?! ?(?:{_any_of(pick.without)})$)"] if pick.without else []


def _vitest(pick: Pick, folder: str, out: str) -> list[str]:
    flags = ["--run", "--no-cache", "--coverage.enabled=false", "--bail=0", "--passWithNoTests"]
    flags += ["--reporter=default", "--reporter=json", f"--outputFile.json={out}/{REPORT}"]
    return [*flags, *_full_names(pick), *(f"./{relative(path, folder)}" for path in pick.files)]


def _jest(pick: Pick, folder: str, out: str) -> list[str]:
    flags = ["--watchAll=false", "--coverage=false", "--bail=0", "--passWithNoTests"]
    flags += ["--json", f"--outputFile={out}/{REPORT}"]
    return [*flags, *_full_names(pick), *(f"/{_escaped(relative(path, folder))}$" for path in pick.files)]


def _mocha(pick: Pick, folder: str, out: str) -> list[str]:
    flags = ["--no-bail", "--no-parallel", f"--reporter={out}/mocha_reporter.cjs"]
    return [*flags, *_full_names(pick, "--grep"), *(f"./{relative(path, folder)}" for path in pick.files)]


def _node(pick: Pick, folder: str, out: str) -> list[str]:
    """A pattern is tried on a test's own name, on each suite around it, and on `<root>`."""
    flags = [f"--test-reporter={out}/reporter.mjs", f"--test-reporter-destination={out}/{REPORT}"]
    flags += ["--test-reporter=tap", "--test-reporter-destination=stdout"]
    flags += [f"--test-name-pattern=^{_escaped(test.name)}$" for test in pick.only]
    if left_out := [_escaped(name) for test in pick.without for name in (*test.groups, test.name)]:
        flags.append(f"--test-name-pattern=^(?!<root>$|(?:.* )?(?:{'|'.join(left_out)})$).")
    return [*flags, *(f"./{relative(path, folder)}" for path in pick.files)]


class NodeTool(NamedTuple):
    arguments: Callable[[Pick, str, str], list[str]]
    replaced: str  # flags of the project's that ours stand in for; each takes a value after a space unless it has `=`
    switches: str = ""  # likewise, without a value


NODE_TOOLS = {
    "vitest": NodeTool(
        _vitest, "--reporter --outputFile --outputFile.json --bail", "--run --coverage --no-cache --passWithNoTests"
    ),
    "jest": NodeTool(
        _jest, "--outputFile", "--coverage --collectCoverage --bail -b --json --watchAll --passWithNoTests"
    ),
    "mocha": NodeTool(_mocha, "--reporter -R", "--bail -b --parallel -p"),
    "node --test": NodeTool(_node, "--test-reporter --test-reporter-destination", "--experimental-test-coverage"),
}


def command(invocation: Invocation, pick: Pick, folder: str, out: str) -> str:
    """`folder` is the invocation's, or its place in a copy."""
    tool = NODE_TOOLS[invocation.tool]
    words = []
    for previous, word in itertools.pairwise(["", *_without_measuring(invocation)]):
        if word.startswith("NODE_OPTIONS="):  # the project's would else take the place of ours
            words.append(f'{word}" $NODE_OPTIONS"')
        elif previous not in tool.replaced.split() and word.partition("=")[0] not in (
            *tool.replaced.split(),
            *tool.switches.split(),
        ):
            words.append(word)
    operands = () if pick.files else invocation.operands
    return " ".join([*words, shlex.join(tool.arguments(pick, folder, out)), *operands])


def _without_measuring(invocation: Invocation) -> list[str]:
    """`c8 --100 node --test` becomes `node --test`. It would slow the run, and write its report into the project."""
    words = list(invocation.words)
    programs = list(map(program_of, words))
    wrapper = next((place for place, program in enumerate(programs) if program in MEASURING_WRAPPERS), len(words))
    later = (place for place in range(wrapper, len(words)) if programs[place] in ("node", invocation.tool))
    return words[:wrapper] + words[next(later, wrapper) :]


def results_in(report: str) -> Iterator[TestResult]:
    """Jest's JSON, which vitest and our reporter for `node --test` also write."""
    for file in json.loads(report)["testResults"]:
        for result in file["assertionResults"]:
            test = Test(file["name"], tuple(filter(None, result["ancestorTitles"])), result["title"])
            yield TestResult(test, OUTCOMES.get(result["status"], Outcome.UNKNOWN))


def unloaded_in(report: str) -> list[str]:
    """List the files that failed although none of their tests did."""
    unloaded = []
    for file in json.loads(report)["testResults"]:
        if file.get("status") == "failed" and all(test["status"] != "failed" for test in file["assertionResults"]):
            unloaded.append(file["name"])
    return unloaded


def seen_by_v8(edit: Edit, seen: dict[str, Any], through: str) -> LineCoverage:
    lines = outline.lines_of(edit.after)
    code = outline.code_lines(edit)
    ends = outline.function_ends(edit)
    executed = frozenset(code.intersection(seen["executed"]))
    functions = (
        Function(name, first, ends.get(first, first), is_entered)
        for name, first, is_entered in seen["functions"]
        if first <= len(lines) and _is_written(name, first, lines)
    )
    missed = frozenset(code.intersection(seen["missed"]) - executed)
    return LineCoverage(executed, missed, tuple(functions), through=through)


def never_loaded(edit: Edit) -> LineCoverage:
    """A file without a function is left alone: it may hold only types, of which nothing runs."""
    lines = outline.lines_of(edit.after)
    functions = tuple(function for function in outline.functions_in(edit) if not _is_ignored(function.first, lines))
    inside = {line for function in functions for line in range(function.first, function.last + 1)}
    return LineCoverage(frozenset(), frozenset(outline.code_lines(edit) & inside), functions, is_loaded=False)


def _is_written(name: str, first: int, lines: Sequence[str]) -> bool:
    """Not a helper that a compiler made, nor a class's implicit constructor."""
    own_name = re.escape(re.split(r"[. ]", name)[-1])
    is_named = re.search(rf"(?<![\w$]){own_name}(?![\w$])|\bconstructor\(", lines[first - 1])
    return bool(is_named) and not re.search(r"\bclass\b", lines[first - 1]) and not _is_ignored(first, lines)


def _is_ignored(first: int, lines: Sequence[str]) -> bool:
    return first > 1 and bool(re.search(_IGNORED, lines[first - 2]))
