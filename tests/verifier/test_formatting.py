"""`format = true`, with the real formatters."""

import os
import shutil
from pathlib import Path

import pytest

from checks.projects.formatters import formatting_of
from checks.tree import Tree
from scripts.install_tools import TOOLS
from tests.helpers import sample, write_files
from tests.session import CHECKS, InProcessSession, is_block

FOLDERS = (TOOLS / "formatters/node_modules/.bin", TOOLS / "black/bin", TOOLS / "go/bin")
RUFF = {"pyproject.toml": sample("python")["files"]["pyproject.toml"] + "\n[tool.ruff.format]\n"}
UNTIDY, TIDY = "SIZES = ['s',  'm']\n", 'SIZES = ["s", "m"]\n'


def under(folder, files, settings=""):
    session = InProcessSession.in_sample(folder, files)
    write_files(session.home, {".config/verifier/config.toml": f"format = true\n{settings}"})
    session.environment["PATH"] += "".join(f"{os.pathsep}{each}" for each in FOLDERS)
    session.environment["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    session.prompt()
    return session


def text(session, name):
    return (session.root / name).read_text()


def test_it_waits_for_the_last_stop_and_leaves_the_tests_whole(tmp_path):
    session = under(tmp_path, RUFF)
    session.write("shop/sizes.py", UNTIDY)
    assert is_block(session.stop()) and text(session, "shop/sizes.py") == UNTIDY
    session.bash(CHECKS)
    assert session.stop()["systemMessage"].startswith(
        "Formatted shop/sizes.py.\nVerified in part: test (the whole suite"
    )
    assert text(session, "shop/sizes.py") == TIDY
    assert session.verify("--dry-run").returncode == 0
    session.prompt()
    assert session.stop("All tests pass.") == {}
    session.bash("git add -A && git commit -qm sizes")
    assert session.verify("--dry-run", "--base", "HEAD~").returncode == 0
    assert [row["ruling"] for row in session.report("log")["verdicts"]] == ["blocked", "formatted", "verified in part"]


def test_only_the_agents_own_files_are_formatted(tmp_path):
    files = RUFF | {"shop/old.py": UNTIDY}
    session = under(tmp_path, files, "mode = 'warn'\nignore = 'lab/'\nprotect.paths = 'kept/'")
    write_files(session.root, {"shop/persons.py": UNTIDY})
    session.write("shop/old.py", f"{UNTIDY}A = 1\n")
    session.write("shop/old.py", UNTIDY)
    session.write("lab/a.py", UNTIDY)
    session.write("shop/$(touch ran) it's.py", UNTIDY)
    session.bash("mkdir kept && cp lab/a.py kept/ && cp lab/a.py shop/copy.py && ln -s persons.py shop/link.py")
    session.stop()
    tidied = sorted(path.name for path in session.root.rglob("*.py") if path.read_text() == TIDY)
    assert tidied == ["$(touch ran) it's.py", "copy.py"]


def test_audit_mode_only_records(tmp_path):
    session = under(tmp_path, RUFF, "mode = 'audit'")
    session.write("shop/sizes.py", UNTIDY)
    assert session.stop() == {} and text(session, "shop/sizes.py") == UNTIDY
    assert "would have formatted  shop/sizes.py" in session.verify("log").stdout


def test_mode_run_formats_before_a_step_checks_the_layout(tmp_path):
    session = under(tmp_path, RUFF, "mode = 'run'\nsteps.lint = 'ruff format --check shop/sizes.py'")
    session.write("shop/sizes.py", UNTIDY)
    assert session.stop()["systemMessage"].startswith("Formatted shop/sizes.py.\nVerified")


def test_a_missing_formatter_is_told_of_and_not_fetched(tmp_path):
    session = under(tmp_path, {".prettierrc": "{}"})
    write_files(session.home, {"bin/npx": "#!/bin/sh\ntouch ~/fetched"})
    session.environment["PATH"] = os.pathsep.join([str(session.home / "bin"), os.defpath])
    if shutil.which("prettier", path=os.defpath):
        pytest.skip("prettier is installed for everyone")
    session.write("a.md", "*  a\n")
    assert "prettier is neither installed" in session.stop()["systemMessage"]
    assert not (session.home / "fetched").exists()


def test_prose_is_formatted_only_where_the_project_keeps_it_so(tmp_path):
    session = under(tmp_path, {".prettierrc": "{}", "tidy.md": "- a\n", "free.md": "*  a\n"})
    if not shutil.which("prettier", path=session.environment["PATH"]):
        pytest.skip("prettier is not installed")
    for name in ("tidy.md", "free.md"):
        session.write(name, "*  b\n")
    session.bash(r"printf '*  caf\351\n' > latin.md")
    assert session.stop()["systemMessage"] == "Formatted tidy.md. Did not format latin.md (it is not UTF-8)."
    assert [text(session, name) for name in ("tidy.md", "free.md")] == ["- b\n", "*  b\n"]


CRATE = "[package]\nname = 'a'\nedition.workspace = true\n[workspace.package]\nedition = '2021'\n"


@pytest.mark.parametrize(
    ("program", "files", "name", "untidy", "tidy"),
    [
        (
            "ruff",
            {"ruff.toml": "exclude = ['skip']\n[format]\nquote-style = 'single'"},
            "a.py",
            'a=""\n',
            "a = ''\n",
        ),
        (
            "black",
            {"pyproject.toml": "[tool.black]\nskip-string-normalization = true\nextend-exclude = '^/skip/'"},
            "a.py",
            "a=''\n",
            "a = ''\n",
        ),
        ("prettier", {".prettierrc": "semi: false", ".prettierignore": "skip/"}, "a.ts", "a( 1 );\n", "a(1)\n"),
        (
            "biome",
            {"biome.json": '{"files": {"includes": ["**", "!skip"]}, "formatter": {"indentStyle": "space"}}'},
            "a.js",
            "if(a){b}\n",
            "if (a) {\n  b;\n}\n",
        ),
        ("gofmt", {"go.mod": "module a"}, "a.go", "package a\nvar A=1\n", "package a\n\nvar A = 1\n"),
        (
            "rustfmt",
            {"Cargo.toml": CRATE, "rustfmt.toml": "tab_spaces = 2"},
            "a.rs",
            "mod b;async fn a(){b();}\n",
            "mod b;\nasync fn a() {\n  b();\n}\n",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isalpha() else "",
)
def test_each_formatter_keeps_to_its_settings_and_spares_a_broken_file(program, files, name, untidy, tidy, tmp_path):
    session = under(tmp_path, files, "mode = 'warn'")
    if not shutil.which(program, path=session.environment["PATH"]):
        pytest.skip(f"{program} is not installed")
    skipped = f"{'skip' if 'skip' in str(files) else 'vendor'}/{name}"
    written = {f"src/{name}": untidy, f"src/broken_{name}": f"{untidy}((\n", skipped: untidy}
    for path, content in written.items():
        session.write(path, content)
    notice = session.stop()["systemMessage"]
    assert {path: text(session, path) for path in written} == written | {f"src/{name}": tidy}
    assert notice.startswith(f"Formatted src/{name}. Did not format src/broken_{name} ({program} failed")


def hook(settings=""):
    return {".pre-commit-config.yaml": f"repos:\n- hooks:\n  - id: ruff-format\n    {settings}\n"}


@pytest.mark.parametrize(
    ("files", "name", "expected"),
    [
        ({"pyproject.toml": "[tool.ruff.lint]\n# ruff format"}, "a.py", None),
        ({"pyproject.toml": "[tool.ruff.lint]\n[tool.black]"}, "a.py", "black"),
        ({"Makefile": "fmt:\n\truff format ."}, "a.py", "ruff"),
        ({".github/workflows/ci.yml": "run: black --check ."}, "a.py", "black"),
        ({"ruff.toml": "[format]", "old/pyproject.toml": "[tool.black]"}, "old/a.py", "black"),
        (hook(), "a.py", "ruff"),
        (hook("exclude: ^old/"), "old/a.py", None),
        (hook("files: ^src/"), "a.py", None),
        (hook() | {"a.py": "# @generated\n"}, "a.py", None),
        ({"package.json": '{\n"devDependencies": {\n"prettier": "^3"}}'}, "a.js", None),
        ({"package.json": '{"prettier": {"semi": false}}'}, "a.js", "prettier"),
        ({"package.json": '{"scripts": {"format": "prettier . --write"}}'}, "a.js", "prettier"),
        ({".prettierrc.json": "{}"}, "pnpm-lock.yaml", None),
        ({".prettierrc.json": "{}"}, "a.py", None),
    ],
)
def test_which_formatter_a_project_has_chosen(files, name, expected, tmp_path):
    write_files(tmp_path, files)
    formatting = formatting_of(f"{tmp_path}/{name}", Tree(str(tmp_path)))
    assert (formatting and formatting.name) == expected
