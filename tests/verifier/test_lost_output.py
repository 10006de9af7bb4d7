"""A background command's saved output may be gone by the time that it is read."""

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
