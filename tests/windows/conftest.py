import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from scripts.rehearsal import Rehearsal, call_of

ROOT = Path(__file__).parents[2]
PROJECT = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "verifier.toml": '[steps]\ntest = "python -m unittest"\n',
    ".gitignore": "__pycache__/\n.venv/\n",
    "price.py": "PRICE = 1\n",
    "test_price.py": (
        "import unittest\n\nimport price\n\n\n"
        "class Price(unittest.TestCase):\n    def test_is_positive(self):\n        assert price.PRICE > 0\n"
    ),
}
TIME_LIMITS = {
    "hooks/install.py": "DEADLINE_S",
    "verifier/attribute/calls.py": "MAX_READING_S",
    "verifier/deadline.py": "DEADLINE_S",
    "verifier/git/command.py": "TIMEOUT_S",
}
# Git for Windows has the first two by default.
GIT_SETTINGS = {"core.autocrlf": "true", "core.filemode": "false", "user.name": "Test", "user.email": "t@example.com"}


class WindowsSession(Rehearsal):
    """Its commands run in cmd.exe, and its hooks through the plugin's `launch.cmd`."""

    def __init__(self, root, plugin):
        self.plugin = plugin
        data = plugin.with_name("its data")
        variables = {"CLAUDE_PLUGIN_ROOT": str(plugin), "PLUGIN_ROOT": str(plugin), "CLAUDE_PLUGIN_DATA": str(data)}
        variables["GIT_BRIDGE"] = os.environ.get("GIT_BRIDGE", "")
        variables["XDG_STATE_HOME"] = variables["USERPROFILE"] = str(root.parent)
        super().__init__(f'call "{plugin}/hooks/launch.cmd" EVENT', root, variables)
        self.verify = f'call "{data}\\bin\\verify.cmd"'

    def shell(self, command, stdin=""):
        streams = {"input": stdin, "capture_output": True, "encoding": "utf-8", "errors": "replace"}
        return subprocess.run(command, shell=isinstance(command, str), cwd=self.root, env=self.environment, **streams)

    def run_as_agent(self, command, tool="PowerShell", instead=""):
        call = call_of(tool, command=command)
        self.fire("PreToolUse", **call)
        done = self.shell(instead or command)
        output = done.stdout + done.stderr
        assert done.returncode == 0, output
        self.fire("PostToolUse", **call, tool_response={"stdout": output})
        return output

    def git(self, *arguments):
        subprocess.run(["git", "-C", self.root.as_posix(), *arguments], input=b"", check=True, capture_output=True)

    def add_files(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, "utf-8")

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Add files")

    def report(self, arguments):
        done = self.shell(f"{self.verify} {arguments} --json")
        assert done.stdout, done.stderr
        return json.loads(done.stdout)


def copy_plugin(plugin):
    """In Wine each call of git starts a Python, so this copy's time limits are a hundred times as long."""
    for package in ("checks", "hooks", "verifier"):
        shutil.copytree(ROOT / package, plugin / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name, limit in TIME_LIMITS.items():
        text, count = re.subn(rf"(?m)^{limit} = ", r"\g<0>100 * ", (plugin / name).read_text("utf-8"))
        assert count == 1, f"{name} no longer sets {limit}"
        (plugin / name).write_text(text, "utf-8")


def start_project(folder, plugin):
    session = WindowsSession(folder / "the shop", plugin)
    session.add_files(PROJECT)
    session.git("init", "-qb", "main")
    with (session.root / ".git/config").open("a") as settings:
        for name, value in GIT_SETTINGS.items():
            print(re.sub(r"(\w+)\.", r"[\1]\n", name), "=", value, file=settings)
    session.commit()
    return session


@pytest.fixture(scope="session")
def first_start(tmp_path_factory):
    """The plugin, and the answer to the SessionStart that set it up."""
    plugin = tmp_path_factory.mktemp("plugins") / "the plugin"
    copy_plugin(plugin)
    return plugin, start_project(tmp_path_factory.mktemp("first"), plugin).fire("SessionStart", source="startup")


@pytest.fixture
def session(first_start, tmp_path):
    plugin, _ = first_start
    return start_project(tmp_path, plugin)
