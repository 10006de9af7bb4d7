"""Several runs in one call's output: each gets its own part, and none passes by another's."""

import json
import os
import subprocess

import pytest

from checks.evidence.read_call import MAX_CHECKS, read_call
from checks.model import CUT_MARK, CommandLine, Outcome
from checks.tree import Tree
from scripts.install_tools import TOOLS
from tests.helpers import write_files
from tests.session import Session

RUNNERS = TOOLS / "runners/node_modules/.bin"
PASSES = "require('node:test')('adds', () => {});"
FAILS = "require('node:test')('adds', () => { throw new Error('no'); });"
PASSED, FAILED = "# pass 1\n# fail 0", "# pass 0\n# fail 1"


def workspace(tests, script="node --test"):
    root = {"name": "shop", "workspaces": ["packages/*"], "packageManager": "npm@11.0.0"}
    files = {"package.json": json.dumps(root), "turbo.json": '{"tasks": {"test": {"cache": false}}}'}
    for name, test in tests.items():
        manifest = {"name": f"@shop/{name}", "version": "1.0.0", "scripts": {"test": script}}
        files |= {f"packages/{name}/package.json": json.dumps(manifest), f"packages/{name}/a.test.js": test}
    return files


def endings(root, command, output, status=0):
    runs = read_call(CommandLine(command, str(root), output, status, 1.0, 2.0), Tree(str(root))).runs
    return [str(run.basis if run.outcome is Outcome.UNKNOWN else run.outcome) for run in runs]


@pytest.mark.skipif(not RUNNERS.exists(), reason="needs turbo")
@pytest.mark.parametrize(
    ("command", "first", "expected"),
    [
        ("npm test --workspaces", FAILS, ["failed", "passed", "passed"]),
        ("npm test --workspaces 2>&1 | tail -9", FAILS, ["filtered", "filtered", "passed"]),
        ("npm test --workspaces 2>&1 | grep -E '^# (pass|fail)'", FAILS, ["failed", "passed", "passed"]),
        ("turbo run test --continue", f"setTimeout(() => {{ {FAILS} }}, 500);", ["failed", "passed", "passed"]),
        ("turbo run test 2>&1 | tail -6", PASSES, ["passed"] * 3),
    ],
)
def test_real_runners(tmp_path, command, first, expected):
    write_files(tmp_path, workspace({"a": first, "b": PASSES, "c": PASSES}))
    environment = os.environ | {"PATH": f"{RUNNERS}:{os.environ['PATH']}", "TURBO_TELEMETRY_DISABLED": "1"}
    line = f"exec 2>&1; {command}"
    done = subprocess.run(line, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert endings(tmp_path, command, done.stdout, done.returncode) == expected, done.stdout


@pytest.mark.parametrize(
    ("command", "prefix"),
    [
        ("pnpm -r --no-bail test", "packages/{} test: "),
        ("pnpm -r --no-bail test", "...ges/{} test: "),
        ("lerna run test --stream", "@shop/{}: "),
        ("yarn workspaces foreach -Apv run test", "[@shop/{}]: "),
    ],
)
def test_a_prefix_says_whose_line_it_is(tmp_path, command, prefix):
    write_files(tmp_path, workspace({"a": FAILS, "b": PASSES}))
    lines = [("b", "# pass 1"), ("a", "# pass 0"), ("b", "# fail 0"), ("a", "# fail 1")]
    output = "\n".join(prefix.format(name) + line for name, line in lines)
    assert endings(tmp_path, command, output, 1) == ["failed", "passed"]


def test_packages_in_any_order_share_a_failure_that_has_no_label(tmp_path):
    write_files(tmp_path, workspace({"a": FAILS, "b": PASSES}))
    assert endings(tmp_path, "lerna run test | grep '^#'", f"{PASSED}\n{FAILED}") == ["failed", "failed"]


def test_a_package_whose_output_was_cut_out_has_not_passed(tmp_path):
    write_files(tmp_path, workspace({"a": FAILS, "b": PASSES}))
    output = f"\n{CUT_MARK}\nhalf a line\n> @shop/b@1.0.0 test\n{PASSED}"
    assert endings(tmp_path, "npm test --workspaces", output, 1) == ["cut off", "passed"]


def test_a_silent_tool_fails_only_in_the_package_where_it_spoke(tmp_path):
    write_files(tmp_path, workspace({"a": "", "b": ""}, "tsc --noEmit"))
    output = "> @shop/a@1.0.0 test\n> tsc --noEmit\n\n> @shop/b@1.0.0 test\n> tsc --noEmit\nb.ts(1,1): error TS1: No."
    assert endings(tmp_path, "npm test --workspaces", output, 1) == ["passed", "failed"]


@pytest.mark.parametrize(
    ("command", "output", "status", "expected"),
    [
        ("(pytest a; pytest b) | tail -1", "1 passed in 0.1s", 0, ["filtered", "passed"]),
        ("(pytest a && pytest b) | tail -1", "1 passed in 0.1s", 0, ["passed", "passed"]),
        ("(tsc --noEmit; pytest) 2>&1 | tail -1", "1 passed in 0.1s", 0, ["filtered", "passed"]),
        ("(tsc --noEmit && pytest) 2>&1 | tail -1", "1 passed in 0.1s", 0, ["passed", "passed"]),
        ("tsc --noEmit | tail -1; pytest | tail -1", "1 passed in 0.1s", 0, ["passed", "passed"]),
        ("pytest a; pytest b", "Fatal Python error: Aborted\n1 passed in 0.1s", 0, ["status hidden", "passed"]),
        ("pytest a && pytest b", "1 passed in 0.1s\nFatal Python error: Aborted", 134, ["status hidden"]),
        ("pytest || python -m pytest", "1 passed in 0.1s", 0, ["passed", "passed"]),
    ],
)
def test_no_run_passes_by_the_summary_of_another(tmp_path, command, output, status, expected):
    assert endings(tmp_path, command, output, status) == expected


def test_a_workspace_of_hundreds_is_read(tmp_path):
    names = [f"p{number:03}" for number in range(300)]
    write_files(tmp_path, workspace(dict.fromkeys(names, "")))
    output = "\n".join(f"> @shop/{name}@1.0.0 test\n{FAILED if name == 'p007' else PASSED}" for name in names)
    assert endings(tmp_path, "npm test --workspaces", output, 1) == [*["passed"] * 7, "failed", *["passed"] * 292]


def test_a_block_says_that_a_command_was_past_the_limit(tmp_path):
    session = Session.in_sample(tmp_path, {"Makefile": f"test:\n\ttrue || ({'pytest; ' * (MAX_CHECKS + 1)})\n"})
    session.change()
    session.bash("make -s test")
    assert "the command is past the limit of 2,000 checks" in session.stop()["reason"]
