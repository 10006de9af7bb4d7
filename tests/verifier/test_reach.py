"""What a run reached: beside the own command, in a submodule, across a workspace and in a worktree."""

import json
import os
import sys
from pathlib import Path

import pytest

from checks.commands.scan import scan
from checks.paths import relative
from checks.projects.dependents import Dependents
from checks.projects.discovery import Projects
from checks.tree import Tree
from tests.helpers import IDENTITY, sample, shell, write_files
from tests.session import InProcessSession, is_block
from tests.story import Story
from verifier.policy.values import Policy
from verifier.report.text import reason

PRICING = "shop/pricing.py"


def verdict_of(story, scope="near"):
    return story.judge(Policy(scope=scope))


def missing_tests(story, scope="near"):
    """The state of each project's test step, where it has not passed."""
    statuses = (status for status in verdict_of(story, scope).missing if status.step.name == "test")
    return {relative(status.step.project, story.root): status.state for status in statuses}


def package(name, **fields):
    return json.dumps({"name": name, "scripts": {"test": "vitest run"}} | fields)


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("make test", {}),
        ("pytest --home-made -m unit tests/test_pricing.py", {}),
        ("pytest --home-made -m other", {".": "too narrow"}),
    ],
)
def test_the_own_commands_options_are_not_held_against_a_run(tmp_path, command, missing):
    story = Story(tmp_path, "python", {"Makefile": "test:\n\tpytest --home-made -m unit\n"})
    story.edit(*sample("python")["edits"]["bug"])
    story.run(command)
    assert missing_tests(story) == missing


@pytest.mark.parametrize(
    ("source", "scope", "missing"),
    [
        ("src/pricing.ts", "near", {}),
        ("src/pricing.ts", "related", {}),
        ("src/pricing.ts", "full", {".": "too narrow"}),
        ("src/text.ts", "near", {".": "too narrow"}),
    ],
)
def test_related_tests_pay_for_the_files_that_were_named(tmp_path, source, scope, missing):
    story = Story(tmp_path, "node")
    story.edit(*sample("node")["edits"]["bug"])
    story.run(f"npx vitest related --run {source}")
    assert missing_tests(story, scope) == missing


def submodule(**changes):
    files = sample("python")["files"] | {".git": "gitdir: ../../.git/modules/tax\n"} | changes
    return {f"libs/tax/{name}": text for name, text in files.items() if text is not None}


@pytest.mark.parametrize("manifest", [{}, {"pyproject.toml": None}], ids=["with a manifest", "without"])
@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("pytest", {"libs/tax": "not run"}),
        ("make test", {"libs/tax": "not run"}),
        ("cd libs/tax && pytest", {}),
        ("pytest libs/tax", {}),
    ],
)
def test_the_parents_tests_do_not_pay_for_a_submodule(tmp_path, manifest, command, missing):
    story = Story(tmp_path, "python", submodule(**manifest) | {"Makefile": "test:\n\tpytest\n"})
    story.edit(f"libs/tax/{PRICING}", "0.2", "0.3")
    story.run(command)
    assert missing_tests(story) == missing
    is_held = {status.step.folder: status.is_held for status in verdict_of(story).statuses}
    assert is_held == {f"{story.root}/libs/tax": True, story.root: False}


def test_a_submodule_without_steps_is_left_to_the_parent(tmp_path):
    files = {"shop/tax/.git": "gitdir: ../../.git/modules/tax\n", "shop/text.py": "import shop.tax.rates\n"}
    story = Story(tmp_path, "python", files)
    story.write("shop/tax/rates.py", "RATE = 1\n")
    assert missing_tests(story) == {".": "not run"}


def pom(name, *dependencies):
    listed = "".join(f"<dependency><artifactId>{each}</artifactId></dependency>" for each in dependencies)
    return f"<project><parent><artifactId>top</artifactId></parent><artifactId>{name}</artifactId>{listed}</project>"


