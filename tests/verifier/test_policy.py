import contextlib
import json
import os
import sqlite3
import tomllib

import jsonschema
import pytest

from tests.helpers import ROOT, write_files
from tests.session import PRICING, Session, is_block, is_verified
from verifier.cli.detect import present_policy
from verifier.policy.validate import Layer


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("VERIFIER_CONFIG", raising=False)
    monkeypatch.delenv("VERIFIER_MODE", raising=False)

    def policy(text, defaults="", name="verifier.toml", encoding="utf-8"):
        write_files(tmp_path, {"config/verifier/config.toml": defaults})
        (tmp_path / name).write_bytes(text.encode(encoding))
        return present_policy(str(tmp_path))

    return policy


@pytest.mark.parametrize(
    "text",
    [
        'mode = "audit"\nmax_blocks = 2\nignore = ["a/"]',
        '\ufeffmode = "audit"\r\nmax_blocks = 2\r\nignore = ["a/"]\r\n',
        'Mode = " Audit"\nmax-blocks = "2"\nignore = "a/"',
        '[tool.verifier]\nmode = "audit"\nmax_blocks = 2\nignore = ["a/"]',
    ],
)
def test_a_policy_as_people_save_it(text, read):
    policy = read(text)
    assert (policy.mode, policy.max_blocks, policy.ignore, policy.problems) == ("audit", 2, ("a/",), ())


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("mode = 'of'", "mode = 'of' is ignored: it should be 'block'"),
        ("mode = 'run'", "only the user's own"),
        ("notify = 'touch x'", "only the user's own"),
        ("max_blocks = 0", "max_blocks = 0 is ignored"),
        ("ignor = ['a']", "did you mean ignore?"),
        ("test = 'make test'", "put it under [steps]"),
        ("[steps]\nlint = 'false'", "should be a command in quotes, false"),
        ("[steps]\nmode = 'warn'", "move it above the first [table]"),
        ("[steps]\ne2e = { command = 'a' }", "unknown key command"),
    ],
)
def test_a_mistake_costs_only_its_key(mistake, advice, read):
    policy = read(f"scope = 'full'\n{mistake}")
    (problem,) = policy.problems
    assert problem.startswith("verifier.toml: ") and advice in problem
    assert (policy.scope, policy.mode, policy.max_blocks, policy.notify, policy.steps) == ("full", "block", 3, "", {})


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("mode = off", "utf-8", "line 1"),
        ("mode = 'off'", "utf-16", "not UTF-8"),
        pytest.param("mode = 'off'\n" + "#" * 200_000, "utf-8", "larger than", id="too large"),
    ],
)
def test_an_unreadable_policy_leaves_the_gate_on(text, encoding, cause, read):
    policy = read(text, encoding=encoding)
    assert (policy.mode, cause in policy.problems[0]) == ("block", True)


def test_the_layers(read, monkeypatch):
    def policy():
        return read("[tool.verifier]\nmode = 'warn'", "mode = 'run'\nscope = 'full'", "pyproject.toml")

    assert (policy().mode, policy().scope) == ("warn", "full")
    monkeypatch.setenv("VERIFIER_MODE", "audit")
    assert policy().mode == "audit"


