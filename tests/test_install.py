"""Every way of getting the verifier onto a machine, and the launcher's faults."""

import functools
import http.server
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import tomllib

import pytest
from packaging.requirements import Requirement

from scripts.rehearsal import launcher_of
from tests.helpers import ROOT, shell, write_files
from tests.session import BIN, CHECKS, Session, is_block, is_fault, is_verified
from verifier import __version__

pytestmark = pytest.mark.install
PYTHON = shlex.quote(sys.executable)


@pytest.fixture(scope="session")
def wheels(plugin, tmp_path_factory):
    """The locked dependencies, and the verifier itself."""
    folder = tmp_path_factory.mktemp("wheels")
    shell(f"{PYTHON} -m pip wheel -qq -w {folder} . -r hooks/requirements.lock", plugin)
    return folder


@pytest.fixture
def fresh(plugin, wheels, tmp_path):
    """A session on a machine with no index and no uv, where the plugin has never run."""
    copy = shutil.copytree(plugin, tmp_path / "the plugin's copy")
    session = Session.in_sample(tmp_path, {"git.py": "1 / 0", "checks/__init__.py": "1 / 0"}, launcher_of(copy))
    (programs := session.home / "bin").mkdir()
    for name in ("pytest", "ruff", "python3"):
        (programs / name).symlink_to(BIN / name)
    (programs / "git").symlink_to(shutil.which("git"))
    session.environment = {name: value for name, value in session.environment.items() if not name.startswith("PIP_")}
    session.environment |= {
        "PATH": f"{programs}:/usr/bin:/bin",
        "CLAUDE_PLUGIN_DATA": str(tmp_path / "data"),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
    }
    session.plugin, session.data = copy, tmp_path / "data"
    return session


def starts_and_blocks(session):
    assert "pytest" in session.fire("SessionStart", source="startup")["hookSpecificOutput"]["additionalContext"]
    session.prompt()
    session.change()
    assert is_block(session.stop())


def test_offline_and_then_through_an_update_that_changes_the_lock(fresh):
    fresh.environment["PIP_PREFIX"] = str(fresh.home / "prefix")  # meant for the person's own installs
    starts_and_blocks(fresh)
    lock = fresh.plugin / "hooks/requirements.lock"
    lock.write_text("".join(line for line in lock.read_text().splitlines(True) if not line.startswith("junitparser")))
    fresh.bash(CHECKS)
    assert is_verified(fresh.stop())
    assert sorted((each / "junitparser").exists() for each in (fresh.data / "dependencies").iterdir()) == [False, True]
    assert fresh.run(f"{fresh.data}/bin/verify --version") == f"verify {__version__}\n"


def test_behind_a_private_index(fresh, wheels, tmp_path):
    for wheel in wheels.iterdir():
        (folder := tmp_path / "index" / wheel.name.partition("-")[0].lower().replace("_", "-")).mkdir(parents=True)
        (folder / wheel.name).symlink_to(wheel)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "index")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        write_files(fresh.home, {"pip.conf": f"[global]\nindex-url = http://127.0.0.1:{server.server_port}\n"})
        (fresh.home / "bin/uv").symlink_to(BIN / "uv")  # which would not read that file
        del fresh.environment["PIP_NO_INDEX"], fresh.environment["PIP_FIND_LINKS"]
        fresh.environment["PIP_CONFIG_FILE"] = str(fresh.home / "pip.conf")
        starts_and_blocks(fresh)
        server.shutdown()


def test_with_uv(fresh, wheels):
    (fresh.home / "bin/uv").symlink_to(BIN / "uv")
    del fresh.environment["PIP_NO_INDEX"]
    fresh.environment |= {"UV_OFFLINE": "1", "UV_FIND_LINKS": str(wheels)}
    starts_and_blocks(fresh)
    assert "-m pip" not in (fresh.data / "setup.log").read_text()


def test_a_failed_install_is_told_and_loses_no_debt(fresh, wheels):
    fresh.environment["PIP_FIND_LINKS"] = str(fresh.home)
    assert "could not install its dependencies" in fresh.fire("SessionStart", source="startup")["systemMessage"]
    fresh.prompt()
    fresh.change()
    assert is_fault(fresh.stop())
    fresh.environment["PIP_FIND_LINKS"] = str(wheels)
    fresh.fire("SessionStart", source="resume")
    assert is_block(fresh.stop())


def test_an_install_that_is_killed_halfway(fresh):
    hook = fresh.hook.replace("EVENT", "SessionStart")
    with subprocess.Popen(
        hook, shell=True, env=fresh.environment, stdin=subprocess.DEVNULL, process_group=0
    ) as process:
        while not list(fresh.data.glob("dependencies/.*/*")):
            assert process.poll() is None
        os.killpg(process.pid, signal.SIGKILL)
    starts_and_blocks(fresh)
    assert len(list((fresh.data / "dependencies").iterdir())) == 1


