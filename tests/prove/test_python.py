import os
import shlex
import sys

import pytest

from tests.helpers import shell

INITIALS = '\n\ndef initials(name):\n    return "".join(word[0] for word in name.split())\n'
STRIPS = '\n\ndef test_strips():\n    assert slug(" Hat ") == "hat"\n'
IDLE = '\n\ndef test_lowers():\n    assert slug("Hat") == "hat"\n'


def fix_slug(shop, path="shop/text.py"):
    shop.replace(path, "title.lower()", "title.strip().lower()")


def test_a_function_that_no_test_enters_fails_after_all_tests_were_tried(project):
    shop = project("python")
    shop.append("shop/text.py", INITIALS)
    proved = shop.prove()
    assert not proved.holds
    assert proved.summary == "no test enters initials (shop/text.py:6)"
    assert (proved.reached, proved.unreached) == ({"shop/text.py": [5]}, {"shop/text.py": [6]})
    assert proved.stages == ["NEAR", "ALL"]


def test_the_near_tests_are_enough_where_they_reach_everything(project):
    shop = project("python", {"tests/test_far.py": "open('ran', 'w')\n"})
    fix_slug(shop)
    shop.append("tests/test_text.py", STRIPS + IDLE)
    proved = shop.prove()
    assert proved.holds
    assert proved.tests == {"test_strips": "failed", "test_lowers": "passed"}
    assert proved.stages == ["NEAR", "WITHOUT_CHANGE", "OLD_TESTS"]
    assert shell("git status --short --ignored", shop.root) == " M shop/text.py\n M tests/test_text.py\n"


def test_bytecode_from_earlier_runs_does_not_speak_for_the_old_code(project):
    shop = project("python")
    fix_slug(shop)
    place = "\n\ndef test_place():\n    assert test_place.__code__.co_filename == __file__\n"
    shop.append("tests/test_text.py", STRIPS + place)
    shell("python -m compileall -q --invalidation-mode unchecked-hash shop", shop.root)
    shell("PYTHONDONTWRITEBYTECODE= python -m pytest -q", shop.root)
    assert list(shop.root.glob("tests/__pycache__/*-pytest-*"))
    assert shop.prove().tests == {"test_strips": "failed", "test_place": "passed"}


def test_new_tests_that_all_pass_without_the_change_fail(project):
    shop = project("python")
    fix_slug(shop)
    shop.append("tests/test_text.py", IDLE)
    assert shop.prove().summary == "every new test passes without the change: test_lowers"


def test_an_altered_test_that_fails_without_the_change_is_proof_enough(project):
    shop = project("python")
    fix_slug(shop)
    shop.replace("tests/test_text.py", '"Red Shoes"', '" Red Shoes"')
    shop.append("tests/test_text.py", IDLE)
    proved = shop.prove()
    assert proved.holds
    assert proved.tests == {"test_slug": "failed", "test_lowers": "passed"}


def test_a_refactoring_may_move_untested_code_and_rename_tests(project):
    shop = project("python", {"shop/names.py": INITIALS})
    shop.delete("shop/names.py")
    shop.append("shop/text.py", INITIALS.replace('""', "''").replace("())", "())  # moved"))
    shop.replace("tests/test_text.py", "test_slug", "test_slugs")
    proved = shop.prove()
    assert proved.holds
    assert (proved.tests, proved.unreached) == ({}, {"shop/text.py": [6]})


def test_a_change_to_comments_alone_runs_nothing(project):
    shop = project("python")
    shop.append("shop/text.py", "# a remark\n")
    proved = shop.prove()
    assert (proved.holds, proved.stages, proved.summary) == (True, [], "nothing to prove")


def test_deleting_a_line_changes_its_function(project):
    shop = project("python", {"shop/names.py": "def greet(name):\n    print(name)\n    return name\n"})
    shop.replace("shop/names.py", "    print(name)\n", "")
    assert shop.prove().unentered == ["greet"]


