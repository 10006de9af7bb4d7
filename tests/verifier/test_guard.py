"""Secrets, the outside, large reads and tools that need consent."""

import json
import uuid

import pytest

from tests.helpers import write_files
from tests.session import Session
from verifier.handlers.main import main as handle
from verifier.hosts.claude.host import HOST

LARGE = "a line of prices\n" * 2_000
KEY = "-----BEGIN PRIVATE KEY-----\n"


@pytest.fixture
def guarded(tmp_path, monkeypatch, capsys):
    """Gives a session under a policy, whose `before` returns the decision on a call and the reason."""

    def session_under(policy, files=None):
        session = Session.in_sample(tmp_path, {"verifier.toml": policy} | (files or {}))
        monkeypatch.setattr("os.environ", session.environment)

        def before(tool, **arguments):
            call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
            event = {"session_id": session.session, "cwd": str(session.root), "hook_event_name": "PreToolUse"}
            handle(json.dumps(event | call).encode())
            assert not (session.ledger.parent / "errors.log").exists()
            answer = json.loads(capsys.readouterr().out or "{}").get("hookSpecificOutput", {})
            session.reason = answer.get("permissionDecisionReason")
            return answer.get("permissionDecision")

        session.before = before
        return session

    return session_under


def denied_among(paths, session, content="A=1"):
    return [path for path in paths.split() if session.before("Write", file_path=path, content=content) == "deny"]


def test_secrets_and_what_only_looks_like_them(guarded):
    session = guarded("[protect]\nsecrets = true")
    secrets = (
        ".env .env.local api/.env.production .ENV prod.env .dev.vars config/master.key certs/a.p12 deploy/id_ed25519"
        " ~/.ssh/config ~/.aws/credentials .netrc .pypirc config/secrets.yml config/credentials.yml.enc"
        " client_secret_12.json ~/.docker/config.json"
    )
    others = (
        ".env.example .env.sample .env.local.example .env.template .env.dist example.env .env.d.ts shop/env.py"
        " shop/secrets.py shop/credentials.go docs/secrets.md id_ed25519.pub secrets.example.yml .env/lib/site.cfg"
        " environment.yml config.json certs/ca.pem .npmrc .envrc keys.json"
    )
    assert denied_among(f"{secrets} {others}", session) == secrets.split()


def test_some_files_are_secret_by_what_they_hold(guarded):
    session = guarded("[protect]\nsecrets = true", {"old.pem": KEY, ".npmrc": "//a.invalid/:_authToken=1"})
    assert denied_among("old.pem new.pem .npmrc", session) == ["old.pem", ".npmrc"]
    assert denied_among("new.pem", session, KEY) == ["new.pem"]


def test_a_link_to_a_secret_is_one_and_a_pattern_frees_one(guarded):
    session = guarded("[protect]\nsecrets = true\npaths = ['!tests/keys/']")
    (session.root / "settings").symlink_to(".env")
    assert denied_among("tests/keys/a.key settings", session) == ["settings"]
    assert ".env may hold secrets" in session.reason and "Tell the person" in session.reason


def test_a_command_may_read_a_secret_but_not_write_it(guarded):
    session = guarded("[protect]\nsecrets = true", {".env": "A=1", "Makefile": "setup:\n\tcp .env.example .env\n"})
    writing = [
        "echo A=2 >> .env",
        "cat > .env.local <<END\nA=1\nEND",
        "cd shop && sed -i s/1/2/ ../.env",
        "echo A=1 | tee .env",
        "cp .env.example .env",
        "rm .env*",
        "bash -c 'echo > .env'",
    ]
    others = [
        "grep A .env",
        "cp .env /tmp/copy",
        "echo .env >> .gitignore",
        "git rm --cached .env",
        "make setup # .env",
    ]
    others += ["python -m venv .env", "docker run --env-file .env shop", "echo '.env"]
    assert [line for line in writing + others if session.before("Bash", command=line) == "deny"] == writing


