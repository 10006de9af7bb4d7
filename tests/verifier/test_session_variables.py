"""The variables that a session's start gives the agent's shell."""

import pytest

from tests.session import Session
from verifier.ledger.database import Ledger
from verifier.report.briefing import Extent
from verifier.values import PERSON

SHOW = 'echo "${PROJECT_TYPE-unset}|${TEST_COMMAND-unset}"'


def in_agents_shell(session, command, before=":"):
    session.environment["CLAUDE_ENV_FILE"] = str(session.home / "env.sh")
    session.fire("SessionStart", source="startup")
    return session.run(f'{before}; . "$CLAUDE_ENV_FILE"; {command}').strip()


@pytest.mark.parametrize("value", ["service", ""])
def test_a_variable_that_is_set_stays(value, session):
    assert in_agents_shell(session, SHOW, before=f"export PROJECT_TYPE={value}") == f"{value}|pytest"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Makefile": "TEST_COMMAND ?= pytest\ntest:\n\t$(TEST_COMMAND)\n"}, "python|unset"),
        ({"a/b/c/d/common.mk": "PROJECT_TYPE ?= library\n"}, "unset|pytest"),
        ({"scripts/check": 'exec "${TEST_COMMAND:-pytest}"\n'}, "python|unset"),
        ({"CLAUDE.md": "Run $TEST_COMMAND.\n", "run.sh": "echo $MY_TEST_COMMAND\n"}, "python|pytest"),
    ],
)
def test_a_variable_that_the_projects_tasks_read_is_not_set(files, expected, tmp_path):
    assert in_agents_shell(Session.in_sample(tmp_path, files), SHOW) == expected


def test_verify_is_on_the_path_though_the_repositorys_has_a_colon(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "a:b").mkdir()
    session = Session.in_sample(tmp_path / "a:b")
    session.environment["XDG_STATE_HOME"] = str(tmp_path / "home")
    assert in_agents_shell(session, "verify --version", before="PATH=/usr/bin:/bin").startswith("verify ")


@pytest.mark.parametrize(
    ("seconds", "extent"), [(1, Extent.WHOLE), (100, Extent.WHOLE_AT_A_PUSH), (1_000, Extent.LEFT_TO_CI)]
)
def test_the_agent_is_told_how_much_of_a_suite_is_owed(seconds, extent, session):
    session.verify("test")
    state = Ledger.open(str(session.ledger.parent)).state(PERSON)
    (suite,) = state.suite_seconds()
    state.set_suite_seconds(suite, seconds)
    assert f"({extent})" in str(session.fire("SessionStart", source="startup"))