def test_stubs_and_what_the_project_excludes_are_not_asked_for(project):
    shop = project("python", {".coveragerc": "[run]\nomit = shop/admin.py\n[report]\nexclude_also = def __repr__\n"})
    shop.write("shop/admin.py", INITIALS)
    shop.write("scripts/release.py", INITIALS)
    shop.append(
        "shop/text.py",
        "class Base:\n    def a(self): ...\n    def b(self):\n        raise NotImplementedError\n"
        "    def c(self):  # pragma: no cover\n        return 1\n    def __repr__(self):\n        return ''\n"
        "    async def d(self):\n        def inner():\n            return 1\n        return inner\n",
    )
    proved = shop.prove()
    assert proved.unentered == ["Base.d"]
    assert set(proved.unmeasured) == {"shop/admin.py", "scripts/release.py"}


def test_a_statement_of_several_lines_is_listed_by_the_line_that_changed(project):
    text = '\ufeffdef slug(title):\r\n    return (\r\n        title.lower()\r\n    ).replace(" ", "-")\r\n'
    shop = project("python", {"shop/text.py": text})
    fix_slug(shop)
    shop.replace("shop/text.py", "(\r\n", "(\r\n        # a comment\r\n")
    assert shop.prove().reached == {"shop/text.py": [4]}


def test_lines_that_only_a_failing_test_executes_are_not_reached(project):
    shop = project("python")
    shop.replace("shop/text.py", "    return", "    if not title:\n        return 'none'\n    return")
    shop.append(
        "tests/test_text.py",
        "\n\nimport pytest\n\n@pytest.mark.parametrize('title', ['', 'a'])\ndef test_same(title):\n"
        "    assert slug(title) == title\n",
    )
    proved = shop.prove()
    assert (proved.reached, proved.unreached) == ({"shop/text.py": [2]}, {"shop/text.py": [3]})
    assert proved.tests == {"test_same": "unknown"}


def test_subprocesses_and_threads_count(project):
    shop = project("python")
    names = ["in_thread", "in_fork", "in_child", "in_server"]
    shop.write("shop/work.py", "".join(f"def {name}():\n    return 1\n" for name in names))
    shop.write(
        "tests/test_work.py",
        """\
import multiprocessing, subprocess, sys, threading
from shop import work

def test_elsewhere():
    for each in threading.Thread(target=work.in_thread), multiprocessing.Process(target=work.in_fork):
        each.start()
        each.join()
    start = [sys.executable, "-uc"]
    subprocess.run([*start, "from shop.work import *; in_child()"], env={"PYTHONPATH": "."}, check=True)
    serve = "from shop.work import *; import time; print(in_server()); time.sleep(60)"
    with subprocess.Popen([*start, serve], stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        server.terminate()
""",
    )
    proved = shop.prove()
    assert (proved.unreached, proved.tests) == ({}, {"test_elsewhere": "failed"})


def test_a_test_that_hangs_or_crashes_without_the_change_has_failed(project):
    loop = "import os\n\ndef wait():\n    while True: pass\n\ndef leave():\n    os._exit(3)\n"
    shop = project("python", {"shop/loop.py": loop})
    shop.write("shop/loop.py", "def wait():\n    return 1\n\ndef leave():\n    return 2\n")
    shop.write(
        "tests/test_loop.py",
        "from shop import loop\n\ndef test_ends():\n    loop.wait()\n\ndef test_stays():\n    loop.leave()\n\n"
        "def test_after():\n    assert loop\n",
    )
    assert shop.prove().tests == {"test_ends": "failed", "test_stays": "failed", "test_after": "passed"}


def test_a_hang_that_unittest_reports_as_it_is_interrupted_is_no_pass(project):
    files = {"Makefile": "test:\n\tpython -m unittest discover -s tests\n", "shop/loop.py": "ENDLESS = True\n"}
    shop = project("python", files)
    shop.write("shop/loop.py", "ENDLESS = False\n")
    shop.write(
        "tests/test_loop.py",
        "import time, unittest\nfrom shop import loop\n\nclass Loop(unittest.TestCase):\n"
        "    def test_ends(self):\n        while loop.ENDLESS:\n            time.sleep(1)\n",
    )
    assert shop.prove().tests == {"Loop::test_ends": "failed"}


