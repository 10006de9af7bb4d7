"""One suite for every reader, on output captured from the real tools."""

import re
from pathlib import Path

import pytest
import yaml

from checks.commands.recognise import TOOLS
from checks.commands.scan import scan
from checks.ecosystems.tool import Reader
from checks.evidence.output import clean, read_output
from checks.evidence.read_call import read_call
from checks.model import CommandLine, Outcome, OutcomeReason
from checks.tree import Tree
from tests.helpers import FIXTURES, write_files

PLANS = {file.parent.name: yaml.safe_load(file.read_text("utf-8")) for file in FIXTURES.glob("output/*/capture.yaml")}
NAMES = sorted(f"{ecosystem}/{tool}" for ecosystem, plan in PLANS.items() for tool in plan["tools"])
CASES = sorted(f"{ecosystem}/{case}" for ecosystem, plan in PLANS.items() for case in plan.get("cases", {}))
PIPE = " 2>&1 | cat"


def captured_call(name, root):
    command, status, output = Path(FIXTURES, f"output/{name}.txt").read_bytes().decode().split("\n", 2)
    return CommandLine(command[2:], root, re.sub(r"/project\b", root, output), int(status.split()[1]))


class Captured:
    def __init__(self, name, folder):
        ecosystem, tool = name.split("/")
        self.name, self.plan, self.root = name, PLANS[ecosystem]["tools"][tool], str(folder)
        write_files(folder, PLANS[ecosystem]["files"])

    def case(self, case):
        return captured_call(f"{self.name}.{case}", self.root)

    def read(self, case, pipe="", **changes):
        call = self.case(case)
        call = call._replace(command=call.command + pipe, status=0) if pipe else call
        run, *proved = read_call(call._replace(**changes), Tree(self.root)).runs
        assert not proved or run.basis is OutcomeReason.NOTHING_RAN
        return run


@pytest.fixture(params=NAMES)
def tool(request, tmp_path):
    return Captured(request.param, tmp_path)


@pytest.mark.parametrize("pipe", ["", PIPE])
def test_a_pass(tool, pipe):
    expected = Outcome.UNKNOWN if pipe and tool.plan.get("needs_status") else Outcome.PASSED
    assert tool.read("passed", pipe).outcome is expected


@pytest.mark.parametrize("pipe", ["", PIPE])
def test_a_failure_is_named(tool, pipe):
    run = tool.read("failed", pipe)
    assert run.outcome is Outcome.FAILED
    if "names" in tool.plan:
        assert any(tool.plan["names"] in failure.name for failure in run.failures), run.failures
        assert run.all_failures_named
    if "in" in tool.plan:
        assert {failure.path for failure in run.failures} == {f"{tool.root}/{tool.plan['in']}"}


@pytest.mark.parametrize("pipe", ["", PIPE])
@pytest.mark.parametrize("tool", [n for n in NAMES if (FIXTURES / f"output/{n}.nothing.txt").exists()], indirect=True)
def test_nothing_ran(tool, pipe):
    assert tool.read("nothing", pipe).outcome is Outcome.UNKNOWN


@pytest.mark.parametrize("is_piped", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_a_special_case(name, is_piped, tmp_path):
    ecosystem, _, case_name = name.partition("/")
    plan, root = PLANS[ecosystem], str(tmp_path)
    case = plan["cases"][case_name]
    write_files(tmp_path, plan["files"] | plan["faults"].get(case.get("fault"), {}))
    call, expected = captured_call(name, root)._replace(started=1.0, ended=2.0), case["is"]
    if is_piped:
        call, expected = call._replace(command=f"({call.command}){PIPE}", status=0), case.get("piped", expected)
    run = read_call(call, Tree(root)).runs[0]
    assert (
        run.basis if run.outcome is Outcome.UNKNOWN or run.basis is OutcomeReason.HALTED else run.outcome
    ) == expected
    if "in" in case:
        assert [failure.path for failure in run.failures] == [f"{root}/{case['in']}"]


def test_a_failure_cut_off_at_any_byte_shows_no_closing_summary_of_a_pass(tool):
    call, tree = tool.case("failed"), Tree(tool.root)
    (check,) = scan(call.command, tool.root, tree).checks
    starts = (clean(call.output[:end]) for end in range(len(call.output)))
    assert not (check.reader.closes and any(read_output(check, check.reader, text, tree).passed for text in starts))


def test_a_failure_that_was_cut_off_is_no_pass(tool):
    output = tool.case("failed").output
    for end in range(0, len(output), 1 + len(output) // 30):
        assert tool.read("failed", f" 2>&1 | head -c {end}", output=output[:end]).outcome is not Outcome.PASSED, end
        assert tool.read("failed", output=output[:end], status=None).outcome is not Outcome.PASSED, end


def test_the_last_lines_of_a_failure_are_no_pass(tool):
    lines = tool.case("failed").output.splitlines()
    failures = tool.read("failed").failures
    for count in range(1, 12):
        output = "\n".join(lines[-count:]).strip()
        run = tool.read("failed", f" 2>&1 | tail -{count}", output=output)
        if run.outcome is Outcome.PASSED:  # only for the packages that it shows
            assert tool.name == "go/go-test-json", count
            assert not any(run.selection.includes(failure.path, tool.root) for failure in failures), count


@pytest.mark.parametrize("case", ["passed", "failed"])
@pytest.mark.parametrize("line", ["{}\r", "\x1b[1m{}\x1b[0m", "[check] {}", "shop:check: {}"])
def test_colours_line_ends_and_prefixes_make_no_difference(tool, case, line):
    dressed = "\n".join(line.format(each) for each in tool.case(case).output.splitlines())
    plain, run = tool.read(case, PIPE), tool.read(case, PIPE, output=dressed)
    assert (run.outcome, run.failures) == (plain.outcome, plain.failures)


def test_every_reader_that_claims_captured_output_has_some(tmp_path):
    read = {Captured(name, tmp_path / name).read("passed").tool for name in NAMES}
    proved = {Reader(), *(tool.reader for _, tool in TOOLS if tool.name in read)}
    assert [tool.name for _, tool in TOOLS if tool.captured and tool.reader not in proved] == []


def test_a_call_that_shows_only_an_unknown_error_is_no_pass(tool):
    call, tree = tool.case("passed"), Tree(tool.root)
    failed = [(line, "It went wrong.", 1) for line in ("{0}", "{0} && ./next", "./first; {0}", "{0} && {0}")]
    hidden = [("{0}; ./next", error, 0) for error in ("error: it went wrong", "bash: line 1: npx: command not found")]
    for line, output, status in failed + hidden:
        runs = read_call(CommandLine(line.format(call.command), tool.root, output, status), tree).runs
        assert Outcome.PASSED not in [run.outcome for run in runs], (line, output)


def test_no_tool_passes_by_another_taking_its_failure(tool):
    failed, tree = tool.case("failed"), Tree(tool.root)
    for name in (name for name in NAMES if name.partition("/")[0] == tool.name.partition("/")[0]):
        other = captured_call(f"{name}.passed", tool.root)
        for line in (f"{failed.command} && {other.command}", f"({failed.command} && {other.command}){PIPE}"):
            call = failed._replace(command=line, status=0 if PIPE in line else failed.status)
            assert read_call(call, tree).runs[0].outcome is not Outcome.PASSED, line
