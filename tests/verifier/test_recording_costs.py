"""How often the recorder asks git, and who reads the calls. Nothing here is timed."""

import time

import pytest

from tests.session import CHECKS, InProcessSession, is_block, is_verified
from tests.story import Story
from tests.verifier.test_histories import HISTORIES, play
from verifier.git import snapshots
from verifier.handlers import calls
from verifier.ledger import queries
from verifier.ledger.database import Ledger
from verifier.record.read_only import only_reads
from verifier.values import PERSON

SCRIPT = "python -c \"open('shop/' + 'text.py', 'a').write('A = 1')\""


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A worktree that passes for large, whose status is on record."""
    monkeypatch.setattr(snapshots, "LARGE_INDEX_BYTES", 0)
    session = InProcessSession.in_sample(tmp_path)
    session.prompt()
    session.bash("python -V")
    return session


def statuses_in(session, command):
    trace = session.home / "trace"
    trace.write_text("")
    session.environment["GIT_TRACE"] = str(trace)
    session.bash(command, instead="true")
    return trace.read_text().count("built-in: git status")


def as_the_person(session, command):
    session.run(command)
    time.sleep(0.05)  # file times are coarse


def test_a_large_worktree_is_asked_once_and_left_as_it_is(large):
    large.change()
    git_files = [large.root / ".git/index", large.root / ".git/config"]
    before = [(path.read_bytes(), path.stat().st_mtime_ns) for path in git_files]
    assert statuses_in(large, "pytest -q") == 1
    assert statuses_in(large, "git -C . status | sort -r | head") == 0
    assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in git_files] == before


def test_git_is_asked_twice_where_the_last_status_may_mislead(large):
    assert statuses_in(large, "make && git commit -a") == 2
    large.run("git commit -q --allow-empty -m more")
    assert statuses_in(large, "pytest -q") == 2


@pytest.mark.parametrize("edit", ["echo 'A = 1' >>shop/cart.py", "echo 'A = 1' >shop/new.py", "rm shop/cart.py"])
def test_what_the_person_did_since_the_last_status_is_theirs(large, edit):
    as_the_person(large, edit)
    large.bash("python -V")
    assert large.stop() == {}
    large.bash(SCRIPT)
    assert "Not done: shop/text.py changed" in str(large.stop())


def test_so_it_is_in_a_file_that_the_command_names(large):
    as_the_person(large, "echo 'A = 1' >>shop/cart.py")
    large.bash("sed -i '1i # The cart.' shop/cart.py")
    assert large.stop() == {}


def test_a_run_is_on_record_with_all_that_it_saw(large):
    as_the_person(large, "echo 'A = 1' >>shop/cart.py")
    large.change()
    large.bash(CHECKS)
    assert large.verify("status").returncode == 0


def test_an_ignored_file_stays_out_of_sight(large):
    as_the_person(large, "echo shop/made.py >>.git/info/exclude && echo 'A = 1' >shop/made.py")
    large.bash("sed -i s/1/2/ shop/made.py")
    assert large.stop() == {}


@pytest.mark.parametrize(
    "name", [name for name, lines in HISTORIES.items() if "person" in name or "git" not in str(lines)]
)
def test_a_history_ends_the_same_in_a_large_worktree(large, name):
    play(HISTORIES[name], large)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("gh pr view 7 --json title 2>/dev/null | jq .title", True),
        ("gh api repos/a/b/pulls \\\n  --paginate", True),
        ("rtk git --no-pager -C web log -3 >/dev/null 2>&1", True),
        ("grep -rh import . | sort | uniq -c | sort -rn", True),
        ("gh pr checkout 7", False),
        ("git -C web checkout .", False),
        ("rtk test pytest", False),
        ("sort -o names.txt", False),
        ("uniq names.txt others.txt", False),
        ("echo 1 >/dev/null >shop/a.py", False),
        ("sed -n -i 1p shop/a.py", False),
    ],
)
def test_what_only_reads(command, expected):
    assert only_reads(command) == expected


def test_calls_are_read_as_they_end(session):
    in_process = InProcessSession(session.root, session.home)
    in_process.session = session.session
    for _ in range(calls.READ_EVERY - 1):
        in_process.change()
    session.bash(CHECKS)
    with Ledger.open(str(session.ledger.parent)) as ledger:
        give_up = time.monotonic() + 60
        while ledger.calls.count_unread(session.session) and time.monotonic() < give_up:
            time.sleep(0.1)
        assert not ledger.calls.count_unread(session.session)
    assert is_verified(session.stop())


def test_a_stop_reads_what_a_dead_reader_left(tmp_path):
    session = InProcessSession.in_sample(tmp_path)
    session.prompt()
    with Ledger.open(str(session.ledger.parent)) as ledger:
        assert ledger.state(PERSON).claim_reading(lapses_after_s=60)
        for _ in range(calls.READ_EVERY + 1):
            session.change()
        assert ledger.calls.count_unread(session.session) > calls.READ_EVERY
    assert is_block(session.stop())


def test_of_one_checks_many_passes_only_the_first_and_the_latest_are_judged(tmp_path):
    story = Story(tmp_path, "python")
    for number in range(queries.KEPT_REPEATS + 5):
        story.run("pytest", f"4 passed in 0.{number}s")
        story.run("pytest", "1 failed in 0.1s", 1)
    story.run("pytest tests/test_text.py", "1 passed in 0.1s")
    with Ledger.in_memory() as ledger:
        queries.add(ledger, "session", story.entries)
        left_out = set(story.entries) - set(queries.of_session(ledger, "session"))
    assert left_out == set(story.entries[3:10:2])
