"""The notice that the host waits for the person, and the hooks that cost nothing until a policy wants them."""

import json
import os
import re
import sys

import pytest

from scripts.rehearsal import call_of
from tests.helpers import ROOT, write_files
from tests.session import Session

NOTIFY = 'notify = "cat >> ~/told"\n'
WAITING = f'{NOTIFY}notify_on = ["verdict", "waiting"]\n'
HOOKS = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]


def under(defaults, folder):
    session = Session.in_sample(folder)
    write_files(session.home, {".config/verifier/config.toml": defaults, "told": ""})
    session.prompt()
    return session


def told(session):
    return list(map(json.loads, (session.home / "told").read_text().splitlines()))


def wait(session, kind="idle_prompt"):
    return session.fire("Notification", notification_type=kind, message="Claude is waiting; $(touch ran)")


def test_each_kind_of_waiting_is_told(tmp_path):
    session = under(WAITING, tmp_path)
    for kind in ("idle_prompt", "auth_success", "permission_prompt", "permission_prompt"):
        assert wait(session, kind) == {}
    assert [each["awaits"] for each in told(session)] == ["input", "permission", "permission"]
    assert told(session)[0] == {
        "event": "waiting",
        "awaits": "input",
        "message": "Claude is waiting; $(touch ran)",
        "session": session.session,
        "root": str(session.root),
    }


@pytest.mark.parametrize(
    ("defaults", "events", "rulings"),
    [
        (NOTIFY, [None], []),
        (WAITING, ["waiting", None], ["notified"]),
        (f"{NOTIFY}notify_on = 'waiting'", ["waiting"], ["notified"]),
        (f"{WAITING}mode = 'audit'", [None], ["would have notified"]),
        ("notify = 'false'\nnotify_on = 'waiting'", [], ["not notified"]),
    ],
)
def test_a_command_gets_only_what_it_asked_for(defaults, events, rulings, tmp_path):
    session = under(defaults, tmp_path)
    wait(session)
    session.stop()
    assert [each.get("event") for each in told(session)] == events
    assert [row["ruling"] for row in session.report("log")["verdicts"]] == rulings


def test_two_installations_tell_once(tmp_path):
    session = under(WAITING, tmp_path)
    wait(session)
    session.hook = f"{sys.executable} -m verifier hook"
    wait(session)
    assert len(told(session)) == 1


def starts(session, event, tool=""):
    """How often the plugin's own entries would start the launcher."""
    write_files(session.home, {"plugin/hooks/launch.sh": "echo started"})
    variables = f"export CLAUDE_PLUGIN_ROOT=~/plugin CLAUDE_CODE_SESSION_ID={session.session}"
    groups = [group for group in HOOKS[event] if group["matcher"] == "*" or re.search(group["matcher"], tool)]
    return sum("started" in session.run(f"{variables}; {group['hooks'][0]['command']}") for group in groups)


@pytest.mark.parametrize(
    ("defaults", "for_a_read", "for_waiting"),
    [
        ("", 0, 0),
        (f"{NOTIFY}[protect]\nsecrets = true\nconfirm = 'mcp__*__delete*'", 0, 0),
        ("[protect]\nmax_read_kb = 20", 1, 0),
        ("[protect]\nconfirm = 'Web*'", 1, 0),
        (WAITING, 0, 1),
        (f"mode = 'off'\n{WAITING}[protect]\nmax_read_kb = 20", 0, 0),
    ],
)
def test_python_starts_only_where_the_policy_needs_it(defaults, for_a_read, for_waiting, tmp_path):
    session = under(defaults, tmp_path)
    assert (starts(session, "PreToolUse", "Read"), starts(session, "Notification")) == (for_a_read, for_waiting)
    assert [starts(session, "PreToolUse", tool) for tool in ("Bash", "mcp__db__Read")] == [1, 1]


def test_each_session_has_its_own_wish_until_its_next_prompt(tmp_path):
    first = under("[protect]\nmax_read_kb = 1", tmp_path)
    write_files(first.home, {".config/verifier/config.toml": "", "large.txt": "line\n" * 1_000})
    second = Session(first.root, first.home)
    second.prompt()
    assert (starts(first, "PreToolUse", "Read"), starts(second, "PreToolUse", "Read")) == (1, 0)
    assert first.fire("PreToolUse", **call_of("Read", file_path=str(first.home / "large.txt")))
    first.prompt()
    assert starts(first, "PreToolUse", "Read") == 0


def test_the_wish_of_a_session_long_gone_is_dropped(tmp_path):
    session = under(WAITING, tmp_path)
    folder = session.home / ".local/state/verifier/waits"
    (folder / "gone").touch()
    os.utime(folder / "gone", (0, 0))
    session.prompt()
    assert os.listdir(folder) == [session.session]
