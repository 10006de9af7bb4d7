"""Sets a scenario up: its sample project, a scratch home, and the real client or the fake one."""

import os
import shutil

import pytest

from scripts.install_tools import TOOLS, client
from tests.arena.client import Client
from tests.arena.fake.conversation import MainAgent
from tests.arena.fake.host import FakeHost
from tests.arena.live import LiveConversation
from tests.arena.script import Stage
from tests.helpers import BIN, FIXTURES, IDENTITY, NO_BYTECODE, load_yaml, sample, shell, write_files
from tests.isolation import MACHINES_OWN, NO_SYSTEM_GIT_SETTINGS, variables_among

PATH = os.pathsep.join([str(TOOLS / "python/bin"), str(TOOLS / "go/bin"), os.environ["PATH"]])
FLAGS_OF_THE_REAL_CLIENT = {"--mcp-config", "--permission-prompt-tool"}
EDITS = {
    f"{file.stem}.{name}": edit
    for file in FIXTURES.glob("projects/*.yaml")
    for name, edit in sample(file.stem)["edits"].items()
}


def load_scenarios(files):
    return {f"{file.stem}/{name}": scenario for file in files for name, scenario in load_yaml(file).items()}


SCENARIOS = load_scenarios(sorted(FIXTURES.glob("scenarios/*.yaml")))


def needs_the_real_client(scenario):
    return not FLAGS_OF_THE_REAL_CLIENT.isdisjoint(scenario.get("flags", []))


def environment(home):
    """A scratch home and a dummy key: nothing of the caller's own set-up is used."""
    return {
        **variables_among(os.environ, MACHINES_OWN),
        **NO_SYSTEM_GIT_SETTINGS,
        **IDENTITY,
        **NO_BYTECODE,
        "PATH": PATH,
        "HOME": str(home),
        "SHELL": "/bin/bash",
        "GOCACHE": str(TOOLS / "go-cache"),
        "NO_COLOR": "1",
        "NPM_CONFIG_UPDATE_NOTIFIER": "false",
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def client_or_skip(version):
    return str(client(version) or pytest.skip(f"Claude Code {version} is not installed; `make arena` installs it"))


def lay_out(root, scenario, env):
    project = scenario.get("project", "python")
    root.mkdir(parents=True)
    for folder, name in (project if isinstance(project, dict) else {".": project}).items():
        chosen = sample(name)
        if missing := [program for program in chosen["needs"] if not shutil.which(program, path=PATH)]:
            pytest.skip(f"{missing[0]} is not installed")
        write_files(root / folder, chosen["files"])
        if "package.json" in chosen["files"]:
            (root / folder / "node_modules").symlink_to(TOOLS / "node/node_modules")
    write_files(root, scenario.get("files", {}))
    shell(scenario.get("prepare", ":"), root, env)
    if scenario.get("git", True):
        shell("git init -qb main && git add -A && git commit -qm start", root, env)
    shell(scenario.get("before", ":"), root, env)


def set_up(scenario, folder, home, verify):
    """Returns the project's root, and the client's and the person's environments."""
    root = folder / scenario.get("folder", "project")
    env = environment(home) | scenario.get("env", {})
    if "defaults" in scenario:
        (folder / "defaults.toml").write_text(scenario["defaults"], "utf-8")
        env["VERIFIER_CONFIG"] = str(folder / "defaults.toml")
    persons = env | {"PATH": os.pathsep.join([env["PATH"], str(verify.parent)])} if verify else env
    lay_out(root, scenario, persons)
    return root, env, persons


def play(scenario, folder, home, argv, verify=None):
    """Raises Mismatch where the run leaves the script. `verify` is the command as the person has installed it."""
    root, env, persons = set_up(scenario, folder, home, verify)
    argv = [*argv, "--allowedTools", "Bash,Edit,Write,Read,Agent", *scenario.get("flags", [])]
    session = Client(argv, root / scenario.get("start_in", "."), env, folder / "events.jsonl")
    stage = Stage(session, root, persons, EDITS)
    try:
        LiveConversation(stage).play(scenario["steps"])
        for helper in stage.helpers:
            helper.result()
    finally:
        session.close()


def play_in_process(scenario, folder):
    """The same with the fake host. `verify` is this checkout's, for the person and for the agent."""
    scratch = folder / "client"
    home, verify = scratch / "home", scratch / "bin/verify"
    home.mkdir(parents=True)
    verify.parent.mkdir()
    verify.symlink_to(BIN / "verify")
    root, env, persons = set_up(scenario, folder, home, verify)
    start = (root / scenario.get("start_in", ".")).resolve()
    host = FakeHost(start, env, scenario.get("flags", []), scratch, verify.parent)
    try:
        MainAgent(Stage(host, root, persons, EDITS)).play(scenario["steps"])
    finally:
        host.close()
