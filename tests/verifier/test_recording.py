"""What the recorder skips, when its calls are read, and how many of their runs are judged."""

import pytest

from tests.session import CHECKS, is_verified
from tests.story import Story
from verifier.handlers import call_end
from verifier.ledger import queries
from verifier.ledger.database import Ledger
from verifier.record.read_only import only_reads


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


def test_calls_are_read_before_they_pile_up(session):
    for _ in range(call_end.READ_EVERY - 1):
        session.change()
    session.bash(CHECKS)
    with Ledger.open(str(session.ledger.parent)) as ledger:
        assert not ledger.calls.count_ended_unread(session.session)
    assert is_verified(session.stop())


def test_of_one_checks_many_passes_only_the_first_and_the_latest_are_judged(tmp_path):
    story = Story(tmp_path, "python")
    for number in range(queries.KEPT_REPEATS + 5):
        story.run("pytest", f"4 passed in 0.{number}s")
        story.run("pytest", "1 failed in 0.1s", 1)
    story.run("pytest tests/test_text.py", "1 passed in 0.1s")
    with Ledger.copy("/nowhere") as ledger:
        queries.add(ledger, "session", story.entries)
        left_out = set(story.entries) - set(queries.load_session(ledger, "session"))
    assert left_out == set(story.entries[3:10:2])
