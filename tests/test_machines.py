"""Other people's machines: their shells, the places of their Pythons, and their git."""

import contextlib
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys

import pytest

from tests.helpers import ROOT, write_files
from tests.session import CHECKS, Session, is_block, is_fault

MACHINES = ROOT / ".tools/machines/bin"
PYTHON = os.path.realpath(sys._base_executable)
SHELLS = ("dash", "bash --posix", "zsh", "zsh --emulate sh", "busybox sh")
PATIENCE_S = 30
NEW = f'#!/bin/sh\nexec {shlex.quote(PYTHON)} "$@"\n'
# The real interpreter, made to take itself for the one that macOS ships.
OLD = f'#!/bin/sh\nexec {shlex.quote(PYTHON)} -I -S -c "import sys; sys.version_info = (3, 9); $4"\n'


class Machine:
    """Its PATH has git, an old Python, and the few programs that the launcher needs."""

    def __init__(self, folder, shell):
        program, *options = shell.split()
        if not (found := shutil.which(program, path=f"{MACHINES}{os.pathsep}{os.environ['PATH']}")):
            pytest.skip(f"{program} is not installed")
        self.shell, self.home, self.data = [found, *options], folder / "my home", folder / "the data"
        write_files(self.home, {"bin/python3": OLD})
        (self.home / "bin/git").symlink_to(shutil.which("git"))
        for name in ("mkdir", "mv", "sed", "tr"):
            (self.home / "bin" / name).symlink_to(found if program == "busybox" else shutil.which(name))
        self.environment = {
            "HOME": str(self.home),
            "PATH": str(self.home / "bin"),
            "HOMEBREW_PREFIX": str(self.home / "brew"),
            "CLAUDE_PLUGIN_DATA": str(self.data),
        }

    def launch(self, event, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": "a", "cwd": str(self.home), **fields})
        argv = [*self.shell, ROOT / "hooks/launch.sh", event]
        return subprocess.run(argv, input=payload, env=self.environment, cwd=self.home, capture_output=True, text=True)

    def records_a_prompt(self):
        done = self.launch("UserPromptSubmit", prompt="Go on.")
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        return any(self.home.glob("**/ledger.db"))

    def has_recorded(self, output):
        with contextlib.closing(sqlite3.connect(next(self.home.glob("**/ledger.db")))) as ledger:
            return (output.encode(),) in ledger.execute("SELECT output FROM calls")


@pytest.mark.parametrize(
    ("path", "variable"),
    [
        ("bin/python3.15", ""),
        ("bin/py", ""),
        ("brew/opt/python@3.13/bin/python3.13", ""),
        (".local/share/uv/python/cpython-3.13.1-macos-aarch64-none/bin/python3", ""),
        ("elsewhere/cpython-3.13.1-macos-aarch64-none/bin/python3", "UV_PYTHON_INSTALL_DIR"),
        ("elsewhere/uv/python/cpython-3.13.1-windows-x86_64-none/python.exe", "APPDATA"),
        (".pyenv/versions/3.13.1/bin/python3", ""),
        ("elsewhere/versions/3.13.1/bin/python3", "PYENV_ROOT"),
        (".local/share/mise/installs/python/3.13.1/bin/python3", ""),
        ("elsewhere/installs/python/3.13.1/bin/python3", "MISE_DATA_DIR"),
    ],
)
def test_a_newer_python_is_found(path, variable, tmp_path):
    machine = Machine(tmp_path, "sh")
    write_files(machine.home, {path: NEW.replace("exec", "shift; exec") if path == "bin/py" else NEW})
    if variable:
        machine.environment[variable] = str(machine.home / "elsewhere")
    assert machine.records_a_prompt()
    assert (machine.data / "python").read_text() == PYTHON


@pytest.mark.parametrize("shell", SHELLS)
def test_every_shell_finds_python_and_remembers_it(shell, tmp_path):
    machine = Machine(tmp_path, shell)
    write_files(machine.home, {".pyenv/versions/3.10.1/bin/python3": OLD, ".pyenv/versions/3.13.1/bin/python3": NEW})
    assert machine.records_a_prompt()
    shutil.rmtree(machine.home / ".pyenv")
    shutil.rmtree(machine.home / ".local")
    assert machine.records_a_prompt()


@pytest.mark.parametrize("shell", SHELLS)
def test_every_shell_says_what_to_install(shell, tmp_path):
    machine = Machine(tmp_path, shell)
    assert not machine.records_a_prompt()
    answer = json.loads(machine.launch("Stop").stdout)
    assert is_fault(answer) and "uv python install" in answer["systemMessage"]
    done = machine.launch("verify")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


@pytest.mark.skipif(not (MACHINES / "git").exists(), reason="no git that knows reftable is installed")
def test_a_reftable_repository(tmp_path):
    policy = "[protect]\npaths = ['migrations/']\nexempt_branches = ['OPS-*']\n"
    session = Session.in_sample(tmp_path, {"verifier.toml": policy})
    (session.home / "git").symlink_to(MACHINES / "git")
    session.environment["PATH"] = f"{session.home}{os.pathsep}{session.environment['PATH']}"
    session.run("rm -rf .git && git init -qb main --ref-format=reftable && git add -A && git commit -qm start")
    session.prompt()
    assert session.write("migrations/a.sql", "")
    session.bash("git switch -qc OPS-1")
    assert session.write("migrations/a.sql", "") == {}
    session.bash("echo 'EXTRA = 1' >>shop/pricing.py && git commit -qam more")
    assert is_block(session.stop())
    session.bash(CHECKS)
    assert session.stop()["systemMessage"].startswith("Verified: ")
