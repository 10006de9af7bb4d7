"""One verdict, whichever way it is asked for, and runs that count by the content that they saw."""

import json
import os
import re

import pytest

from tests.session import CHECKS, PRICING, Session, is_block, is_in_part, is_verified
from verifier.git.history import History

EDIT = f"echo 'EXTRA = 1' >>{PRICING}"


def states(report):
    return {step["step"]: step["state"] for step in report["steps"]}


def test_every_command_agrees_on_a_finding(tmp_path):
    session = Session.in_sample(tmp_path, {"verifier.toml": f"[protect]\npaths = ['{PRICING}']"})
    session.prompt()
    session.bash(EDIT)
    ways = [(), ("--dry-run",), ("--json",), ("--dry-run", "--json")]
    answers = [session.verify(*way, CLAUDE_CODE_SESSION_ID=session.session) for way in ways]
    assert [each.returncode for each in answers] == [1, 1, 1, 1]
    assert "Not verified" in answers[0].stdout and json.loads(answers[2].stdout)["verdict"] == "block"


@pytest.mark.parametrize(("is_broken", "status", "verdict"), [(False, 0, "allow"), (True, 1, "block")])
def test_a_named_step_is_judged_alone(is_broken, status, verdict, session):
    session.run(f"{EDIT} && git commit -qam more" + (f"; sed -i s/0.2/0.3/ {PRICING}" if is_broken else ""))
    session.run("git commit -qam again --allow-empty && echo 'import os' >>shop/text.py")
    done = session.verify("test", "--json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (status, verdict)


def test_a_branch_is_judged_by_the_policy_of_its_base(session):
    session.run(f"git switch -qc topic && {EDIT} && git rm -q tests/test_cart.py")
    session.run("printf '[steps]\\ntest = false' >verifier.toml && git add -A && git commit -qm more")
    report = session.report("--dry-run", "--base", "main")
    assert states(report)["test"] == "not run"
    assert {(each["kind"], each["path"]) for each in report["findings"]} == {
        ("policy", "verifier.toml"),
        ("weakened", "tests/test_cart.py"),
    }
    done = session.verify("--base", "main")
    assert (done.returncode, "but see the findings" in done.stdout) == (0, True)


def test_a_run_speaks_for_its_content_and_not_for_its_time(session):
    session.run(EDIT)
    assert session.verify().returncode == 0
    session.run(f"cp {PRICING} ~/tested && {EDIT}")
    assert set(states(session.report("--dry-run")).values()) == {"stale"}
    session.run(f"cp ~/tested {PRICING} && git switch -qc topic && git commit -qam more")
    assert session.verify("--dry-run", "--base", "main").returncode == 0


def test_a_large_file_is_the_same_once_it_is_committed(session):
    session.run("seq 200000 >tests/prices.csv")
    assert session.verify().returncode == 0
    session.run("git switch -qc topic && git add tests/prices.csv && git commit -qm more")
    assert states(session.report("--dry-run", "--base", "main")) == {"test": "passed"}


@pytest.mark.parametrize(
    ("there", "is_expected"),
    [("true", is_verified), ("echo A = 1 >>shop/text.py", is_in_part), ("git checkout -q HEAD~", is_block)],
)
def test_a_pass_in_another_worktree(there, is_expected, session):
    session.bash(f"{EDIT} && git commit -qam more && git worktree add -q --detach ../clean")
    session.run(f"cd ../clean && {there}")
    session.bash(f"cd ../clean && {CHECKS}")
    session.bash("git worktree remove --force ../clean")
    assert is_expected(session.stop())


@pytest.mark.parametrize(("again", "blocks"), [(EDIT, False), (f"{EDIT}; {EDIT}", True)])
def test_a_pass_in_an_earlier_session(again, blocks, session):
    session.bash(f"{EDIT} && {CHECKS} && git checkout -q .")
    session.bash(EDIT)
    session.bash(CHECKS)
    session.run("git checkout -q .")
    later = Session(session.root, session.home)
    later.prompt()
    later.bash(again)
    assert is_block(later.stop()) is blocks


def in_a_sandbox(session, command):
    """What the command writes to the ledger is lost."""
    keeping = f"cp {session.ledger} ~/ledger; {command}; cp ~/ledger {session.ledger}"
    return session.bash(command, f"export CLAUDE_CODE_SESSION_ID={session.session}; {keeping}")


@pytest.mark.parametrize(
    ("command", "blocks"),
    [
        ("verify | tail -1", False),
        ("verify --json", False),
        ("python -m verifier", False),
        (f"{EDIT}; sleep 0.05; verify", False),
        (f"verify; {EDIT}", True),
        ("verify >/dev/null", True),
        ("verify --dry-run; echo Verified: lint, test passed.", True),
    ],
)
def test_a_receipt(command, blocks, session):
    session.change()
    in_a_sandbox(session, command)
    assert is_block(session.stop()) is blocks


def test_an_old_receipt_proves_nothing(session):
    session.change()
    (session.home / "log").write_text(in_a_sandbox(session, "verify"))
    session.break_vat()
    assert re.search(r"verify-receipt.* passed=python:test", session.bash("sort ~/log"))
    assert is_block(session.stop())


def test_an_edit_after_verify_in_the_same_call(session):
    session.change()
    session.bash(f"CLAUDE_CODE_SESSION_ID={session.session} python -m verifier && {EDIT}")
    assert is_block(session.stop())


def test_history_leaves_the_environment_alone(session, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    before = dict(os.environ)
    assert History(str(session.root)).commit_of("main") == session.run("git rev-parse main").strip()
    assert os.environ == before
