"""Whatever goes wrong, a stop ends in the right verdict or a `Verifier error` notice."""

import contextlib
import json
import os
import shlex
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import write_files
from tests.session import CHECKS, HOOK, PRICING, Session, is_block, is_fault, is_verified
from verifier.deadline import deadline
from verifier.errors import VerifierError

BY_SHELL = f"echo 'EXTRA = 1' >>{PRICING}"
MEMORY_CAP = f"ulimit -v {600 * 1024}; {HOOK}"
# Root may write anything, so it gives up that power for the hook.
UNPRIVILEGED = f"setpriv --bounding-set -dac_override {HOOK}" if os.geteuid() == 0 else HOOK


def blocks_and_then_passes(session):
    session.bash(BY_SHELL)
    assert is_block(session.stop())
    session.bash(CHECKS)
    assert is_verified(session.stop())


def put_on_path(session, name, script):
    write_files(session.home / "bin", {name: f"#!/bin/sh\n{script}\n"})
    session.environment["PATH"] = f"{session.home / 'bin'}:{session.environment['PATH']}"


@pytest.mark.parametrize("event", ["", "[]", "{", '{"hook_event_name": "Stop"}', pytest.param("[" * 99_999, id="deep")])
def test_a_malformed_event(event, session):
    done = session.shell(HOOK, event)
    assert (done.returncode, done.stderr, is_fault(json.loads(done.stdout))) == (0, "", True)


@pytest.mark.parametrize(
    "row",
    [b'{"type": "new kind"}\n', b'{"type": "user", "mess', b"\xff\xfe\n", pytest.param(b"[" * 20_000_000, id="vast")],
)
def test_a_strange_row_in_the_transcript(row, session):
    session.hook = MEMORY_CAP
    with session.transcript.open("ab") as file:
        file.write(row)
    blocks_and_then_passes(session)


@pytest.mark.parametrize(
    "state",
    [
        "touch .git/index.lock",
        "git update-index --index-version 4",
        "git sparse-checkout set shop tests",
        "git rev-parse HEAD >.git/shallow",
        "git commit -q --allow-empty -m b && GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/edit/' git rebase -qi HEAD~",
        "truncate -s 2G weights.bin",
        "mkfifo shop/pipe.txt && ln -s loop shop/loop",
        "echo >\"$(printf 'caf\\351.txt')\"",
        "rm -rf .git && git init -q",
    ],
)
def test_a_repository_in_an_odd_state(state, session):
    session.run(state)
    session.hook = MEMORY_CAP
    session.prompt()
    blocks_and_then_passes(session)


def test_a_locale_and_a_file_name_that_are_not_utf8(session):
    session.environment |= {"LC_ALL": "POSIX"}
    session.bash("echo 'A = 1' >\"$(printf 'shop/caf\\351.py')\"")
    session.write("shop/価格.py", "A = 1\n")
    assert "shop/caf" in session.stop()["reason"]
    assert session.verify("--dry-run").returncode == 1


def test_a_deleted_working_folder(session):
    session.change()
    session.hook = f"mkdir gone && cd gone && rmdir ../gone && {HOOK}"
    assert is_block(session.stop(cwd=str(session.root / "gone")))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "git is not on PATH"),
        ("exec sleep 600", "took more than 4 s"),
        (f'GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec {shutil.which("git")} "$@"', "dubious ownership"),
    ],
)
def test_trouble_with_git_is_told_and_loses_no_debt(script, cause, session):
    session.change()
    path = session.environment["PATH"]
    if script:
        put_on_path(session, "git", script)
    else:
        session.hook = f"PATH=/nowhere {HOOK}"
    answer = session.stop()
    assert cause in answer["systemMessage"] and (is_block(answer) or is_fault(answer))
    session.hook, session.environment["PATH"] = HOOK, path
    assert is_block(session.stop())


@pytest.mark.parametrize(
    ("command", "why"),
    [
        pytest.param("pytest " + "x " * 3_000_000, "limit of 200,000 characters", id="long"),
        pytest.param("( " * 20_000 + "pytest" + " )" * 20_000, "limit of 60 levels of nesting", id="deep"),
        pytest.param("for a in 1 2 3 4; do " * 25 + "pytest" + "; done" * 25, "limit of 3,000", id="vast"),
    ],
)
def test_a_command_past_a_limit_is_named_as_the_cause(command, why, session):
    session.hook = MEMORY_CAP
    session.change()
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_1"}
    session.fire("PreToolUse", **call)
    session.fire("PostToolUse", **call, tool_response={"stdout": "4 passed in 0.1s"})
    assert why in session.stop()["reason"]


def test_past_the_limit_of_untracked_files_the_rest_is_judged_and_each_stop_says_so(session):
    session.run("mkdir -p shop/out && cd shop/out && seq 20001 | xargs touch")
    for number in range(2):
        session.prompt()
        session.bash(f"echo 'A = {number}' >shop/new.py")
        answer = session.stop()
        assert "shop/new.py changed" in answer["reason"]
        assert "more than 20,000 untracked files" in answer["systemMessage"] and "shop/out" in answer["systemMessage"]


@pytest.mark.parametrize("damage", [b"not a database" * 1000, b""], ids=["corrupt", "emptied"])
def test_a_damaged_ledger_heals_from_the_transcript(damage, session):
    session.change()
    session.ledger.write_bytes(damage)
    assert is_block(session.stop())
    session.bash(CHECKS)
    assert is_verified(session.stop())


def test_a_newer_ledger_is_left_as_it_is(session):
    with contextlib.closing(sqlite3.connect(session.ledger)) as sql:
        sql.execute("PRAGMA user_version = 99")
    stored = session.ledger.read_bytes()
    session.change()
    answer = session.stop()
    assert is_fault(answer) and "update the verifier" in answer["systemMessage"]
    assert session.ledger.read_bytes() == stored