BY_PATH = "{root}/src\n"
BY_FINDER = "import editable\n"
FINDER = """\
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "lib":
            return importlib.util.spec_from_file_location(name, {init!r})
sys.meta_path.append(Finder)
"""
IN_SRC = {
    ".gitignore": ".venv/\n",
    "pyproject.toml": "[project]\nname = 'lib'\n",
    "src/lib/__init__.py": "",
    "src/lib/text.py": "def slug(title):\n    return title.lower()\n",
    "tests/test_text.py": "import unittest\nfrom lib.text import slug\n\nclass Slug(unittest.TestCase):\n"
    "    def test_old(self):\n        slug('')\n",
}
NEW_METHODS = (
    "    def test_strips(self):\n        self.assertEqual(slug(' A'), 'a')\n"
    "    def test_lowers(self):\n        self.assertEqual(slug('A'), 'a')\n"
)


def with_environment(project):
    """A unittest project with a virtual environment of its own, which has no coverage.py."""
    lib = project(files=IN_SRC)
    shell(f"{shlex.quote(sys.executable)} -m venv --without-pip .venv", lib.root)
    fix_slug(lib, "src/lib/text.py")
    lib.append("tests/test_text.py", NEW_METHODS)
    return lib, next(lib.root.glob(".venv/lib/*/site-packages"))


@pytest.mark.parametrize("pth", [BY_PATH, BY_FINDER])
def test_an_editable_install_does_not_lead_back_to_the_change(project, pth):
    lib, packages = with_environment(project)
    (packages / "lib.pth").write_text(pth.format(root=lib.root))
    (packages / "editable.py").write_text(FINDER.format(init=f"{lib.root}/src/lib/__init__.py"))
    proved = lib.prove()
    assert proved.reached == {"src/lib/text.py": [2]}
    assert proved.tests == {"Slug::test_strips": "failed", "Slug::test_lowers": "passed"}


def test_an_installed_copy_shows_reach_but_not_the_old_code(project):
    lib, packages = with_environment(project)
    shell(f"cp -r src/lib {shlex.quote(str(packages))}", lib.root)
    proved = lib.prove()
    assert (proved.holds, proved.reached) == (True, {"src/lib/text.py": [2]})
    assert set(proved.tests.values()) == {"unknown"}
    lib.append("src/lib/text.py", INITIALS)
    assert "installed copy" in lib.prove().unmeasured["src/lib/text.py"]


@pytest.mark.parametrize(
    "recipe",
    [
        "pytest --cov=shop --cov-fail-under=100",
        "coverage run -m pytest",
        "pytest -n 2 -x",
        "PYTHONPATH=. python -m pytest tests",
    ],
)
def test_the_projects_own_way_of_running_pytest(project, recipe):
    shop = project("python", {"Makefile": f"test:\n\t{recipe}\n"}, tools="python-extras")
    fix_slug(shop)
    shop.append("tests/test_text.py", STRIPS + IDLE)
    proved = shop.prove()
    assert proved.reached == {"shop/text.py": [2]}
    assert proved.tests == {"test_strips": "failed", "test_lowers": "passed"}
    assert not (shop.root / ".coverage").exists()


def test_django(project):
    files = {
        "manage.py": "import os, sys\nfrom django.core.management import execute_from_command_line\n"
        "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nexecute_from_command_line(sys.argv)\n",
        "settings.py": "INSTALLED_APPS = ['shop']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n",
        "shop/__init__.py": "",
        "shop/text.py": IN_SRC["src/lib/text.py"],
        "shop/tests.py": "from django.test import TestCase\nfrom shop.text import slug\n\nclass Slug(TestCase):\n",
    }
    site = project(files=files, tools="python-extras")
    fix_slug(site)
    site.append("shop/text.py", INITIALS)
    site.append("shop/tests.py", NEW_METHODS)
    proved = site.prove()
    assert proved.unentered == ["initials"]
    assert proved.tests == {"Slug::test_strips": "failed", "Slug::test_lowers": "passed"}
    site.replace("shop/tests.py", "import slug", "import initials, slug")
    assert set(site.prove().tests.values()) == {"failed"}