JAVA = {
    "core/src/main/java/A.java": "",
    "app/src/test/java/AppTest.java": "assert",
    "other/src/test/java/OtherTest.java": "assert",
}
NODE = {
    "package.json": json.dumps({"workspaces": ["core", "mid", "app", "other"]}),
    "core/package.json": package("@shop/core"),
    "core/src/a.ts": "export const a = 1\n",
    "core/src/a.test.ts": "import { a } from './a'\n",
    "mid/package.json": package("@shop/mid", dependencies={"@shop/core": "*"}),
    "mid/index.ts": "export * from '@shop/core'\n",
    "app/package.json": package("app", dependencies={"@shop/mid": "workspace:*"}),
    "app/main.ts": "import { a } from '@shop/mid'\n",
    "app/main.test.ts": "import './main'\n",
    "app/apart.test.ts": "",
    "other/package.json": package("other", dependencies={"@shop/core": "*"}),
    "other/other.test.ts": "",
}
PYTHON = {
    "core/pyproject.toml": "[project]\nname = 'shop-core'\n",
    "core/src/shop_core/a.py": "",
    "app/app.py": "from shop_core.a import A\n",
    "app/tests/test_app.py": "import app\n\nassert app\n",
    "app/tests/test_apart.py": "assert",
    "other/pyproject.toml": "[project]\nname = 'other'\ndependencies = ['published']\n",
    "other/tests/test_other.py": "import shop_core\n\nassert shop_core\n",
}
RUST = {
    "core/Cargo.toml": '[package]\nname = "shop-core"\n',
    "core/src/a.rs": "",
    "app/src/lib.rs": "use shop_core::a;\n",
    "app/tests/uses.rs": "use app::b;\n",
}
GO = {
    "core/go.mod": "module example.com/core\n",
    "core/a.go": "package core\n",
    "app/cart/cart.go": 'package cart\n\nimport "example.com/core"\n',
    "app/cart/cart_test.go": "package cart\n",
    "app/apart/apart_test.go": "package apart\n",
    "other/go.mod": "module example.com/other\nrequire example.com/core v1.0.0\n",
    "other/a_test.go": 'package other\n\nimport "example.com/core"\n',
}
WORKSPACES = {
    "npm": (NODE, "core/src/a.ts", "app/main.test.ts"),
    "uv": (
        PYTHON
        | {
            "pyproject.toml": "[tool.uv.sources]\nShop_Core = { workspace = true }\n",
            "other/tests/test_other.py": "assert",
            "app/pyproject.toml": "[project]\nname = 'app'\ndynamic = ['dependencies']\n",
        },
        "core/src/shop_core/a.py",
        "app/tests/test_app.py",
    ),
    "pip": (PYTHON | {"app/requirements.txt": "-e ../core[all]\n"}, "core/src/shop_core/a.py", "app/tests/test_app.py"),
    "cargo": (
        RUST
        | {
            "Cargo.toml": '[workspace]\nmembers = ["*"]\n[workspace.dependencies]\nshop-core = { path = "core" }\n',
            "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nshop-core.workspace = true\n',
        },
        "core/src/a.rs",
        "app/tests/uses.rs",
    ),
    "a renamed crate": (
        {
            "core/Cargo.toml": "[package]\nname = 'shop-core'\n",
            "core/src/lib.rs": "",
            "app/Cargo.toml": "[package]\nname = 'app'\n[dependencies]\nb = {path = '../core', package = 'shop-core'}",
            "app/tests/app.rs": "use b::A;\n#[test]\nfn a() {}\n",
        },
        "core/src/lib.rs",
        "app/tests/app.rs",
    ),
    "go.work": (
        GO | {"go.work": "use (\n\t./core\n./app\n)\n", "app/go.mod": "module example.com/app\n"},
        "core/a.go",
        "app/cart/cart_test.go",
    ),
    "go replace": (
        GO | {"app/go.mod": "module example.com/app\nreplace example.com/core => ../core\n"},
        "core/a.go",
        "app/cart/cart_test.go",
    ),
    "maven": (
        JAVA
        | {
            "pom.xml": "<project><modules><module>core</module></modules></project>",
            "core/pom.xml": pom("core"),
            "app/pom.xml": pom("app", "core"),
            "other/pom.xml": pom("other", "junit"),
        },
        "core/src/main/java/A.java",
        "app/src/test/java/AppTest.java",
    ),
    "gradle": (
        JAVA
        | {
            "settings.gradle": "",
            "core/build.gradle": "",
            "app/build.gradle": "dependencies { api project(':core') }",
            "other/build.gradle": "",
        },
        "core/src/main/java/A.java",
        "app/src/test/java/AppTest.java",
    ),
    "dotnet": (
        {
            "core/core.csproj": "",
            "core/A.cs": "",
            "app/app.csproj": r'<ProjectReference Include="..\core\core.csproj" />',
            "app/AppTests.cs": "assert",
        },
        "core/A.cs",
        "app/AppTests.cs",
    ),
    "composer": (
        {
            "core/composer.json": "{}",
            "core/A.php": "",
            "app/composer.json": '{"repositories": [{"type": "path", "url": "../core"}]}',
            "app/tests/AppTest.php": "",
        },
        "core/A.php",
        "app/tests/AppTest.php",
    ),
    "bundler": (
        {
            "core/core.gemspec": "",
            "core/a.rb": "",
            "app/Gemfile": 'gem "core", path: "../core"',
            "app/a_spec.rb": "describe A",
        },
        "core/a.rb",
        "app/a_spec.rb",
    ),
    "mix": (
        {"core/mix.exs": "", "core/a.ex": "", "app/mix.exs": "{:core, in_umbrella: true}", "app/a_test.exs": ""},
        "core/a.ex",
        "app/a_test.exs",
    ),
    "pub": (
        {
            "core/pubspec.yaml": "name: core\n",
            "core/a.dart": "",
            "app/pubspec.yaml": "resolution: workspace\ndependencies:\n  core: any\n",
            "app/a_test.dart": "",
        },
        "core/a.dart",
        "app/a_test.dart",
    ),
    "swift": (
        {
            "core/Package.swift": "",
            "core/A.swift": "",
            "app/Package.swift": '.package(path: "../core")',
            "app/AppTests.swift": "",
        },
        "core/A.swift",
        "app/AppTests.swift",
    ),
}


