"""Every scenario with the fake host. Those that rest on how the client behaves are played in the real one too."""

import os

import pytest

from scripts.install_tools import NEWEST_CLIENT, OLDEST_CLIENT, TOOLS
from tests.arena.stage import SCENARIOS, client_or_skip, needs_the_real_client, play, play_in_process

ZSH = TOOLS / "machines/bin/zsh"
GROUPS_OF_THE_CLIENT = ("",) if os.environ.get("ARENA_REAL") == "all" else ("agents/", "push/", "team/")
FAKED = [name for name in SCENARIOS if not needs_the_real_client(SCENARIOS[name])]
# The core and evidence groups meet the newest client below, with zsh.
RUNS = [(NEWEST_CLIENT, name) for name in SCENARIOS if name.startswith(GROUPS_OF_THE_CLIENT) or name not in FAKED]
RUNS += [(OLDEST_CLIENT, name) for name in SCENARIOS if name.startswith("core/")]


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """Shared, so that the plugin sets itself up once."""
    return tmp_path_factory.mktemp("home")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name.startswith("core/") else pytest.mark.arena) for name in FAKED]
)
def test_in_process(name, tmp_path):
    play_in_process(SCENARIOS[name], tmp_path)


@pytest.mark.client
@pytest.mark.parametrize(("version", "name"), RUNS)
def test_in_the_real_client(version, name, plugin, home, tmp_path, request):
    scenario = SCENARIOS[name]
    verify = request.getfixturevalue("installed_verify") if scenario.get("installed") else None
    play(scenario, tmp_path, home, [client_or_skip(version), "--plugin-dir", str(plugin)], verify)


@pytest.mark.client
@pytest.mark.skipif(not ZSH.exists(), reason="zsh is not installed")
@pytest.mark.parametrize("name", [name for name in SCENARIOS if name.startswith(("core/", "evidence/"))])
def test_in_the_real_client_with_zsh(name, plugin, home, tmp_path, request):
    """The shell of macOS."""
    scenario = SCENARIOS[name] | {"env": SCENARIOS[name].get("env", {}) | {"SHELL": str(ZSH)}}
    verify = request.getfixturevalue("installed_verify") if scenario.get("installed") else None
    play(scenario, tmp_path, home, [client_or_skip(NEWEST_CLIENT), "--plugin-dir", str(plugin)], verify)
