"""How a run compares with its step's own command, and which code it saw."""

import pytest

from checks.commands.scan import scan
from checks.evidence.comparison import compare_with_step, is_whole
from checks.evidence.read_call import read_call
from checks.model import CommandLine, Step
from checks.tree import Tree
from tests.helpers import write_files

FILES = {
    "pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['tests']\n",
    "setup.cfg": "[mypy]\nfiles = shop\n",
    "shop/a.py": "",
    "tests/test_a.py": "",
    "integration/test_b.py": "",
    "data/rows.csv": "",
    "Makefile": "test:\n\tpytest\n",
}


@pytest.fixture
def tree(tmp_path):
    write_files(tmp_path, FILES)
    return Tree(str(tmp_path))


def runs_of(line, tree, output="", **fields):
    return read_call(CommandLine(line, tree.root, output, 0, **fields), tree).runs


def extent(own, line, tree, output=""):
    checks = scan(own, tree.root, tree).checks
    kind, tools, selections = checks[0].step, *zip(*((check.tool, check.selection) for check in checks), strict=True)
    step = Step(kind, tree.root, checks[0].type, own, tree.root, "", kind, tools=tools, selections=selections)
    runs = [compare_with_step(run, step) for run in runs_of(line, tree, output)]
    return (runs[0].doubt or "whole") if is_whole(runs, step) else "narrow"


@pytest.mark.parametrize(
    ("own", "line", "expected"),
    [
        ("pytest -v --cov", "pytest -q -x", "whole"),
        ("pytest", "pytest --doctest-modules", "whole"),
        ("pytest --doctest-modules", "pytest", "narrow"),
        ("pytest --next-year -k fast", "pytest -k fast -q --next-year", "whole"),
        ("pytest --next-year", "pytest", "ran without --next-year"),
        ("pytest", "pytest --next-year", "ran with --next-year"),
        ("pytest", "pytest tests", "whole"),
        ("pytest tests", "pytest", "whole"),
        ("pytest tests integration", "pytest", "narrow"),
        ("pytest tests integration", "pytest .", "whole"),
        ("pytest tests integration", "pytest integration tests", "whole"),
        ("go test -race ./...", "go test ./...", "ran without -race"),
        ("go test ./...", "go test -race ./...", "whole"),
        ("mypy --disallow-untyped-defs shop", "mypy .", "narrow"),
        ("mypy shop", "mypy --strict .", "whole"),
        ("mypy shop tests", "mypy", "narrow"),
        ("mypy .", "mypy shop", "narrow"),
        ("ruff check . && flake8", "ruff check .", "narrow"),
        ("ruff check . && flake8", "flake8 && ruff check", "whole"),
    ],
)
def test_a_run_beside_its_steps_own_command(own, line, expected, tree):
    assert extent(own, line, tree) == expected


@pytest.mark.parametrize(
    ("line", "output", "expected"),
    [
        ("eslint .", "", "whole"),
        ("eslint .", "✖ 1 problem (0 errors, 1 warning)", "narrow"),
        ("eslint . >/dev/null", "", "narrow"),
        ("eslint . --max-warnings=0 >/dev/null", "", "whole"),
    ],
)
def test_a_run_with_no_warning_is_as_good_as_one_that_fails_on_them(line, output, expected, tree):
    assert extent("eslint --max-warnings 0 .", line, tree, output) == expected


BAKED = "services: {app: {build: ., volumes: ['./data:/data', 'cache:/cache']}}"
COMPOSE = "docker compose run --rm app pytest"


@pytest.mark.parametrize(
    ("files", "line", "code"),
    [
        ({"compose.yaml": BAKED}, COMPOSE, "image"),
        ({"compose.yaml": BAKED}, "docker compose run app make test", "image"),
        ({"compose.yaml": BAKED}, "docker compose run --build app pytest", "worktree"),
        ({"compose.yaml": BAKED}, f"docker compose build app && {COMPOSE}", "worktree"),
        ({"compose.yaml": BAKED}, f"{COMPOSE} && docker compose build", "image"),
        ({"compose.yaml": BAKED}, "docker compose build && docker compose exec app pytest", "image"),
        ({"compose.yaml": BAKED}, "docker-compose up -d --build && docker-compose exec app pytest", "worktree"),
        ({"compose.yaml": BAKED}, "docker compose run -v .:/app app pytest", "worktree"),
        ({"compose.yaml": BAKED, "compose.override.yaml": "services: {app: {volumes: ['.:/a']}}"}, COMPOSE, "worktree"),
        ({"compose.yaml": "services: {app: {volumes: [{type: bind, source: ., target: /a}]}}"}, COMPOSE, "worktree"),
        ({"compose.yaml": "services: {app: {build: shop, volumes: ['./shop:/app:ro']}}"}, COMPOSE, "worktree"),
        ({"compose.yaml": "services: {app: {build: ., volumes: ['./shop:/app/shop']}}"}, COMPOSE, "unknown"),
        ({"compose.yaml": "services: {app: {build: ., develop: {watch: []}}}"}, COMPOSE, "unknown"),
        (
            {"ci/c.yml": "services: {app: {volumes: ['..:/a']}}"},
            "docker compose -f ci/c.yml run app pytest",
            "worktree",
        ),
        ({}, COMPOSE, "unknown"),
        ({}, "docker exec web pytest", "unknown"),
        ({}, "docker run --rm shop pytest", "image"),
        ({}, "docker build -t shop . && docker run --rm shop pytest", "worktree"),
        ({}, 'docker run -v "$(pwd):/app" -w /app python pytest', "worktree"),
        ({}, "podman run --mount type=bind,src=$PWD,dst=/app python pytest", "worktree"),
        ({}, "docker run -v $CODE:/app python pytest", "unknown"),
    ],
)
def test_the_code_that_a_container_holds(files, line, code, tree):
    write_files(tree.root, files)
    (run,) = (run for run in runs_of(line, tree) if run.step == "test")
    assert (run.in_image, bool(run.doubt)) == (code == "image", code == "unknown")


def test_a_policys_wrapper_is_believed(tree):
    call = CommandLine("docker exec web pytest", tree.root, "", 0)
    (run,) = read_call(call, tree, wrappers=[("docker", "exec", "web")]).runs
    assert (run.in_image, run.doubt) == (False, "")


@pytest.mark.parametrize(
    ("line", "builds"),
    [("docker build .", True), ("docker compose -f a.yml up --build", True), ("docker compose up -d", False)],
)
def test_a_call_that_builds_an_image(line, builds, tree):
    assert read_call(CommandLine(line, tree.root, "", 0), tree).builds_image == builds


@pytest.mark.parametrize(
    ("status", "zsh", "outcome"),
    [("PIPESTATUS[0]", False, "passed"), ("PIPESTATUS[0]", True, "unknown"), ("pipestatus[1]", True, "passed")],
)
def test_zsh_has_another_name_for_a_pipes_statuses(status, zsh, outcome, tree):
    (run,) = runs_of(f"pytest | wc -l; exit ${{{status}}}", tree, "12", zsh=zsh)
    assert run.outcome == outcome