@pytest.mark.parametrize("name", WORKSPACES)
def test_the_tests_of_dependent_members_are_related(tmp_path, name):
    files, changed, test = WORKSPACES[name]
    write_files(tmp_path, files)
    dependents, path = Dependents(Projects(Tree(str(tmp_path)))), f"{tmp_path}/{changed}"
    (step,) = (step for step in dependents.steps(path) if step.kind == "test")
    assert dependents.tests(path, step) == [f"{tmp_path}/{test}"]


def test_a_member_that_uses_the_change_owes_its_tests(tmp_path):
    story = Story(tmp_path, files=NODE)
    story.edit("core/src/a.ts", "1", "2")
    story.run("npm test -w core")
    assert missing_tests(story) == missing_tests(story, "related") == {"app": "not run"}
    story.run("npm test -w app -- apart.test.ts")
    assert missing_tests(story, "related") == {"app": "too narrow"}
    story.run("npm test -w app -- main.test.ts")
    assert missing_tests(story, "related") == {}


def test_a_members_changed_test_is_no_concern_of_its_dependents(tmp_path):
    story = Story(tmp_path, files=NODE)
    story.edit("core/src/a.test.ts", "{ a }", "{ a as b }")
    assert missing_tests(story, "related") == {"core": "not run"}


def in_a_worktree(main, files):
    write_files(main, files | {".gitignore": ".worktrees\n.venv\nnode_modules\nvendor\n"})
    shell(
        "git init -q && git add -A && git commit -qm a && git worktree add -q .worktrees/a", main, os.environ | IDENTITY
    )
    return Story(main / ".worktrees/a")


