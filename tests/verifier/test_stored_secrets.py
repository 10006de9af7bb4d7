"""What never reaches the ledger, and what an older one loses when it is first opened."""

import contextlib
import sqlite3

import pytest

from tests.session import CHECKS, Session, is_block, is_verified
from tests.verifier.test_ledger import restore
from verifier.attribute import calls
from verifier.secrets import masked_in_place

SECRET = "made-up-secret"
KEY_FILE = f'{{"private": "{SECRET}"}}'
TOKEN = "ghp_" + "madeup" * 6


def holds(session, text):
    return any(text.encode() in path.read_bytes() for path in session.ledger.parent.iterdir() if path.is_file())


def test_a_file_that_the_agent_never_changed_is_never_stored(session):
    (session.root / "account.json").write_text(KEY_FILE)
    session.bash("python -c pass account.json")
    assert not holds(session, SECRET)


def test_nor_is_one_that_git_brings_back_kept(session):
    (session.root / "account.json").write_text(KEY_FILE)
    session.run("git stash -qu")
    session.bash("git stash pop -q")
    session.stop()
    assert not holds(session, SECRET)


@pytest.mark.parametrize("name", ["reports/settings.py", "../outside/config.json"])
def test_nor_is_an_ignored_or_outside_file_that_it_edits(session, name):
    session.write(name, KEY_FILE)
    session.write(name, f"{KEY_FILE}\n")
    assert not holds(session, SECRET)
    session.stop()
    assert not holds(session, SECRET)


def test_a_command_and_its_output_are_masked_before_they_are_written(session):
    (session.root / "local.log").write_text(f"DB_PASSWORD={SECRET}\n{TOKEN}\n")
    session.change()
    session.bash(f"API_TOKEN={SECRET} python -c 'print(open(\"local.log\").read())' && {CHECKS}")
    assert not holds(session, SECRET) and not holds(session, TOKEN)
    assert is_verified(session.stop())


@pytest.mark.parametrize("end", ["stop", "prompt"])
def test_output_is_dropped_by_the_end_of_a_turn_that_changed_nothing(session, end):
    session.bash("python -c 'print(6 * 7, \"said\")'")
    getattr(session, end)()
    assert not holds(session, "42 said")


@pytest.mark.parametrize(
    ("command", "stored"),
    [
        ('TOKEN="a b" pytest', 'TOKEN="*** ***" pytest'),
        (r'python -c "d = {\"token\": \"ab\"}" && pytest', r'python -c "d = {\"token\": \"***\"}" && pytest'),
        ("API_KEY=$(cat key) pytest", "API_KEY=$(*** key) pytest"),
    ],
)
def test_a_masked_command_parses_as_it_did(command, stored):
    assert masked_in_place(command) == stored


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("first_use", [Session.prompt, lambda session: session.verify("stats")], ids=["hook", "stats"])
def test_an_older_ledger_is_cleaned_and_keeps_its_log(tmp_path, format, first_use):
    session = Session.in_sample(tmp_path)
    restore(format, session)
    with contextlib.closing(sqlite3.connect(session.ledger, isolation_level=None)) as sql:
        sql.execute("PRAGMA secure_delete = OFF")
        sql.execute("INSERT INTO contents VALUES ('kept', ?1), ('dropped', ?1)", (KEY_FILE.encode() * 999,))
        sql.execute("DELETE FROM contents WHERE digest = 'dropped'")
        sql.execute(
            "UPDATE calls SET data = replace(data, 'pytest -q', ?), output = ?", (f"T={TOKEN} a", SECRET.encode())
        )
    first_use(session)
    assert not holds(session, SECRET) and not holds(session, TOKEN)
    assert [row["ruling"] for row in session.report("log")["verdicts"]] == ["blocked", "released"]


def test_a_call_that_cannot_be_read_in_time_is_an_unknown_run_and_holds_up_nothing(session, monkeypatch):
    def read_slowly(line, *arguments):
        while "passed" in line.output:
            pass
        return read_call(line, *arguments)

    read_call = calls.read_call
    monkeypatch.setattr(calls, "read_call", read_slowly)
    monkeypatch.setattr(calls, "MAX_READING_S", 1)
    session.change()
    session.bash("pytest -q")
    answer = session.stop()
    assert "- test: `pytest` (unknown" in answer["reason"] and "could not be read within 1 s" in answer["systemMessage"]
    again = session.stop()
    assert is_block(again) and "systemMessage" not in again
