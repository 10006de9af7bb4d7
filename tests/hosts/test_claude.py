"""What Claude Code's payloads and rows mean. Their shapes are those of version 2.1.358."""

import json

import pytest

from scripts.rehearsal import call_of
from tests.session import CHECKS, is_block
from verifier.hosts import host_named
from verifier.hosts.base import SubagentStarted

SKIP = "Round the prices. [skip verify]"


def add_rows(session, *rows):
    with session.transcript.open("a") as file:
        for row in rows:
            print(json.dumps({"cwd": str(session.root), **row}, separators=(",", ":")), file=file)


def said(text, **fields):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}, **fields}


def heard(text, **fields):
    return {"type": "user", "message": {"content": text}, **fields}


def replayed_verdicts(session):
    (transcript,) = session.report("replay", str(session.transcript))["sessions"]
    return [turn["verdict"] for turn in transcript["turns"]]


@pytest.mark.parametrize("ending", ["grep -c VAT shop/pricing.py", "git diff --quiet HEAD HEAD"])
@pytest.mark.parametrize("meaning", [{}, {"returnCodeInterpretation": "No matches found"}])
def test_a_success_is_believed_unless_the_host_forgave_the_status(ending, meaning, session):
    session.change()
    call = call_of("Bash", command=f"ruff check -q . && pytest -q >/dev/null && {ending}")
    session.fire("PreToolUse", **call)
    session.fire("PostToolUse", **call, tool_response={"stdout": "", **meaning})
    assert is_block(session.stop()) == bool(meaning)


@pytest.mark.parametrize(("shell", "proves"), [("/bin/bash", True), ("/bin/zsh", False)])
def test_pipestatus_proves_nothing_in_zsh(shell, proves, session):
    session.environment["SHELL"] = shell
    session.change()
    session.bash("ruff check . && pytest -q | wc -l; exit ${PIPESTATUS[0]}")
    assert is_block(session.stop()) != proves


@pytest.mark.parametrize(
    ("status", "summary", "passes"),
    [
        ("completed", "stream ended", True),
        ("completed", "ended without producing output (exit 0)", True),
        ("failed", "script failed (exit 1)", False),
        ("killed", "stopped", False),
    ],
)
@pytest.mark.parametrize("is_delivered", [True, False])
def test_a_run_through_monitor_counts_once_it_ends(status, summary, passes, is_delivered, session):
    session.change()
    call = call_of("Monitor", command=CHECKS)
    session.fire("PreToolUse", **call)
    session.fire("PostToolUse", **call, tool_response={"taskId": "b1"})
    assert not is_block(session.stop(background_tasks=[{"id": "b1", "type": "shell", "command": CHECKS}]))

    (session.home / "b1.output").write_text(session.run(CHECKS) if passes else "")
    notification = (
        f"<task-notification>\n<task-id>b1</task-id>\n<output-file>{session.home}/b1.output</output-file>\n"
        f'<status>{status}</status>\n<summary>Monitor "checks" {summary}</summary>\n</task-notification>'
    )
    if is_delivered:
        session.prompt(notification)
    else:
        add_rows(session, {"type": "queue-operation", "operation": "enqueue", "content": notification})
    assert is_block(session.stop()) != passes


@pytest.mark.parametrize(("kind", "waits"), [("subagent", True), ("workflow", True), ("monitor", False)])
def test_a_stop_may_wait_for_a_subagent_or_a_workflow(kind, waits, session):
    session.change()
    assert is_block(session.stop(background_tasks=[{"id": "w1", "type": kind, "status": "running"}])) != waits


def test_a_transcript_tells_of_a_workflow(session):
    use = {"type": "tool_use", "id": "toolu_1", "name": "Workflow", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "Workflow launched in background."}
    launched = heard([result], toolUseResult={"status": "async_launched", "taskId": "w1"})
    add_rows(session, {"type": "assistant", "message": {"content": [use]}}, launched)
    events = host_named("claude").transcripts.read(str(session.transcript)).events()
    assert [event.task_id for event in events if isinstance(event, SubagentStarted)] == ["w1"]


@pytest.mark.parametrize(
    ("scheduled", "fields", "waives"),
    [
        ("Look at CI.", {}, True),
        ("Look at CI.", {"source": "user"}, True),
        (SKIP, {}, False),
        ("Look at CI.", {"source": "loop_wakeup"}, False),
        ("Look at CI.", {"source": "system"}, False),
    ],
)
def test_only_the_persons_prompt_waives(scheduled, fields, waives, session):
    session.prompt()
    session.stop(session_crons=[{"id": "1", "prompt": scheduled}])
    session.fire("UserPromptSubmit", prompt=SKIP, **fields)
    session.change()
    assert is_block(session.stop()) != waives


@pytest.mark.parametrize("tool", ["mcp__ide__reformat", "ToolOfNextYear"])
def test_a_tool_that_we_do_not_know_may_write(tool, session):
    call = call_of(tool)
    session.fire("PreToolUse", **call)
    session.run("echo 'EXTRA = 1' >> shop/pricing.py")
    session.fire("PostToolUse", **call, tool_response={})
    assert is_block(session.stop())


@pytest.mark.parametrize(("mode", "verdict"), [("default", "block"), ("plan", "allow")])
def test_a_plan_claims_nothing(mode, verdict, session):
    add_rows(session, heard("Go on.", permissionMode=mode), said("All tests pass."))
    assert replayed_verdicts(session) == [verdict]
    assert is_block(session.stop("All tests pass.", permission_mode=mode)) == (verdict == "block")


def test_in_replay_a_turn_that_ended_in_an_api_error_is_no_stop(session):
    session.prompt()
    session.change()
    add_rows(session, said("Now the tests."))
    assert replayed_verdicts(session) == ["block"]
    add_rows(session, said("API Error: Overloaded", isApiErrorMessage=True))
    assert replayed_verdicts(session) == []
