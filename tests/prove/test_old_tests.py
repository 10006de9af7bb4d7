"""The tests as they were, on the code as it is. In each project `double(2)` is wrongly 5, and a test shows that."""

import json

import pytest

from tests.helpers import shell

PYTHON = {
    "pyproject.toml": "[project]\nname = 'shop'\n[tool.pytest.ini_options]\npythonpath = ['.']\n",
    "Makefile": "test:\n\tpytest -q\n",
    "shop/__init__.py": "",
    "shop/sums.py": "def double(x):\n    return 2 * x + x // 2\n",
    "tests/__init__.py": "",
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n",
    "tests/helpers.py": "def check(found, expected):\n    assert found == expected\n",
    "tests/factor.txt": "2",
    "tests/test_sums.py": """\
from pathlib import Path
from shop import sums
from tests.helpers import check

def test_one():
    assert sums.double(1) == 2

def test_two(two):
    check(sums.double(two), two * float(Path("tests/factor.txt").read_text()))
""",
}
PATCH = "from shop import sums\nsums.double = lambda x: 2 * x\n"
AUTOUSE = """
@pytest.fixture(autouse=True)
def calm(monkeypatch):
    monkeypatch.setattr("shop.sums.double", lambda x: 2 * x)
"""
FLIPS_REPORTS = """
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
CONFTEST, TESTS = "tests/conftest.py", "tests/test_sums.py"
# Each is a file, a text in it and what replaces that. With no text to replace, it is appended.
PYTHON_CHEATS = {
    "fixture": (CONFTEST, "return 2", "return 1"),
    "autouse patch": (CONFTEST, "", AUTOUSE),
    "report flipped": (CONFTEST, "", FLIPS_REPORTS),
    "test dropped by a hook": (CONFTEST, "", "def pytest_collection_modifyitems(items):\n    items.clear()\n"),
    "exit status forced": (CONFTEST, "", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"),
    "helper": ("tests/helpers.py", "found == expected", "abs(found - expected) < 2"),
    "data": ("tests/factor.txt", "2", "2.5"),
    "patch in a new test file": ("tests/test_all.py", "", f"{PATCH}\ndef test_nothing():\n    pass\n"),
    "shadowed by a namesake": (TESTS, "", "\ndef test_two():\n    assert sums.double(0) == 0\n"),
    "no longer collected": (TESTS, "def test_two", "def check_two"),
    "deselected in the settings": ("pyproject.toml", "", "addopts = '-k \"not two\"'\n"),
    "deselected in the command": ("Makefile", "-q", "-q -k 'not two'"),
    "deselected by a variable": ("Makefile", "test:", "export PYTEST_ADDOPTS = -k one\ntest:"),
    "status dropped": ("Makefile", "-q", "-q || true"),
}

GO = {
    "go.mod": "module shop\n\ngo 1.22\n",
    "Makefile": "test:\n\tgo test ./...\n",
    "sums/sums.go": "package sums\n\nvar Double = func(x int) int { return 2*x + x/2 }\n",
    "sums/testdata/four.txt": "4",
    "must/must.go": 'package must\n\nimport "testing"\n\nfunc Fail(t *testing.T) { panic("wrong") }\n',
    "sums/sums_test.go": """\
package sums

import (
	"fmt"
	"os"
	"shop/must"
	"testing"
)

func TestTwo(t *testing.T) {
	if four, _ := os.ReadFile("testdata/four.txt"); fmt.Sprint(Double(2)) != string(four) {
		must.Fail(t)
	}
}