def editable_install(main, files, installed):
    """A real environment, which borrows pytest from ours."""
    story = in_a_worktree(main, {"pyproject.toml": "[project]\nname = 'shop'\n"} | files)
    shell(f"{sys.executable} -m venv --without-pip .venv", main)
    (site,) = main.glob(".venv/lib/*/site-packages")
    write_files(site, {"tools.pth": str(Path(pytest.__file__).parents[1]), "shop.pth": str(main / installed)})
    write_files(
        main, {".venv/bin/pytest": f"#!{main}/.venv/bin/python\nimport pytest\nraise SystemExit(pytest.main())"}
    )
    return story


def passes(command, story):
    environment = {"PATH": os.defpath, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return shell(f"if ({command}) >/dev/null; then echo yes; fi", story.root, environment) == "yes\n"


TEST_RATE = {"tests/test_rate.py": "import shop\n\n\ndef test_rate():\n    assert shop.RATE == 1\n"}


@pytest.mark.parametrize(
    ("installed", "files", "command", "is_fooled"),
    [
        ("src", {}, "../../.venv/bin/python -m pytest", True),
        ("src", {}, ". ../../.venv/bin/activate && pytest", True),
        ("src", {}, "PYTHONPATH=src ../../.venv/bin/pytest", False),
        ("src", {"pytest.ini": "[pytest]\npythonpath = src\n"}, "../../.venv/bin/pytest", False),
        (".", {}, "../../.venv/bin/pytest", True),
        (".", {}, "../../.venv/bin/python -m pytest", False),
        (".", {"tests/__init__.py": ""}, "../../.venv/bin/pytest", False),
        (".", {"conftest.py": ""}, "../../.venv/bin/pytest", False),
    ],
)
def test_an_editable_install_of_the_main_checkout(tmp_path, installed, files, command, is_fooled):
    """The change breaks the test, so a real run passes only where it imports the main checkout."""
    module = os.path.normpath(f"{installed}/shop/__init__.py")
    story = editable_install(tmp_path, {module: "RATE = 1\n"} | TEST_RATE | files, installed)
    story.edit(module, "1", "2")
    assert passes(command, story) is is_fooled
    story.run(command)
    assert missing_tests(story) == ({".": "unknown"} if is_fooled else {})


def test_a_worktree_that_the_line_moves_to(tmp_path):
    story = editable_install(tmp_path, {"src/shop/__init__.py": "RATE = 1\n"} | TEST_RATE, "src")
    (check,) = scan("cd .worktrees/a && ../../.venv/bin/pytest", str(tmp_path), Tree(str(tmp_path))).checks
    assert check.selection.imported_elsewhere == (f"{story.root}/src",)
    (check,) = scan(".venv/bin/pytest", str(tmp_path), Tree(str(tmp_path))).checks
    assert check.selection.imported_elsewhere == ()


def test_a_worktree_borrows_a_linter_that_is_not_on_the_path(tmp_path, monkeypatch):
    story = in_a_worktree(tmp_path, {"pyproject.toml": "[tool.ruff]\n", ".venv/bin/ruff": ""})
    monkeypatch.setenv("PATH", "")
    story.write("shop.py", "RATE = 1\n")
    assert "`../../.venv/bin/ruff check .` (not run)" in reason(story.stop())


def test_the_block_gives_a_command_that_tests_the_worktree(tmp_path):
    story = editable_install(tmp_path, {"src/shop/__init__.py": "RATE = 1\n"} | TEST_RATE, "src")
    story.edit("src/shop/__init__.py", "1", "2")
    story.run("../../.venv/bin/pytest")
    command = 'PYTHONPATH="$PWD"/src ../../.venv/bin/pytest'
    assert f"`{command}` (unknown: it imported src from another worktree)" in reason(verdict_of(story))
    assert not passes(command, story)
    story.edit("src/shop/__init__.py", "2", "2 - 1")
    assert passes(command, story)
    story.run(command)
    assert missing_tests(story) == {}


@pytest.mark.parametrize(
    ("specifier", "shares_modules", "command"),
    [
        ("@shop/core", False, "npm install && npm test"),
        ("@shop/core", True, "unlink ../node_modules && npm install && npm test"),
        ("./a", False, None),
    ],
)
def test_a_package_that_is_linked_to_the_main_checkout(tmp_path, specifier, shares_modules, command):
    story = in_a_worktree(tmp_path, NODE | {"core/src/a.test.ts": f"import {{ a }} from '{specifier}'\n"})
    shell("mkdir -p node_modules/@shop && ln -s ../../core node_modules/@shop/core", tmp_path)
    if shares_modules:
        shell("ln -s ../../node_modules", story.root)
    story.edit("core/src/a.ts", "1", "2")
    story.run("npm test -w core")
    if command:
        assert f"`(cd core && {command})` (unknown: it imported core from" in reason(verdict_of(story))
        shell("rm -f node_modules; mkdir -p node_modules/@shop && ln -s ../../core node_modules/@shop", story.root)
        story.run("npm test -w core")
    assert "core" not in missing_tests(story)


def test_a_vendor_folder_that_is_linked_to_the_main_checkout(tmp_path):
    story = in_a_worktree(tmp_path, {"composer.json": "{}", "src/A.php": "<?php 1;", "tests/ATest.php": ""})
    shell("mkdir ../../vendor && ln -s ../../vendor", story.root)
    story.edit("src/A.php", "1", "2")
    story.run("vendor/bin/phpunit tests")
    assert "`unlink vendor && composer install && vendor/bin/phpunit tests` (unknown" in reason(verdict_of(story))


@pytest.mark.parametrize("had_a_failure", [False, True])
def test_a_quiet_rerun_of_no_failures_is_the_whole_suite(tmp_path, had_a_failure):
    needs_a_file = "import os\n\n\ndef test_ready():\n    assert os.path.exists('../ready')\n"
    session = InProcessSession.in_sample(tmp_path, {"tests/test_ready.py": needs_a_file})
    session.run("pytest -q; touch ../ready" if had_a_failure else "touch ../ready")
    session.prompt()
    session.change()
    session.bash("ruff check . && pytest -q --lf")
    assert is_block(session.stop()) == had_a_failure


def test_a_filter_does_not_match_the_folder_that_the_repository_lies_in(tmp_path):
    story = Story(tmp_path / "cart", "node")
    story.edit("src/text.ts", "toLowerCase", "toUpperCase")
    story.run("vitest run cart")
    assert story.tests_asked_for() == ["test/text.test.ts"]


@pytest.mark.parametrize(("paths", "is_verified"), [("shop/text.py", False), (PRICING, True)])
def test_hooks_that_put_unstaged_changes_aside_have_not_seen_them(tmp_path, paths, is_verified):
    hooks = "repos: [{repo: local, hooks: [{id: t, entry: pytest}, {id: l, entry: ruff check}]}]"
    session = InProcessSession.in_sample(tmp_path, {".pre-commit-config.yaml": hooks})
    prints = "echo '[INFO] Stashing unstaged files to patch1.'; echo t......Passed; echo l......Passed"
    write_files(session.root, {".git/hooks/pre-commit": f"#!/bin/sh\n# File generated by pre-commit\n{prints}\n"})
    session.run("echo 'MINE = 1' >> shop/text.py")
    session.prompt()
    session.change()
    session.bash(f"git commit -qm Change {paths}")
    answer = session.stop()
    assert is_block(answer) != is_verified
    assert (
        "shop/text.py changed since it ran" in answer["systemMessage"] if is_verified else "- test:" in answer["reason"]
    )
