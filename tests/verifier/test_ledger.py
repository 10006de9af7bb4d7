import contextlib
import re
import sqlite3
import time

import pytest

from tests.helpers import FIXTURES
from tests.session import CHECKS, PRICING, Session, is_block, is_verified
from verifier.ledger import queries
from verifier.ledger.calls import RAN, WROTE, CallRecord
from verifier.ledger.database import FORMAT, Ledger
from verifier.ledger.pruning import prune


def restore(name, session):
    """Returns how many entries the stored ledger has."""
    script = (FIXTURES / f"ledgers/{name}.sql").read_text().replace("/project", str(session.root))
    script = re.sub(r'(?:(?<=": ")|(?<=\["))[0-9a-f]{40}(?=")', session.run("git rev-parse HEAD").strip(), script)
    session.ledger.parent.mkdir()
    with contextlib.closing(sqlite3.connect(session.ledger)) as sql:
        sql.executescript(script)
        return sql.execute("SELECT count(*) FROM events").fetchone()[0]


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_stored_ledger_opens_whole(format, tmp_path):
    """Each sample holds a block, a failing run and a release, and then an edit that no stop has judged."""
    session = Session.in_sample(tmp_path)
    session.session = "stored"
    count = restore(format, session)
    assert len(queries.load_session(Ledger.copy(str(session.ledger.parent)), "stored")) == count
    blocked, released = session.report("log")["verdicts"]
    assert (blocked["changed"], released["steps"][0]["failures"]) == (
        [PRICING],
        ["tests/test_pricing.py::test_vat_is_added"],
    )
    assert [each["command"] for each in session.report("log", "--commands")["commands"]] == ["pytest -q"]
    assert session.report("stats", "--days", "99999")["caught"] == 1
    session.run("echo 'EXTRA = 1' >>shop/text.py")
    assert "shop/text.py" in session.stop()["reason"]
    session.bash(CHECKS)
    assert is_verified(session.stop())


def test_it_is_private_and_drops_output_once_judged(session):
    session.change()
    session.bash("pytest -q; echo $((6 * 7))-said")
    assert b"42-said" in session.ledger.read_bytes()
    assert is_block(session.stop("a-private-answer"))
    assert b"42-said" not in session.ledger.read_bytes()
    assert b"a-private-answer" not in session.ledger.read_bytes()
    assert session.ledger.parent.stat().st_mode & 0o077 == 0


def test_pruning_bounds_the_size_and_keeps_unjudged_writes():
    ledger, now = Ledger.copy("/nowhere"), time.time()
    call = CallRecord(id="", session="s", agent="", tool="Bash", folder="/", started=now)
    ledger.calls.put(call._replace(id="unjudged"), WROTE)
    ledger.calls.put(call._replace(id="ancient", started=now - 91 * 24 * 3600), RAN)
    for number in range(300):
        ledger.calls.put(call._replace(id=str(number)), RAN, b"x" * 200_000)
        ledger.keep_text(f"100644 {number}", b"x" * 200_000)
        ledger.add_row("s", "", now, "run", {"padding": "x" * 100_000})
    prune(ledger)
    ledger.sql.execute("VACUUM")
    assert len(ledger.sql.serialize()) < 32_000_000
    assert [ledger.calls.state_of(id) for id in ("unjudged", "ancient", "0", "299")] == [WROTE, "", "", RAN]


def test_what_a_later_release_wrote_is_passed_over(session):
    session.change()
    session.bash("pytest -q")
    assert is_block(session.stop())
    with Ledger.open(str(session.ledger.parent)) as ledger:
        ledger.add_row(session.session, "", time.time(), "a new kind", {"anything": 1})
        ledger.sql.execute("UPDATE events SET data = json_set(data, '$.new', 1)")
        ledger.sql.execute("UPDATE events SET data = json_set(data, '$.run.coverage.new', 1) WHERE kind = 'run'")
    assert [line[:7] for line in session.stop()["reason"].splitlines() if line.startswith("- ")] == ["- lint:"]
    assert session.report("stats")["blocks"] == 2


def test_a_session_goes_on_from_format_1(tmp_path):
    """The sample has a policy and `[verify off]` in one session, and unread calls of each kind in another."""
    policy = (FIXTURES / "ledgers/1-unread.toml").read_text()
    session = Session.in_sample(tmp_path, {"verifier.toml": policy})
    restore("1-unread", session)
    session.run("echo 'EXTRA = 1' >>shop/text.py; mkdir docs; echo One >docs/a.md")
    session.session = "stored"
    report = session.report("--dry-run", "--session", "stored")
    assert {step["step"]: step["state"] for step in report["steps"]} == {
        "test": "not run",
        "lint": "running",
        "links": "not run",
    }
    assert "./check-links" in session.stop()["reason"]
    session.session = "off"
    session.prompt()
    session.break_vat()
    assert session.stop() == {}
