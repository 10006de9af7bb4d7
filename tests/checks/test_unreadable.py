import subprocess

import pytest

from checks.projects.discovery import Projects
from checks.projects.unreadable import all_unreadable, cause_of
from checks.tree import MAX_FILE_BYTES, Tree
from tests.helpers import write_files


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("package.json", b'{"scripts": {"test": "jest",}}', "line 1"),
        ("web/package.json", '{"name": "a"}'.encode("utf-16"), "not in UTF-8"),
        ("pyproject.toml", b"[project]\nname = shop\n", "line 2"),
        ("Cargo.toml", b"<<<<<<< HEAD\n", "line 1"),
        (".github/workflows/ci.yml", b"jobs:\n  a: [\n", "line 3"),
        (".github/workflows/ci.yml", b"- " * 500_000, "nested too deeply"),
        ("Makefile", b"test:\n    pytest\n", "missing separator (at line 2)"),
        ("Makefile", b"#" * (MAX_FILE_BYTES + 1), "over 2,000,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_the_file_and_the_cause_are_named(name, content, cause, tmp_path):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(content)
    (found,) = all_unreadable(Projects(Tree(str(tmp_path))))
    assert found.path == f"{tmp_path}/{name}"
    assert cause in found.cause


def test_what_its_own_tool_accepts_is_readable(tmp_path):
    files = {
        "package.json": '\ufeff{\r\n"name": "a"}\r\n',
        "deno.json": '{"tasks": {}, // a comment\n}',
        ".gitlab-ci.yml": "spec: {}\n---\na: !reference [b, c]\n",
        "tests/samples/broken/pyproject.toml": "[project",
    }
    write_files(tmp_path, files)
    assert all_unreadable(Projects(Tree(str(tmp_path)))) == []


@pytest.mark.parametrize(
    "text",
    [
        "test:\n\tpytest \\\n  -q\n",
        "test:\n    pytest --cov=shop\n",
        "test:\n<<<<<<< HEAD\n\tpytest\n",
        "ifdef A\ntest:\n\tpytest\n",
        "define A\nanything at all\n",
        "define A\nanything at all\nendef\nexport A\ntest:\n\techo\n",
        "ifeq ($(A),b)\n  C := 1\nelse ifdef D\n  C += 2\nendif\ntest: ; echo\n",
        "-include a.mk\nvpath %.c src\n$(info hello there)\nexport B ?= a b\nC_$(B) = 1\ntest:\n\techo\n",
        "test:\r\n\techo\r\n\r\n",
    ],
)
def test_a_makefile_is_refused_only_where_make_refuses_it(text, tmp_path):
    write_files(tmp_path, {"Makefile": text})
    is_refused = subprocess.run(["make", "-n", "test"], cwd=tmp_path, capture_output=True).returncode != 0
    assert bool(cause_of("Makefile", text)) == is_refused
