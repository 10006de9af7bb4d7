"""The process that keeps our modules loaded: it answers as a hook would, and nothing depends on it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest

from hooks import handover, launcher
from tests.helpers import ROOT, write_files
from tests.session import CHECKS, Session, is_block, is_verified
from verifier.hosts.claude.rehearsal import launcher_of

DEFAULTS = ".config/verifier/config.toml"
NAME_THE_JUDGE = "notify = 'echo $PPID >~/judge'"


def wait_until(condition):
    give_up_at = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up_at
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state) and not state.startswith("Z")


class Hosted(Session):
    """Its hooks come from a copy of the plugin, and a sleeping process stands for the host."""

    def stand_by(self):
        """Returns the pid of the standby that a prompt starts."""
        self.prompt()
        wait_until(lambda: self.judge() == self.judge())
        return self.judge()

    def judge(self):
        """The pid of the process that judges a stop."""
        self.stop()
        return int((self.home / "judge").read_text())

    def sockets(self):
        return list(self.data.glob("standby/*"))

    def blocks_and_then_verifies(self):
        self.change()
        was_blocked = is_block(self.stop())
        self.bash(CHECKS)
        return was_blocked and is_verified(self.stop())


@pytest.fixture
def hosted(plugin, tmp_path):
    copy = shutil.copytree(plugin, tmp_path / "plugin")
    with (copy / "hooks/handover.py").open("a") as source:
        source.write("PATIENCE_S = 1\n")  # so that a busy machine does not decide who answers
    session = Hosted.in_sample(tmp_path, hook=launcher_of(copy))
    session.plugin, session.data = copy, tmp_path / ("a data folder whose path is too long for a socket's address " * 2)
    dependencies = Path(launcher.dependencies_folder(str(session.data)))
    dependencies.parent.mkdir(parents=True)
    dependencies.symlink_to(sysconfig.get_path("purelib"))
    write_files(session.home, {DEFAULTS: NAME_THE_JUDGE})
    with subprocess.Popen(["sleep", "600"]) as session.host:
        session.environment |= {"CLAUDE_PLUGIN_DATA": str(session.data), handover.HOST_PID: str(session.host.pid)}
        session.fire("SessionStart", source="startup")
        yield session
        session.host.kill()


def test_one_process_answers_until_its_host_ends(hosted):
    standby = hosted.stand_by()
    assert hosted.blocks_and_then_verifies()
    hosted.prompt()
    assert hosted.judge() == standby
    hosted.host.kill()
    hosted.host.wait()
    wait_until(lambda: not is_running(standby))
    assert hosted.sockets() == []


def test_it_remembers_nothing_of_the_project_or_of_an_earlier_hook(hosted):
    standby = hosted.stand_by()
    hosted.change()
    assert "make test" not in json.dumps(hosted.stop())
    write_files(hosted.root, {"Makefile": "test:\n\tpytest -q\n"})
    assert "make test" in json.dumps(hosted.stop())
    hosted.environment["VERIFIER_MODE"] = "warn"
    hosted.prompt()
    hosted.change()
    assert not is_block(hosted.stop())
    del hosted.environment["VERIFIER_MODE"]
    hosted.prompt()
    hosted.change()
    assert is_block(hosted.stop())
    assert hosted.judge() == standby


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_the_hooks_do_without_it_until_a_prompt_starts_another(hosted, fate):
    standby = hosted.stand_by()
    os.kill(standby, fate)
    assert hosted.blocks_and_then_verifies()
    assert hosted.stand_by() != standby
    if fate == signal.SIGSTOP:
        os.kill(standby, signal.SIGCONT)
        wait_until(lambda: not is_running(standby))
    assert len(hosted.sockets()) == 1


def test_a_stop_that_it_dies_on_is_judged_by_the_hook(hosted):
    standby = hosted.stand_by()
    write_files(hosted.home, {DEFAULTS: f"notify = 'test $PPID != {standby} || kill -9 {standby}'"})
    hosted.prompt()
    hosted.change()
    assert is_block(hosted.stop())
    assert not is_running(standby)


def test_the_steps_that_it_runs_end_with_a_killed_hook(hosted):
    standby = hosted.stand_by()
    write_files(hosted.home, {DEFAULTS: "mode = 'run'\n[steps]\ntest = 'echo $$ $PPID >~/step; sleep 600'"})
    hosted.prompt()
    hosted.change()
    stop = {"hook_event_name": "Stop", "session_id": hosted.session, "cwd": str(hosted.root)}
    command, step = f"exec {hosted.hook.replace('EVENT', 'Stop')}", hosted.home / "step"
    with subprocess.Popen(command, shell=True, env=hosted.environment, stdin=subprocess.PIPE, text=True) as hook:
        hook.stdin.write(json.dumps(stop))
        hook.stdin.close()
        wait_until(lambda: step.exists() and step.read_text())
        hook.kill()
    pid, parent = map(int, step.read_text().split())
    assert parent == standby
    wait_until(lambda: not is_running(pid))


@pytest.mark.parametrize(
    ("name", "mode", "is_let_in"),
    [("python", "r+b", True), ("python", "rb", False), ("python.log", "r+b", False), ("", "", False)],
)
def test_it_serves_only_who_may_write_the_file_that_names_the_hooks_python(hosted, name, mode, is_let_in):
    standby = hosted.stand_by()
    with socket.socket(socket.AF_UNIX) as connection:
        handover.at_socket(connection.connect, str(*hosted.sockets()))
        if name:
            with (hosted.data / name).open(mode) as key:
                socket.send_fds(connection, [b"?"], [key.fileno()])
        else:
            connection.sendall(b"?")
        assert bool(connection.recv(1)) == is_let_in
    wait_until(lambda: hosted.judge() == standby)


def test_it_ends_when_the_plugin_is_updated_in_place(hosted):
    standby = hosted.stand_by()
    with (hosted.plugin / "verifier/judge/verdict.py").open("a") as source:
        source.write("# changed\n")
    wait_until(lambda: not is_running(standby))


def test_it_does_not_answer_for_another_version_of_the_plugin(hosted, tmp_path):
    standby = hosted.stand_by()
    hosted.hook = launcher_of(shutil.copytree(hosted.plugin, tmp_path / "newer"))
    assert hosted.judge() != standby
    wait_until(lambda: not is_running(standby))


def test_switched_off_it_is_neither_asked_nor_replaced(hosted):
    standby = hosted.stand_by()
    hosted.environment[handover.SWITCH] = "off"
    hosted.prompt()
    assert hosted.blocks_and_then_verifies()
    assert hosted.judge() != standby
    del hosted.environment[handover.SWITCH]
    wait_until(lambda: hosted.judge() == standby)


def test_the_plugins_hooks_name_the_process_that_started_them(hosted):
    hosted.environment |= {"CLAUDE_PLUGIN_ROOT": str(hosted.plugin), handover.HOST_PID: ""}
    (group,) = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]["UserPromptSubmit"]
    hosted.hook = group["hooks"][0]["command"]
    hosted.prompt()
    wait_until(hosted.sockets)
    (path,) = hosted.sockets()
    assert path.name.startswith(f"{os.getpid()}-")
    path.unlink()
