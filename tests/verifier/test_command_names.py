"""A policy cannot take a command over."""

import pytest

from tests.session import Session
from verifier.cli.arguments import parse


@pytest.mark.parametrize("name", ["status", "report", "wrong", "prove", "run"])
def test_only_verify_run_executes_a_step_with_a_commands_name(name, tmp_path):
    session = Session.in_sample(tmp_path, {"verifier.toml": f'[steps]\n{name} = "touch ran"\n'})
    session.verify(name)
    assert not (session.root / "ran").exists()

    assert session.verify("run", name).returncode == 0
    assert (session.root / "ran").exists()


@pytest.mark.parametrize("line", ["--timeout 30 report", "test status", "hook --json"])
def test_a_command_among_steps_is_refused(line, capsys):
    with pytest.raises(SystemExit):
        parse(line.split())
    assert "verify run" in capsys.readouterr().err


@pytest.mark.parametrize("line", ["test lint --json", "run test lint --json", "run --json test lint"])
def test_run_may_be_left_out(line):
    arguments = parse(line.split())
    assert (arguments.steps, arguments.json) == (["test", "lint"], True)
