"""What differs on Windows, through the plugin's own launcher."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from scripts.rehearsal import call_of, is_block
from verifier import process, system

ROOT = Path(__file__).parents[2]
IS_WINE = "GIT_BRIDGE" in os.environ
TESTS = "python -m unittest"
# It holds a file open, which Windows then refuses to delete, and starts a child that does the same.
SLOW_STEP = """
import pathlib, subprocess, sys, time
child = "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); f = open('held', 'w'); time.sleep(600)"
try:
    subprocess.Popen([sys.executable, "-c", child])
    for _ in range(6000):
        time.sleep(0.1)
finally:
    pathlib.Path("cleaned").touch()
"""


def is_verified(answer):
    return answer.get("systemMessage", "").startswith("Verified: ")


def plugins_hook(file, event):
    return json.loads((ROOT / file).read_text())["hooks"][event][0]["hooks"][0]


def wait_until(is_done):
    end = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < end
        time.sleep(0.1)


def can_delete(path):
    try:
        path.unlink()
    except PermissionError:
        return False
    return True


def test_the_first_session_installs_the_dependencies_and_tells_the_steps(first_start):
    _, answer = first_start
    assert f"`{TESTS}`" in answer.get("hookSpecificOutput", {}).get("additionalContext", ""), answer


def test_a_block_a_pass_and_a_scripts_edit_after_the_pass(session):
    session.prompt()
    session.write("price.py", "PRICE = 2\n")
    assert f"`{TESTS}` (not run)" in session.stop()["reason"]
    session.run_as_agent(TESTS)
    assert is_verified(session.stop())

    session.add_files({"../edit.py": "open('price.py', 'r+').write('PRICE = 0')"})
    session.run_as_agent("python ../edit.py")
    assert is_block(session.stop())


def test_verify_runs_the_step_and_a_commit_that_converts_line_ends_keeps_the_pass(session):
    session.prompt()
    session.write("price.py", "PRICE = 2\n")
    assert "passed" in session.run_as_agent("verify", instead=session.verify)
    session.commit()
    assert is_verified(session.stop())
    assert session.report("report --base HEAD~1")["ruling"] == "verified"


def test_verify_fails_with_its_step(session):
    session.add_files({"price.py": "PRICE = 0\n"})
    done = session.shell(session.verify)
    assert (done.returncode, "test_is_positive" in done.stdout) == (1, True), done


@pytest.mark.parametrize("spelling", ["/{drive}/{rest}", "{drive}:/{rest}"])
def test_a_path_has_many_spellings(spelling, session):
    drive, _, rest = session.root.as_posix().partition(":/")
    folder = spelling.format(drive=drive.lower(), rest=rest)
    session.prompt()
    call = call_of("Write", file_path=f"{folder}/price.py", content="PRICE = 2\n") | {"cwd": folder}
    session.fire("PreToolUse", **call)
    session.add_files({"price.py": "PRICE = 2\n"})
    session.fire("PostToolUse", **call, tool_response={})
    assert "price.py" in session.stop()["reason"]
    session.run_as_agent(f"cd '{folder}' && {TESTS}", tool="Bash", instead=TESTS)
    assert is_verified(session.stop())


def test_a_protected_folder_in_another_case(session):
    session.add_files({"verifier.toml": "[protect]\npaths = ['migrations/']\n"})
    session.commit()
    session.prompt()
    assert session.write("Migrations/a.sql", "")["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_an_environments_programs_are_in_scripts(session):
    (session.root / "verifier.toml").unlink()
    session.add_files({"pytest.ini": "[pytest]\n", ".venv/Scripts/pytest.exe": ""})
    assert session.report("detect")["projects"][0]["steps"]["test"]["command"] == ".venv/Scripts/pytest"


def test_a_step_that_is_cut_short_cleans_up_and_leaves_no_process(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_STEP)
    held = tmp_path / "held"
    with (tmp_path / "output").open("wb") as output:
        status = process.run("python slow.py", str(tmp_path), None, output, lambda: not held.exists())
    assert status is None
    assert (tmp_path / "cleaned").exists()
    wait_until(lambda: can_delete(held))


def test_ctrl_c_in_verify_reaches_the_step(session):
    session.add_files({"slow.py": SLOW_STEP, "verifier.toml": '[steps]\ntest = "python slow.py"\n'})
    data = session.environment["CLAUDE_PLUGIN_DATA"]
    command = [sys.executable, "-I", "-S", session.plugin / "hooks/entry.py", data, "verify", "test"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    own_console = subprocess.CREATE_NO_WINDOW
    with subprocess.Popen(
        command, cwd=session.root, env=session.environment, creationflags=own_console, **streams
    ) as verify:
        wait_until(lambda: (session.root / "held").exists() or verify.poll() is not None)
        assert verify.poll() is None, verify.communicate()[0]
        system.send_ctrl_c(verify.pid)
        output, _ = verify.communicate()
    assert verify.returncode == 130, output
    assert (session.root / "cleaned").exists()
    wait_until(lambda: can_delete(session.root / "held"))


def test_a_process_is_probed_and_not_ended():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        assert system.is_process_running(child.pid)
        child.communicate(b"\n")
    assert (child.returncode, system.is_process_running(child.pid)) == (0, False)


def test_a_status_line_does_not_wait_on_a_silent_pipe():
    reading, writing = os.pipe()
    with open(reading) as stream, open(writing, "wb", buffering=0) as host:
        assert not system.has_input(stream, 0)
        host.write(b"{}")
        assert system.has_input(stream, 0)


def test_a_user_who_may_not_make_links_gets_copies(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(None, "A required privilege is not held by the client", None, system.NO_RIGHT_TO_LINK)

    monkeypatch.setattr(os, "symlink", refuse)
    (tmp_path / "package").mkdir()
    (tmp_path / "package/a.py").write_text("A = 1")
    system.link_or_copy("package", str(tmp_path / "lent"))
    system.link_or_copy("package/a.py", str(tmp_path / "b.py"))
    assert (tmp_path / "lent/a.py").read_text() == (tmp_path / "b.py").read_text() == "A = 1"


def test_codexs_command_starts_in_cmd_past_the_stores_stubs(session, tmp_path):
    session.add_files({f"../stubs/{name}.cmd": "@exit /b 9009\n" for name in ("py", "python3")})
    session.environment["PATH"] = f"{tmp_path}\\stubs;{session.environment['PATH']}"
    session.hook = plugins_hook("hooks/codex.json", "SessionStart")["commandWindows"]
    answer = session.send("SessionStart", source="startup")
    assert f"`{TESTS}`" in answer["hookSpecificOutput"]["additionalContext"]


def test_without_python_the_person_is_told_how_to_get_it(session, tmp_path):
    session.add_files({"../stubs/python.cmd": "@exit /b 9009\n"})
    session.environment |= {"PATH": f"{tmp_path}\\stubs", "APPDATA": str(tmp_path)}
    assert session.prompt() == {}
    assert "uv python install" in session.stop()["systemMessage"]


@pytest.mark.skipif(IS_WINE, reason="PowerShell does not run in Wine; see tests/test_powershell.py")
@pytest.mark.parametrize("shell", ["powershell", "pwsh", "bash"])
def test_claude_codes_command_starts_in_each_shell(shell, session):
    session.prompt()
    session.write("price.py", "PRICE = 2\n")
    start = [system.find_bash(), "-c"] if shell == "bash" else [shutil.which(shell), "-NoProfile", "-Command"]
    payload = {"hook_event_name": "Stop", "session_id": session.session, "cwd": str(session.root)}
    done = session.shell([*start, plugins_hook("hooks/hooks.json", "Stop")["command"]], json.dumps(payload))
    assert is_block(json.loads(done.stdout))