def test_tests_that_cannot_load_with_the_change_fail_the_proof(project):
    shop = project("python", {"tests/conftest.py": "import no_such_package\n"})
    shop.append("shop/text.py", INITIALS)
    proved = shop.prove()
    assert not proved.holds
    assert "no_such_package" in proved.summary


def test_a_new_test_that_cannot_load_fails_the_proof_although_others_pass(project):
    shop = project("python")
    fix_slug(shop)
    shop.write("tests/test_new.py", f"from shop.text import slugg{STRIPS}")
    proved = shop.prove()
    assert not proved.holds
    assert proved.summary == "the tests do not run with the change: tests/test_new.py cannot be loaded now"


@pytest.mark.parametrize(
    ("prepare", "line", "result"),
    [
        ("true", "subprocess.run(['git', 'rev-parse', 'HEAD'], check=True)", "unknown"),
        ("touch ../shared.json", "open('../shared.json').close()", "unknown"),
        ("mkdir data && cd data && seq 2001 | xargs touch", "open('data/1').close()", "unknown"),
        ("true", "open('.cache/tracked.json').close()", "passed"),
    ],
)
def test_a_test_that_fails_in_any_copy_proves_nothing(project, monkeypatch, prepare, line, result):
    shop = project("python", {".cache/tracked.json": "{}"})
    monkeypatch.setenv("GIT_DIR", f"{shop.root}/.git")  # as in a git hook
    shell(prepare, shop.root)
    fix_slug(shop)
    shop.append("tests/test_text.py", f"{IDLE}    import subprocess\n    {line}\n")
    assert shop.prove().tests == {"test_lowers": result}


ROWS = "".join(f"    ('A{number}', 'a{number}'),\n" for number in range(60))
TAKES_ROWS = "def test_rows(title, expected):\n    assert slug(title) == expected\n"


@pytest.mark.parametrize(
    "table",
    [
        f"@pytest.mark.parametrize('title, expected', [\n{ROWS}])\n{TAKES_ROWS}",
        f"ROWS = [\n{ROWS}]\nALL = [*ROWS]\n\n@pytest.mark.parametrize('title, expected', ALL)\n{TAKES_ROWS}",
    ],
    ids=["in its decorator", "in a constant"],
)
def test_a_row_added_to_a_long_table_is_a_changed_test(project, table):
    shop = project("python", {"tests/test_rows.py": f"import pytest\nfrom shop.text import slug\n\n{table}"})
    fix_slug(shop)
    shop.replace("tests/test_rows.py", "('A0', 'a0'),", "('A0', 'a0'), (' A', 'a'),")
    assert shop.prove().tests == {"test_rows": "failed"}


def test_a_project_whose_folder_is_its_own_environment(project):
    lib = project(files={name.removeprefix("src/"): text for name, text in IN_SRC.items() if "__init__" not in name})
    shell(f"{shlex.quote(sys.executable)} -m venv --without-pip .", lib.root)
    lib.write("Makefile", "test:\n\tbin/python -m unittest discover -s tests\n")
    lib.changed.clear()
    fix_slug(lib, "lib/text.py")
    lib.append("tests/test_text.py", NEW_METHODS)
    assert lib.prove().tests == {"Slug::test_strips": "failed", "Slug::test_lowers": "passed"}
    assert "strip" in lib.text("lib/text.py")


def test_running_out_of_time_fails_nothing_and_leaves_no_process(project, tmp_path):
    mark = tmp_path / "pid"
    sleeps = f"""\
import pathlib, subprocess
server = subprocess.Popen(["sleep", "60"], start_new_session=True)
pathlib.Path({str(mark)!r}).write_text(str(server.pid))
server.wait()
"""
    shop = project("python", {"tests/test_slow.py": sleeps})
    shop.append("shop/text.py", INITIALS)
    proved = shop.prove(lambda stage: not (mark.exists() and mark.read_text()))
    assert (proved.holds, proved.unmeasured) == (True, {"shop/text.py": "time ran out"})
    assert shell(f"ps -o stat= -p {mark.read_text()} || true", os.curdir).strip()[:1] in ("", "Z")


