"""Files that still name what is gone, that need what git lacks, that no test reaches, or that no longer parse."""

import pytest

from checks.edits.syntax_errors import find_new_syntax_error
from checks.model import TEST, Edit, Step
from checks.projects.discovery import Projects
from checks.projects.near_tests import NearTests
from checks.projects.references import find_missed_references, find_needed_files
from checks.projects.sight import Sight
from checks.tree import Tree
from tests.helpers import write_files

# The file that defines `slug`, the one that uses it, and others that only seem to.
PROJECTS = {
    "python": {
        "shop/text.py": "def slug(title):\n    return title\n",
        "shop/invoice.py": "from shop import text\n\nNAME = text.slug('a')\n",
        "shop/words.py": "from shop import text\n\nNAME = 'slug'  # slug\n",
        "shop/links.py": "def slug(): ...\n\nslug()\n",
        "shop/urls.py": "from slugs import slug\nfrom shop import text\n",
        "shop/post.py": "def show(post):\n    return post.slug\n",
        "pyproject.toml": "[project]\n",
    },
    "nodejs": {
        "src/text.ts": "export const slug = (title: string) => title;\n",
        "src/invoice.ts": "import { slug } from './text.js';\n",
        "src/post.ts": "import { slug } from 'slugs';\n",
        "package.json": '{"scripts": {"test": "jest"}}',
    },
    "go": {
        "text/text.go": "package text\n\nfunc slug() {}\n",
        "text/invoice.go": "package text\n\nfunc name() { slug() }\n",
        "post/post.go": "package post\n\nfunc show(slug string) {}\n",
        "go.mod": "module example.com/shop\n",
    },
    "java": {
        "src/main/java/Text.java": "class Text { static void slug() {} }\n",
        "src/main/java/Invoice.java": "class Invoice { void name() { Text.slug(); } }\n",
        "src/main/java/Post.java": "class Post { void show(Link link) { link.slug(); } }\n",
        "pom.xml": "<project/>",
    },
}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_a_rename_that_missed_a_caller(tmp_path, files):
    source, caller, *_ = files
    renamed = files[source].replace("slug", "slugify")
    write_files(tmp_path, files | {source: renamed})
    edit = Edit(f"{tmp_path}/{source}", files[source], renamed)
    assert find_missed_references([edit], Projects(Tree(str(tmp_path)))) == {f"{tmp_path}/{caller}": "slug"}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_a_file_needs_what_it_uses_and_nothing_else(tmp_path, files):
    write_files(tmp_path, files)
    source, caller, *others = (f"{tmp_path}/{name}" for name in files)
    assert find_needed_files(caller, [source, *others], Projects(Tree(str(tmp_path)))) == [source]


@pytest.mark.parametrize(
    ("type", "test", "reached"),
    [
        ("python", "tests/test_bills.py", ["shop/text.py", "shop/invoice.py"]),
        ("java", "src/test/java/BillsTest.java", None),
    ],
)
def test_whether_a_test_reaches_a_file(tmp_path, type, test, reached):
    write_files(tmp_path, PROJECTS[type] | {test: "import shop.invoice\n"})
    projects = Projects(Tree(str(tmp_path)))
    near_tests = NearTests(projects, Step(TEST, str(tmp_path), type, "", str(tmp_path), "", TEST))
    answers = {path: Sight(near_tests).misses(f"{tmp_path}/{path}") for path in list(PROJECTS[type])[:-1]}
    assert answers == {path: reached is not None and path not in reached for path in answers}


@pytest.mark.parametrize(
    ("name", "before", "after", "is_broken"),
    [
        ("a.sh", "if a; then b; fi\n", "if a; then b\n", True),
        ("deploy", "#!/bin/sh\necho 'a'\n", "#!/bin/sh\necho 'a\n", True),
        ("a.sh", "echo a\r\n", "\ufeffecho b\r\n", False),
        ("a.sh", "if a; then\n", "if b; then\n", False),
        ("a.json", '{"a": 1}', '{"a": 1,}', True),
        ("tsconfig.json", '{"a": 1}', '{"a": 1,} // why', False),
        ("a.yml", "a: 1\n", "a: 1\n b: 2\n", True),
        ("mkdocs.yml", "a: 1\n", "a: !!python/name:fences.code\n", False),
        ("chart/templates/a.yaml", "a: 1\n", "{{- if .a }}\na: 1\n{{- end }}\n", False),
        ("a.toml", "a = 1\n", "a = \n", True),
        ("a.toml", None, "a = \n", False),
    ],
)
def test_a_file_that_parsed_before(name, before, after, is_broken):
    assert bool(find_new_syntax_error(Edit(f"/shop/{name}", before, after))) is is_broken


def test_the_callers_of_a_removed_override_still_have_its_base(tmp_path):
    files = PROJECTS["java"] | {"src/main/java/Base.java": "class Base { static void slug() {} }\n"}
    source = "src/main/java/Text.java"
    write_files(tmp_path, files | {source: "class Text extends Base {}\n"})
    edit = Edit(f"{tmp_path}/{source}", files[source], "class Text extends Base {}\n")
    assert find_missed_references([edit], Projects(Tree(str(tmp_path)))) == {}
