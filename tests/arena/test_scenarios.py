import pytest

from scripts.install_tools import NEWEST_CLIENT, OLDEST_CLIENT
from tests.arena.stage import SCENARIOS, client_or_skip, play

pytestmark = pytest.mark.client
RUNS = [(NEWEST_CLIENT, name) for name in SCENARIOS]
RUNS += [(OLDEST_CLIENT, name) for name in SCENARIOS if name.startswith("core/")]


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """Shared, so that the plugin sets itself up once."""
    return tmp_path_factory.mktemp("home")


@pytest.mark.parametrize(("version", "name"), RUNS)
def test_scenario(version, name, plugin, home, tmp_path, request):
    scenario = SCENARIOS[name]
    verify = request.getfixturevalue("installed_verify") if scenario.get("installed") else None
    play(scenario, tmp_path, home, [client_or_skip(version), "--plugin-dir", str(plugin)], verify)