def test_an_edit_outside_is_put_to_the_person(guarded, monkeypatch, tmp_path):
    session = guarded("[protect]\nsecrets = true")
    session.run("git worktree add -q ../second && ln -s ../other away")
    monkeypatch.setattr("verifier.policy.guard.TEMPORARY_FOLDERS", ())  # the test itself is in one
    session.environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(tmp_path / "scratch"))
    outside = ["../other/a.py", "../shop-2/a.py", "away/a.py", "~/.bashrc"]
    inside = ["a.py", "../second/a.py", "../scratch/a.py"]
    assert [path for path in outside + inside if session.before("Write", file_path=path, content="")] == outside
    assert session.before("Write", file_path="../other/a.py", content="") == "ask"


def test_a_large_text_is_read_by_the_range(guarded):
    files = {"large.txt": LARGE, "exact.txt": "a" * 20 * 1024, "picture.png": f"\0{LARGE}", "book.ipynb": LARGE}
    session = guarded("[protect]\nmax_read_kb = 20", files)
    (session.root / "wide.txt").write_text(LARGE, "utf-16")
    names = [*files, "wide.txt", "missing.txt", "shop"]
    assert [name for name in names if session.before("Read", file_path=name)] == ["large.txt", "wide.txt"]
    assert session.before("Read", file_path="large.txt", limit=50) is None
    assert session.before("Read", file_path="large.txt", offset=1_900) is None
    assert session.before("Read", file_path="large.txt", offset=1) == "deny"
    assert "larger than the 20 kB" in session.reason and "Read a range" in session.reason


def test_a_command_that_prints_a_large_text_whole(guarded):
    session = guarded("[protect]\nmax_read_kb = 20", {"data/[large] one.txt": LARGE, "data/large.txt": LARGE})
    whole = [
        "cat data/large.txt",
        "cd data && cat -n large.txt 2>&1",
        "cat 'data/[large] one.txt'",
        "cat data/*.txt",
        "cat < data/large.txt",
        "cat data/large.txt | cat",
        "ls; nl data/large.txt",
        "for each in data/large.txt; do cat $each; done",
    ]
    others = [
        "cat data/large.txt | tail -3",
        "cat data/large.txt > copy.txt",
        "cat >> data/large.txt <<END\nmore\nEND",
        "lines=$(cat data/large.txt)",
        "echo cat data/large.txt",
        "sed -n 1,20p data/large.txt",
        "cat shop/text.py $unknown",
        "ssh box cat data/large.txt",
    ]
    assert [line for line in whole + others if session.before("Bash", command=line) == "deny"] == whole
    assert session.before("PowerShell", command=r"Get-Content data\large.txt") == "deny"
    assert session.before("PowerShell", command=r"Get-Content data\large.txt -Tail 5") is None


def test_a_matching_tool_needs_consent(guarded, monkeypatch):
    session = guarded("[protect]\nconfirm = ['mcp__*__delete*', 'mcp__db__drop_table']")
    matching = ["mcp__github__delete_branch", "mcp__jira__DeleteIssue", "mcp__db__drop_table"]
    assert [tool for tool in [*matching, "mcp__db__list_deleted"] if session.before(tool) == "ask"] == matching
    monkeypatch.setattr(HOST, "can_ask", False)
    assert session.before("mcp__db__drop_table") == "deny"
    assert "mcp__db__drop_table" in session.reason and "cannot be asked" in session.reason


@pytest.mark.parametrize(
    ("mode", "decisions", "rulings"),
    [
        ("block", ["deny", "deny", "ask"], ["refused", "refused", "asked"]),
        ("audit", [None] * 3, ["would have refused", "would have refused", "would have asked"]),
        ("off", [None] * 3, []),
    ],
)
def test_the_modes_and_the_log(mode, decisions, rulings, guarded):
    session = guarded(f"mode = '{mode}'\n[protect]\nsecrets = true\nmax_read_kb = 1\nconfirm = 'mcp__*'")
    write_files(session.root, {"large.txt": LARGE})
    assert decisions == [
        session.before("Write", file_path=".env", content="A=hunter2"),
        session.before("Read", file_path="large.txt"),
        session.before("mcp__db__query"),
    ]
    assert [row["ruling"] for row in session.report("log")["verdicts"]] == rulings
    assert b"hunter2" not in session.ledger.read_bytes()


def test_nothing_is_on_by_default(guarded):
    session = guarded("", {"large.txt": LARGE})
    assert session.before("Write", file_path="/opt/.env", content="") is None
    assert session.before("Bash", command="cat large.txt; echo > .env") is None
    assert session.before("mcp__github__delete_branch") is None