def test_the_schema_takes_our_own_policy_and_refuses_a_wrong_one():
    schema = json.loads((ROOT / "verifier.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    assert validator.is_valid(tomllib.loads((ROOT / "verifier.toml").read_text()))
    assert not validator.is_valid({"mode": "of"})


@pytest.fixture
def guarded(tmp_path):
    policy = "[protect]\npaths = ['migrations/']\nexempt_branches = ['OPS-*']\n"
    session = Session.in_sample(tmp_path, {"verifier.toml": policy, "migrations/a.sql": ""})
    os.symlink("migrations", session.root / "link")
    session.prompt()
    return session


@pytest.mark.parametrize(
    ("path", "decision"),
    [
        ("migrations/a.sql", "deny"),
        ("shop/../migrations/b.sql", "deny"),
        ("link/a.sql", "deny"),
        ("verifier.toml", "ask"),
        ("pyproject.toml", None),
        (PRICING, None),
    ],
)
def test_the_guard(path, decision, guarded):
    assert guarded.write(path, "").get("hookSpecificOutput", {}).get("permissionDecision") == decision


def test_a_denial_names_a_way_that_works(guarded):
    assert "OPS-*" in guarded.write("migrations/a.sql", "")["hookSpecificOutput"]["permissionDecisionReason"]
    guarded.bash("git switch -c OPS-1")
    assert guarded.write("migrations/a.sql", "") == {}


def test_a_fault_in_the_guard_denies_nothing(guarded):
    with contextlib.closing(sqlite3.connect(guarded.ledger)) as sql:
        sql.execute("PRAGMA user_version = 99")  # a format that it cannot read
    assert guarded.write("migrations/a.sql", "") == {}


def with_defaults(session, text):
    write_files(session.home, {".config/verifier/config.toml": text})
    session.prompt()


def test_mode_run_blocks_only_on_failure(session):
    with_defaults(session, "mode = 'run'")
    session.change()
    assert is_verified(session.stop())
    session.break_vat()
    assert "test_vat_is_added" in session.stop()["reason"]


def test_mode_run_releases_at_its_deadline(session):
    with_defaults(session, "mode = 'run'\nrun_timeout = 1\n[steps]\ntest = 'sleep 600'")
    session.change()
    answer = session.stop()
    assert not is_block(answer) and "ran out of time" in answer["systemMessage"]


@pytest.mark.parametrize(("command", "notice"), [("exit 7", "status 7"), ("sleep 600", "stopped after")])
def test_a_broken_notify_command_changes_no_verdict(command, notice, session):
    with_defaults(session, f"notify = '{command}'")
    session.change()
    answer = session.stop()
    assert is_block(answer) and notice in answer["systemMessage"]


def test_a_policy_with_every_key_of_the_first_release(read):
    policy = read((ROOT / "fixtures/ledgers/1-unread.toml").read_text(), "notify = 'cat'")
    assert (policy.problems, policy.scope, policy.max_blocks, policy.run_timeout) == ((), "full", 2, 60)
    assert (policy.ignore, policy.wrappers, policy.notify) == (("notebooks/",), ("with-env",), "cat")
    assert {folder: {name: step.run for name, step in steps.items()} for folder, steps in policy.steps.items()} == {
        "": {"typecheck": "", "links": "./check-links"},
        "tools": {"test": "make check"},
    }
    assert (policy.protect.paths, policy.protect.exempt_branches) == (("migrations/",), ("OPS-*",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("quiet = true\r\nformat =\u00a0true\r\n", "that line has a no-break space"),
        ("review = “verify review”\n", "that line has curly quotes"),
        ("quiet = true\rformat = true\r", "that line has line ends of CR alone"),
        ("```toml\nformat = true\n```\n", "that line has a Markdown fence"),
        ("review = 'verify\u00a0review'", "has a no-break space, which a shell"),
    ],
)
def test_what_pasting_left_in_a_policy_is_named(text, cause):
    (problem,) = Layer("config.toml", text, is_the_persons=True).problems
    assert cause in problem


@pytest.mark.parametrize(
    ("command", "status", "opening"),
    [
        ("pytest -q", 0, "Verified in part: test (ran without python smoke.py)"),
        ("pytest -q && python smoke.py", 1, "Verified in part: test (ran without python smoke.py)"),
        ("pytest -q && python smoke.py", 0, "Verified: test"),
    ],
)
def test_a_chosen_command_is_whole_only_with_all_its_programs(tmp_path, command, status, opening):
    files = {"verifier.toml": "steps.test = 'pytest -q && python smoke.py'\n", "smoke.py": f"exit({status})\n"}
    session = Session.in_sample(tmp_path, files)
    session.prompt()
    session.change()
    session.bash(f"ruff check . && {command}")
    assert session.stop()["systemMessage"].startswith(opening)
