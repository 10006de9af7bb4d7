"""Output may be gone by the time that it is read: that of a background command, or of a commit's hooks."""

import pytest

from scripts.rehearsal import call_of
from tests.session import CHECKS, is_verified


def stop_after(session, command):
    session.change()
    call, gone = call_of("Bash", command=command), session.home / "gone.output"
    session.fire("PreToolUse", **call)
    session.fire("PostToolUse", **call, tool_response={"backgroundTaskId": "b1", "backgroundOutputPath": str(gone)})
    session.prompt(
        f"<task-notification>\n<task-id>b1</task-id>\n<output-file>{gone}</output-file>\n<status>completed</status>\n"
        "<summary>Background command completed (exit code 0)</summary>\n</task-notification>"
    )
    return session.stop()


def test_its_exit_status_still_counts(session):
    assert is_verified(stop_after(session, CHECKS))


@pytest.mark.parametrize("command", ["ruff check . | cat", "pytest 2>&1 | tail"])
def test_it_is_not_taken_for_silence(session, command):
    assert "the result was cut from its output" in stop_after(session, command)["reason"]


@pytest.mark.parametrize(
    ("command", "has_passed"),
    [
        ("git commit -am more 2>&1 | tail -1", True),
        ("git commit -am more >/dev/null 2>&1; git show --stat | tail -1", False),
    ],
)
def test_a_commit_that_was_made_shows_that_its_hooks_passed(session, command, has_passed):
    session.run(f"printf '#!/bin/sh\\n{CHECKS}\\n' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit")
    session.change()
    session.bash(command)
    assert is_verified(session.stop()) == has_passed