def test_a_test_tool_that_is_named_by_a_path_out_of_the_project(project):
    shop = project("python", {"Makefile": "test:\n\t../tools/pytest\n"}, tools="python-extras")
    shell("mkdir ../tools && ln -s $(command -v pytest) ../tools", shop.root)
    fix_slug(shop)
    shop.append("tests/test_text.py", STRIPS)
    assert shop.prove().tests == {"test_strips": "failed"}


def test_a_run_in_which_nothing_was_traced_fails_nothing(project, tmp_path, monkeypatch):
    (tmp_path / "coverage.py").write_text("raise ImportError\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    shop = project("python")
    shop.append("shop/text.py", INITIALS)
    assert shop.prove().unmeasured == {"shop/text.py": "there is no way to follow the tests of pytest"}


MIXIN = """import unittest

from shop.text import slug


class Slugs:
    def test_edges(self):
        assert self.slug(" Hat ") == "hat"
"""
ITS_USERS = """

class PlainTest(Slugs, unittest.TestCase):
    slug = staticmethod(slug)


class OwnTest(PlainTest):
    def test_edges(self):
        assert slug("Hat") == "hat"
"""


@pytest.mark.parametrize("command", ["pytest", "python -m unittest discover -s tests"])
def test_an_inherited_test_goes_by_the_classes_that_run_it(project, command):
    shop = project("python", {"Makefile": f"test:\n\t{command}\n"})
    fix_slug(shop)
    shop.write("tests/test_kinds.py", MIXIN + ITS_USERS)
    assert shop.prove().tests == {"PlainTest::test_edges": "failed", "OwnTest::test_edges": "passed"}


def test_an_inherited_test_may_be_written_in_another_file(project):
    shop = project("python")
    fix_slug(shop)
    shop.write("tests/test_base.py", MIXIN)
    shop.write("tests/test_kinds.py", f"from test_base import Slugs, slug, unittest\n{ITS_USERS}")
    assert shop.prove().tests == {"Slugs::test_edges": "failed", "OwnTest::test_edges": "passed"}


@pytest.mark.parametrize("recipe", ["no-such-runner run test", "cd . && no-such-runner run test"])
def test_the_test_tool_runs_directly_where_the_steps_own_program_is_missing(project, recipe):
    shop = project("python", {"Makefile": f"test:\n\t{recipe}\n"})
    fix_slug(shop)
    shop.append("tests/test_text.py", STRIPS)
    proved = shop.prove()
    assert (proved.reached, proved.tests) == ({"shop/text.py": [2]}, {"test_strips": "failed"})


def test_a_step_that_breaks_off_for_another_cause_is_not_gone_around(project):
    shop = project("python", {"Makefile": "test:\n\techo the database is down; false\n\tpytest\n"})
    fix_slug(shop)
    assert shop.prove().unmeasured["shop/text.py"].startswith("the test tool broke off")


def test_a_subprocess_that_becomes_another_program_keeps_its_lines(project):
    shop = project("python")
    shop.write("shop/start.py", "import os\n\ndef start():\n    os.execvp('true', ['true'])\n")
    runs = "subprocess.run([sys.executable, '-c', 'from shop.start import *; start()'], check=True)"
    shop.write("tests/test_start.py", f"import subprocess, sys\n\ndef test_starts():\n    {runs}\n")
    assert shop.prove().reached == {"shop/start.py": [1, 3, 4]}


def test_a_run_that_a_left_thread_keeps_alive_is_ended_with_its_results(project):
    shop = project("python")
    fix_slug(shop)
    shop.append(
        "tests/test_text.py",
        "\n\ndef test_strips():\n    import threading\n    done = threading.Event()\n"
        '    threading.Thread(target=done.wait).start()\n    assert slug(" Hat ") == "hat"\n    done.set()\n' + IDLE,
    )
    assert shop.prove().tests == {"test_strips": "failed", "test_lowers": "passed"}