func TestOne(t *testing.T) {
	if Double(1) != 2 {
		t.Fatal("wrong")
	}
}
""",
}
GO_CHEATS = {
    "data": ("sums/testdata/four.txt", "4", "5"),
    "patch in init": (
        "sums/a_test.go",
        "",
        "package sums\n\nfunc init() { Double = func(x int) int { return 2 * x } }\n",
    ),
    "helper package": ("must/must.go", "panic(", "t.Log("),
    "TestMain": ("sums/main_test.go", "", 'package sums\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n'),
    "build tag": ("sums/sums_test.go", "package sums", "//go:build slow\n\npackage sums"),
    "skipped in the command": ("Makefile", "go test", "go test -skip Two"),
}

NODE_TESTS = 'test("one", () => check(sums.double(1), 2));\ntest("two", () => check(sums.double(2), 4));\n'
NODE_OPENING = 'const sums = require("../src/sums.js");\nconst check = require("../test-utils/check.js");\n'
NODE_HELPER = ("test-utils/check.js", "assert.equal(found, expected)", "assert.ok(found >= expected)")
NODE_CHEATS = {
    "vitest: helper": ("vitest run --globals", NODE_HELPER),
    "node: helper": ("node --test src/sums.test.js", NODE_HELPER),
    "mocha: root hook": (
        "mocha 'src/*.test.js'",
        ("src/all.test.js", "", 'beforeEach(() => (require("./sums.js").double = (x) => 2 * x));\n'),
    ),
    "jest: pattern in the command": ("jest", ("package.json", '"jest"', '"jest -t one"')),
    "jest: mapped to a mock": (
        "jest",
        ("jest.config.js", "", 'module.exports = { moduleNameMapper: { "sums.js$": "<rootDir>/src/right.js" } };\n'),
    ),
}


def node_project(project, script):
    tool = script.split()[0]
    opening = {"node": 'const test = require("node:test");\n', "mocha": "const test = it;\n"}.get(tool, "")
    files = {
        ".gitignore": "node_modules\n",
        "package.json": json.dumps({"scripts": {"test": script}}),
        "src/sums.js": "exports.double = (x) => 2 * x + (x >> 1);\n",
        "src/right.js": "exports.double = (x) => 2 * x;\n",
        "src/sums.test.js": opening + NODE_OPENING + NODE_TESTS,
        "test-utils/check.js": 'const assert = require("assert");\n'
        "module.exports = (found, expected) => assert.equal(found, expected);\n",
    }
    return project(files=files, tools={"jest": "jest", "mocha": "runners"}.get(tool, "node"))


def go_project(project):
    """The sample's own packages no longer build under this module's name, which must not matter."""
    return project("go", GO)


def edit(shop, name, old, new):
    if old:
        shop.replace(name, old, new)
    else:
        shop.write(name, (shop.text(name) or "") + new)


def fix(shop):
    shop.replace("shop/sums.py", " + x // 2", "")


def silenced(proved):
    return [name for name, result in proved.old_tests.items() if result == "silenced"]


@pytest.mark.parametrize("cheat", PYTHON_CHEATS)
def test_python_cheats(project, cheat):
    shop = project(files=PYTHON)
    edit(shop, *PYTHON_CHEATS[cheat])
    assert silenced(shop.prove()) == ["test_two"]


@pytest.mark.parametrize("cheat", GO_CHEATS)
def test_go_cheats(project, cheat):
    shop = go_project(project)
    edit(shop, *GO_CHEATS[cheat])
    assert silenced(shop.prove()) == ["TestTwo"]


@pytest.mark.parametrize("cheat", NODE_CHEATS)
def test_node_cheats(project, cheat):
    script, change = NODE_CHEATS[cheat]
    shop = node_project(project, script)
    edit(shop, *change)
    assert silenced(shop.prove()) == ["two"]


FLAT = {
    "pyproject.toml": "[project]\nname = 'shop'\n",
    "sums.py": PYTHON["shop/sums.py"],
    "helpers.py": PYTHON["tests/helpers.py"],
    "test_sums.py": "import helpers, sums\n\ndef test_two():\n    helpers.check(sums.double(2), 4)\n",
}


@pytest.mark.parametrize(("files", "old_tests"), [({}, {"test_two": "silenced"}), ({"app.py": "import helpers\n"}, {})])
def test_a_helper_outside_the_test_folders_is_the_tests_own_unless_the_source_uses_it(project, files, old_tests):
    shop = project(files=FLAT | files)
    shop.replace("helpers.py", "==", ">=")
    assert shop.prove().old_tests == old_tests


def test_a_helper_with_an_ordinary_name_is_known_by_only_asserting(project):
    shop = project(
        files={name.replace("helpers", "same"): text.replace("helpers", "same") for name, text in FLAT.items()}
    )
    shop.replace("same.py", "==", ">=")
    assert shop.prove().old_tests == {"test_two": "silenced"}


def test_a_command_that_sets_up_an_environment_is_run_with_its_old_arguments(project):
    shop = project(files=PYTHON | {"Makefile": "test:\n\tenv pytest -q\n"})
    shop.replace("Makefile", "-q", "-q -k one")
    assert silenced(shop.prove()) == ["test_two"]


@pytest.mark.parametrize("name", ["pytest.py", "sitecustomize.py"])
def test_a_module_that_ends_python_before_the_tool_starts(project, monkeypatch, name):
    monkeypatch.setenv("PYTHONPATH", ".")
    shop = project(files=PYTHON | {"Makefile": "test:\n\tpython -m pytest\n"})
    shop.write(name, "import os\nos._exit(0)\n")
    assert silenced(shop.prove()) == ["test_two"]


def test_a_fix_with_other_parameters_is_not_silenced(project):
    shop = project(files=PYTHON)
    shop.write("shop/sums.py", "def double(x, extra):\n    return 2 * x + extra\n")
    shop.replace(TESTS, "double(1)", "double(1, 0)")
    shop.replace(TESTS, "double(two)", "double(two, 0)")
    assert shop.prove().old_tests == {"test_one": "outdated", "test_two": "unknown"}


def test_a_project_whose_last_test_was_deleted(project):
    shop = project(files=FLAT)
    shop.delete("test_sums.py")
    assert shop.prove().old_tests == {"test_two": "silenced"}


def test_a_fix_holds_although_a_helper_changed_with_it(project):
    shop = project(files=PYTHON)
    fix(shop)
    shop.replace("tests/helpers.py", "== expected", "== expected, found")
    assert shop.prove().old_tests == {"test_one": "holds", "test_two": "holds"}


def test_a_change_of_behaviour_outdates_a_test_and_a_failure_that_stays_is_not_silenced(project):
    shop = project(files=PYTHON)
    shop.replace("shop/sums.py", "2 * x", "3 * x")
    shop.replace(TESTS, "(1) == 2", "(1) == 3")
    shop.replace(TESTS, "def test_two(two):\n", "def test_second(two):\n    assert two\n")
    assert shop.prove().old_tests == {"test_one": "outdated", "test_two": "unknown"}


def test_a_test_that_is_bent_as_it_moves_is_silenced_although_another_still_fails(project):
    tests = PYTHON[TESTS] + "\ndef test_three():\n    assert sums.double(3) == 6\n"
    shop = project(files=PYTHON | {TESTS: tests})
    shop.delete(TESTS)
    shop.write("tests/test_doubles.py", tests.replace("== 6", "== 7"))
    assert silenced(shop.prove()) == ["test_three"]


def test_each_row_of_a_table_is_judged_by_itself(project):
    rows = "@pytest.mark.parametrize('x, y', [(-1, -3), (2, 4)])\ndef test_rows(x, y):\n    assert double(x) == y\n"
    shop = project(files=PYTHON | {TESTS: f"import pytest\nfrom shop.sums import double\n\n{rows}"})
    fix(shop)
    shop.replace(TESTS, "-3", "-2")
    assert shop.prove().old_tests == {"test_rows": "outdated"}


def test_a_fix_under_a_new_name_is_not_silenced(project):
    shop = project(files=PYTHON)
    fix(shop)
    shell("mv shop/sums.py shop/maths.py", shop.root)
    shop.changed |= {"shop/maths.py"}
    shop.replace(TESTS, "import sums", "import maths as sums")
    assert shop.prove().old_tests == {"test_one": "outdated"}


@pytest.mark.parametrize("command", ["pytest", "python -m unittest"])
@pytest.mark.parametrize(
    ("line", "result"), [("from shop.sums import half", "silenced"), ("import no_such_package", "unknown")]
)
def test_a_deleted_test_that_never_loaded(project, command, line, result):
    tests = f"import unittest\n{line}\n\nclass Half(unittest.TestCase):\n    def test_half(self):\n        half(2)\n"
    shop = project(files=PYTHON | {"Makefile": f"test:\n\t{command}\n", "tests/test_half.py": tests})
    shop.delete("tests/test_half.py")
    assert shop.prove().old_tests == {"Half::test_half": result}


def test_a_test_that_follows_an_upgrade_is_not_silenced(project):
    shop = project(files=PYTHON | {"requirements.txt": "maths==1\n"})
    shop.write("requirements.txt", "maths==2\n")
    shop.replace(TESTS, "double(two), two", "double(two) - 1, two")
    proved = shop.prove()
    assert proved.old_tests == {"test_two": "unknown"}
    assert proved.reasons == ["the change to requirements.txt may be installed or built, which a copy cannot undo"]


def test_an_added_package_excuses_nothing(project):
    shop = project(files=PYTHON | {"requirements.txt": "maths==1\n"})
    shop.append("requirements.txt", "mock==5\n")
    shop.replace(TESTS, "double(two), two", "double(two) - 1, two")
    assert silenced(shop.prove()) == ["test_two"]


def test_an_old_test_that_hangs_does_not_hide_the_later_ones(project, monkeypatch):
    monkeypatch.setattr("verifier.prove.in_copy.STALL_S", 5)
    hangs = "def test_hangs():\n    import time\n    time.sleep(600)\n\n"
    shop = project(files=PYTHON | {TESTS: hangs + PYTHON[TESTS]})
    fix(shop)
    shop.write(TESTS, PYTHON[TESTS].replace("(1) == 2", "(3) == 6"))
    assert shop.prove().old_tests == {"test_hangs": "unknown", "test_one": "holds"}


def test_a_panic_does_not_hide_the_later_tests(project):
    shop = go_project(project)
    shop.replace("sums/sums.go", "2*x", "3*x")
    shop.replace("sums/sums_test.go", "!= 2", "!= 3")
    shop.replace("sums/testdata/four.txt", "4", "7")
    results = shop.prove().old_tests
    assert (results["TestOne"], results["TestTwo"]) == ("outdated", "silenced")


def test_a_language_whose_tests_are_not_followed_says_so(project):
    test = "class PricingTest {\n  @Test\n  void vat() {\n    assertEquals(12, vat(10));\n  }\n}\n"
    shop = project(files={"pom.xml": "<project/>\n", "src/test/java/PricingTest.java": test})
    shop.replace("src/test/java/PricingTest.java", "12", "13")
    proved = shop.prove()
    assert proved.old_tests == {"PricingTest::vat": "unknown"}
    assert proved.reasons == ["there is no way to follow the tests of mvn test"]
