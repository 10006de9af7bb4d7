import compileall
import shlex
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import ROOT, copy_as_released, shell
from tests.session import Session
from verifier import deadline
from verifier.attribute import calls

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=5_000)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart():
    """The commands that the tests start write no bytecode, and would each compile the source anew."""
    for package in ("checks", "verifier"):
        compileall.compile_dir(ROOT / package, quiet=1)


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """On a busy machine, no verdict in the test's own process may run out of time."""
    monkeypatch.setattr(deadline, "DEADLINE_S", 300)
    monkeypatch.setattr(calls, "MAX_READING_S", 100)


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    return copy_as_released(tmp_path_factory.mktemp("plugin"))


@pytest.fixture(scope="session")
def installed_verify(plugin, tmp_path_factory):
    """The command as pip installs it, apart from the plugin's own copy."""
    venv = tmp_path_factory.mktemp("installed")
    shell(f"{shlex.quote(sys.executable)} -m venv . && bin/pip install -qq {shlex.quote(str(plugin))}", venv)
    return venv / "bin/verify"


@pytest.fixture
def session(tmp_path):
    """In the Python sample, just after a prompt."""
    session = Session.in_sample(tmp_path)
    session.prompt()
    return session
