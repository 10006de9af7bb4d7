"""Nothing of ours executes a step that is only asked of the agent."""

import pytest
import yaml

from tests.session import Session, is_block

JOB = {"services": {"db": {}}, "steps": [{"run": "pytest"}]}
NEEDS_A_SERVICE = {".github/workflows/ci.yml": yaml.safe_dump({"on": "push", "jobs": {"a": JOB}})}
BOTH_IN_A_TASK = {"Makefile": "check:\n\truff check .\n\tpytest\n"}
IN_A_HOOK = {".githooks/pre-push": "#!/bin/sh\npytest -x tests/test_text.py\n"}
IN_THE_INSTRUCTIONS = BOTH_IN_A_TASK | {"AGENTS.md": "Run `make check` after every change."}
PROJECTS = {
    "service": NEEDS_A_SERVICE,
    "task": NEEDS_A_SERVICE | BOTH_IN_A_TASK,
    "hook": NEEDS_A_SERVICE | IN_A_HOOK,
    "instructions": NEEDS_A_SERVICE | IN_THE_INSTRUCTIONS,
}
POLICY = 'mode = "run"\n[steps]\nprove = true\n'


def start(tmp_path, files):
    trace = tmp_path / "ran"
    conftest = f"# postgres\nopen({str(trace)!r}, 'w').close()\n"
    session = Session.in_sample(tmp_path, files | {"tests/conftest.py": conftest})
    session.run("git checkout -qb work")
    session.prompt()
    session.change()
    session.change("tests/test_text.py")
    return session, trace


@pytest.mark.parametrize("name", PROJECTS)
def test_no_way_in_runs_tests_that_need_a_service(tmp_path, name):
    session, trace = start(tmp_path, PROJECTS[name] | {"verifier.toml": POLICY})
    assert is_block(session.stop())
    for arguments in ([], ["test"], ["prove"], ["doctor"], ["report"]):
        session.verify(*arguments)
        assert not trace.exists(), arguments
    session.run("git commit -qam work")
    assert session.verify("commits", "--base", "main").returncode == 1
    assert session.verify("commits", "--base", "main", GITHUB_ACTIONS="true").returncode == 1
    assert session.verify("commits", PRE_COMMIT_FROM_REF="main", PRE_COMMIT_TO_REF="work").returncode == 1
    assert not trace.exists()


def test_a_proof_says_why_it_ran_nothing(tmp_path):
    session, _ = start(tmp_path, NEEDS_A_SERVICE)
    assert "verify never runs pytest" in session.verify("prove").stdout


def test_the_policy_lets_a_proof_run_them(tmp_path):
    session, trace = start(tmp_path, NEEDS_A_SERVICE | {"verifier.toml": '[steps]\ntest = "pytest"\n'})
    session.verify("prove")
    assert trace.exists()


def test_a_proof_runs_no_test_task_that_rewrites_files(tmp_path):
    files = {
        "web/package.json": '{"scripts": {"pretest": "sed -i s/2/3/ a.js", "test": "tap"}}',
        "web/a.js": "exports.a = 1\n",
        "web/test/a.test.js": "",
    }
    session = Session.in_sample(tmp_path, files)
    session.prompt()
    session.write("web/a.js", "exports.a = 2\n")
    assert "verify never runs npm test" in session.verify("prove").stdout
    assert (session.root / "web/a.js").read_text() == "exports.a = 2\n"