# Each with its exit status and one of the keys of its JSON, in a project whose branch has yet to be verified.
PUBLIC_COMMANDS = (
    ("detect", 0, "projects"),
    ("--dry-run --base main", 1, "steps"),
    ("report", 1, "markdown"),
    ("run lint", 0, "runs"),
    ("commits", 0, "ruling"),
    ("--base main", 0, "runs"),
    ("prove --base main", 1, "old_tests"),
    ("status", 0, "status"),
    ("log", 0, "verdicts"),
    ("stats", 0, "blocks"),
    ("wrong", 0, "file"),
    ("init --hooks --host claude,codex,copilot,gemini", 0, "files"),
    ("init --undo --host codex,copilot,gemini", 0, "files"),
    ("doctor", 0, "checks"),
    ("off", 0, "on"),
    ("on", 0, "on"),
)


@pytest.mark.parametrize(("installer", "source"), [("pipx install", "git"), ("uv tool install", "wheel")])
def test_the_installed_command_does_all_that_is_public(installer, source, plugin, wheels, tmp_path):
    verify = tmp_path / "bin/verify"
    person = Session.in_sample(tmp_path, hook=f"{verify} hook")
    person.environment |= {
        "PIPX_HOME": str(tmp_path / "pipx"),
        "PIPX_BIN_DIR": str(verify.parent),
        "UV_TOOL_BIN_DIR": str(verify.parent),
    }
    package = next(wheels.glob("completion_verifier-*")) if source == "wheel" else f"git+{plugin.as_uri()}"
    person.run(f"{installer} {package} && git switch -qc topic")
    starts_and_blocks(person)
    person.run(r"printf '\n\ndef untested():\n    return 1\n' >> shop/text.py && git commit -qam Change")
    for arguments, status, key in (*PUBLIC_COMMANDS, (f"replay {person.transcript}", 0, "sessions")):
        done = person.shell(f"{verify} {arguments} --json")
        assert (done.returncode, done.stderr) == (status, ""), f"{arguments}: {done.stdout}"
        assert key in json.loads(done.stdout)


def test_the_lock_satisfies_the_package():
    locked = dict(re.findall(r"(?m)^([\w-]+)==(\S+)", (ROOT / "hooks/requirements.lock").read_text()))
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert locked.get(needed.name.lower(), "0") in needed.specifier, "run `make lock`"


NAMESAKES = dict.fromkeys(("checks/__init__.py", "verifier/__init__.py", "hooks.py", "yaml.py", "json.py"), "1 / 0")


@pytest.mark.parametrize("way", ["command", "hook entry", "plugin"])
def test_nothing_on_pythonpath_shadows_us(way, fresh, installed_verify):
    write_files(fresh.home / "code", NAMESAKES)
    fresh.environment["PYTHONPATH"] = f"{fresh.home}/code:."
    if way == "command":
        fresh.hook = f"{installed_verify} hook"
    elif way == "hook entry":
        fresh.run(f"{installed_verify} init --hooks")
        entries = json.loads((fresh.root / ".claude/settings.json").read_text())["hooks"]
        fresh.hook = entries["Stop"][0]["hooks"][0]["command"]
    starts_and_blocks(fresh)


def test_a_step_still_gets_pythonpath(installed_verify, tmp_path):
    person = Session.in_sample(tmp_path, {"verifier.toml": """[steps]\ntest = 'test "$PYTHONPATH" = src'\n"""})
    person.change()
    person.run(f"PYTHONPATH=src {installed_verify}")


@pytest.mark.parametrize(
    ("name", "shares", "is_hidden"),
    [("src/checks/a.py", True, True), ("src/checks/a.py", False, False), ("checks/a.sh", True, False)],
)
def test_doctor_says_when_we_shadow_the_project(name, shares, is_hidden, installed_verify, tmp_path):
    person = Session.in_sample(tmp_path, {name: ""})
    person.environment["VIRTUAL_ENV"] = str(installed_verify.parents[1] if shares else tmp_path / "other")
    assert ("hides the project's src/checks" in person.shell(f"{installed_verify} doctor").stdout) is is_hidden


def test_the_demo_needs_only_git_and_python(plugin):
    speakers = [line.split()[0] for line in shell("make demo", plugin).splitlines() if line[:9].strip()]
    assert [each for each in speakers if each in ("blocked", "allowed")] == ["blocked", "allowed"]


def test_the_plugin_and_the_package_have_one_version():
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"] == __version__