@pytest.mark.parametrize("fault", ["read-only", "full disk"])
def test_a_ledger_that_cannot_be_written_catches_up_later(fault, session):
    if fault == "read-only":
        session.run("chmod -R a-w .git/verifier ~")
        session.hook = UNPRIVILEGED
    else:
        session.hook = f"ulimit -f 0; {HOOK}"
    if session.shell(session.hook, "{}").returncode:
        pytest.skip("setpriv cannot drop root's privileges here")
    session.change()
    assert is_fault(session.stop())
    session.run("chmod -R u+w .git/verifier ~")
    session.hook = HOOK
    assert is_block(session.stop())


def with_git_read_only(session):
    session.run("chmod -R a-w .git")
    session.hook = UNPRIVILEGED
    if session.shell(session.hook, "{}").returncode:
        pytest.skip("setpriv cannot drop root's privileges here")


def test_a_git_folder_that_was_always_read_only(tmp_path):
    session = Session.in_sample(tmp_path)
    with_git_read_only(session)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(session.prompt, ["Go on."] * 4)) == [{}] * 4
    blocks_and_then_passes(session)
    assert not session.ledger.parent.exists()
    assert len(list(session.home.glob(".local/state/verifier/*/"))) == 1
    session.run("chmod -R u+w .git")
    assert "shop/pricing.py" in session.verify("log").stdout


def test_a_git_folder_that_becomes_read_only_loses_nothing(session):
    session.bash(BY_SHELL)
    session.transcript.unlink()
    with_git_read_only(session)
    assert is_block(session.stop())


def test_switching_off_beside_a_read_only_git_folder(session):
    with_git_read_only(session)
    session.run(UNPRIVILEGED.replace(" hook", " off"))
    session.change()
    assert session.stop() == {}


def test_a_sandboxed_command_leaves_the_ledger_where_the_hooks_have_it(session):
    session.change()
    with_git_read_only(session)
    assert "passed" in session.run(f"{UNPRIVILEGED.removesuffix(' hook')} --session {session.session}")
    assert not list(session.home.glob(".local/state/verifier/*/"))


KILLED_AT_A_STATEMENT = """
import sqlite3, itertools, os, sys
from verifier.handlers.main import main

connect, count = sqlite3.connect, itertools.count(1)

def doomed(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda _: next(count) == int(sys.argv[1]) and os.kill(os.getpid(), 9))
    return connection

sqlite3.connect = doomed
main(sys.stdin.buffer.read())
"""


@pytest.mark.parametrize("victim", ["PreToolUse", "PostToolUse", "Stop"])
def test_a_hook_that_is_killed_at_any_statement_loses_no_debt(victim, session):
    stored = session.ledger.read_bytes(), session.transcript.read_bytes()
    killer = f"{shlex.quote(sys.executable)} -I -c {shlex.quote(KILLED_AT_A_STATEMENT)}"
    for statement in range(1, 200, 3 if victim == "Stop" else 1):
        session.run("git checkout -q . && rm -f .git/verifier/*")
        session.ledger.write_bytes(stored[0])
        session.transcript.write_bytes(stored[1])
        session.hook = f"if test EVENT = {victim}; then {killer} {statement} || touch ~/killed; else {HOOK}; fi"
        session.bash(BY_SHELL)
        if victim == "Stop":
            session.stop()
        session.hook = HOOK
        assert is_block(session.stop()), statement
        if not (session.home / "killed").exists():
            break
        (session.home / "killed").unlink()
    assert 5 < statement < 190


def test_twenty_hooks_at_once(tmp_path):
    first = Session.in_sample(tmp_path)
    first.run("git worktree add -q ../other")
    own_process = f"exec {HOOK}"
    sessions = [Session(tmp_path / ("shop", "other")[number % 2], first.home, own_process) for number in range(20)]

    def play(number):
        sessions[number].prompt()
        sessions[number].change(f"shop/part{number}.py")
        sessions[number].bash(f"echo {number}")

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(play, range(20)))
    assert len(first.report("log", "--commands", "-n", "99")["commands"]) == 20
    with ThreadPoolExecutor(4) as pool:
        reasons = list(pool.map(lambda session: session.stop(transcript_path="")["reason"], sessions))
    assert [reason.split()[2] for reason in reasons] == [f"shop/part{number}.py" for number in range(20)]
    assert not (first.ledger.parent / "errors.log").exists()


def test_nothing_of_the_users_is_written(session):
    def everything():
        paths = (path for path in session.root.rglob("*") if path.is_file() and "verifier" not in path.parts)
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    session.bash(f"{BY_SHELL} && git commit -qam more && touch shop/*.py")
    before = everything()
    session.fire("SessionStart", source="resume")
    session.bash("python3 -c pass")
    assert is_block(session.stop())
    session.prompt()
    stored = session.ledger.read_bytes()
    assert session.verify("--dry-run").returncode == 1
    assert everything() == before
    assert session.ledger.read_bytes() == stored


def test_the_deadline_ends_in_a_fault(monkeypatch):
    monkeypatch.setattr("verifier.deadline.DEADLINE_S", 1)
    with pytest.raises(VerifierError, match="no verdict within 1 s"), deadline():
        while True:
            with contextlib.suppress(Exception):
                sum(range(1000))


def test_installed_both_ways_it_judges_once(session):
    session.change()
    answers = [session.stop()]
    session.environment["VERIFIER_BIN"] = "/the/plugins"
    answers.append(session.stop())
    assert [is_block(answer) for answer in answers] == [True, False]
