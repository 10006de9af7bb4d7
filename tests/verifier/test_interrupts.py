"""A step that is cut short gets to clean up."""

import signal
import subprocess
import time

import pytest

from tests.session import BIN, Session

SWAPPING_TEST = """\
import time
from pathlib import Path


def test_swaps_a_file():
    settings = Path("local.cfg")
    settings.write_text("swapped")
    try:
        time.sleep(600)
    finally:
        settings.write_text("cleaning up")
        time.sleep({teardown_s})
        settings.write_text("restored")
"""


def swapping_session(folder, teardown_s, command="pytest -q"):
    files = {
        "tests/test_swap.py": SWAPPING_TEST.format(teardown_s=teardown_s),
        "verifier.toml": f"steps.test = '{command}'",
        "local.cfg": "the user's",
    }
    return Session.in_sample(folder, files)


def start_verify(session, *options):
    return subprocess.Popen([BIN / "verify", "test", *options], cwd=session.root, env=session.environment)


def wait_for_settings(session, text):
    give_up = time.monotonic() + 60
    while (session.root / "local.cfg").read_text() != text:
        assert time.monotonic() < give_up
        time.sleep(0.05)


@pytest.mark.parametrize("command", ["pytest -q", "pytest -q | cat"])
def test_verify_waits_for_the_teardown_after_ctrl_c(command, tmp_path):
    session = swapping_session(tmp_path, 1, command)
    with start_verify(session) as verify:
        wait_for_settings(session, "swapped")
        verify.send_signal(signal.SIGINT)
        assert verify.wait() == 130
    assert (session.root / "local.cfg").read_text() == "restored"


def test_a_time_limit_lets_the_teardown_run(tmp_path):
    session = swapping_session(tmp_path, 1)
    assert session.verify("test", "--timeout", "8").returncode == 1
    assert (session.root / "local.cfg").read_text() == "restored"


def test_the_teardown_runs_though_verify_is_killed(tmp_path):
    session = swapping_session(tmp_path, 1)
    with start_verify(session) as verify:
        wait_for_settings(session, "swapped")
        verify.kill()
    wait_for_settings(session, "restored")


def test_a_second_ctrl_c_kills_the_step(tmp_path):
    session = swapping_session(tmp_path, 5, "echo $$ >~/pid; exec pytest -q")
    with start_verify(session) as verify:
        wait_for_settings(session, "swapped")
        verify.send_signal(signal.SIGINT)
        wait_for_settings(session, "cleaning up")
        verify.send_signal(signal.SIGINT)
        assert verify.wait() == 130
    session.run("while ps -o stat= -p $(cat ~/pid) | grep -qv Z; do sleep 0.1; done")
    assert (session.root / "local.cfg").read_text() == "cleaning up"
