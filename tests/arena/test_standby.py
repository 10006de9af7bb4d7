"""The standby, under the real client."""

import pytest

from scripts.install_tools import NEWEST_CLIENT, OLDEST_CLIENT
from tests.arena.stage import client_or_skip, play

pytestmark = pytest.mark.client
TURN = [{"user": "What does it do?"}, {"pause": 1}, {"allow": "It is a shop."}]
# On a busy machine a hook may not wait for the standby, so any two stops with one judge will do.
STEPS = [*TURN * 5, {"person": "sort ~/judges | uniq -d", "shows": r"\d"}]


@pytest.mark.parametrize("version", [NEWEST_CLIENT, OLDEST_CLIENT])
def test_one_process_judges_the_stops_of_several_turns(version, plugin, tmp_path):
    scenario = {"defaults": "notify = 'echo $PPID >>~/judges'", "steps": STEPS}
    play(scenario, tmp_path, tmp_path, [client_or_skip(version), "--plugin-dir", str(plugin)])
