"""A plugin that runs only the picked tests, and notes each in the journal. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import probe

_outcomes: list[str] = []

if sys.argv[0] != "-c":  # as it is in a worker of xdist
    probe.note_tool()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    options = early_config.known_args_namespace
    if getattr(options, "cov_source", None):
        probe.note("own coverage")
        options.no_cov = True
        args.append("--no-cov")
    if getattr(options, "numprocesses", None) and probe.SETTINGS["only"]:
        args.append("--numprocesses=0")
    yield


@pytest.hookimpl(trylast=True)
def pytest_configure(config: Any) -> None:
    config.option.continue_on_collection_errors = True
    config.option.maxfail = 0
    config.option.tbstyle = "native"  # nobody reads them, and pytest's own take longer than most tests
    if hasattr(config, "cache"):
        config.cache._cachedir = Path(probe.OUT, "cache")


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
    return True if is_module and not probe.is_file_picked(probe.real_path(collection_path)) else None


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    outcome = yield
    if outcome.get_result().failed:
        probe.note("unloaded", path=probe.real_path(collector.path))


def pytest_collection_modifyitems(items: list[Any]) -> None:
    items[:] = [item for item in items if probe.is_picked(_test(item))]


def pytest_collection_finish() -> None:
    """From here on, a pytest that starts is some test's own."""
    plugins = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]
    if plugins:
        os.environ["PYTEST_PLUGINS"] = ",".join(plugins)
    os.environ[probe.TESTS_HAVE_BEGUN] = "1"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: Any) -> Iterator[None]:
    test = _test(item)
    probe.note("start", test=test)
    _outcomes.clear()
    yield
    outcome = next((word for word in ("failed", "passed") if word in _outcomes), "unknown")
    probe.note_end(test, getattr(item, "cls", None), outcome)


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed or report.when == "call":
        _outcomes.append(report.outcome)


def _test(item: Any) -> probe.Test:
    groups = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name = getattr(item, "originalname", None) or item.name
    return probe.real_path(item.path), groups, name, item.name.removeprefix(name)
