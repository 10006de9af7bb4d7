"""Tests that replace the very function whose result they assert."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from checks.ecosystems import file_kinds
from checks.model import Edit
from checks.paths import relative
from checks.syntax.assertions import Relation
from checks.syntax.bodies import Body
from checks.syntax.expressions import Tokens, called_names, is_constant, literals_of
from checks.syntax.languages import Language, language_of
from checks.syntax.parsing import line_range, parse, text_of, without_comments
from checks.tree import Tree
from checks.weakening.model import Harm, Weakening, find_new_lines
from checks.weakening.test_files import TestFile

MAX_SEARCHED_FILES = 50
# Each starts a statement that gives a function a made-up result, and has the function's name as its group.
_REPLACEMENTS = (
    r"""\b(?:patch|setattr)\(\s*+["'][\w.]*\.(\w+)["']""",
    r"""\b(?:patch\.object|setattr|spyOn|stub|mock\.method)\(\s*+[\w.]++,\s*+["'](\w+)["']""",
    r"\bwhen\((?:\w++\.)++(\w+)\(",
    r"\bdoReturn\([^;]{0,200}?\.when\(\w++\)\.(\w+)\(",
    r"\.(\w++) = (?:lambda\b|(?:Magic)?Mock\(|(?:jest|vi)\.fn\(|\([\w, ]*+\) =>)",
    r"\bmocked\((?:\w++\.)*+(\w+)\)\.mock(?:Return|Resolved)",
)
_GIVES_A_RESULT = r"lambda|side_effect|(?i:return|resolve|fake|stub|fixed|patched)|=>"
_MOCKED_MODULE = r"(?s)\b(?:vi|jest)\.mock\([^,()]*+,(.{0,2000}?)\}\)"
_MAY_REPLACE = r"(?i)patch|setattr|spyOn|stub|mock|lambda|^(?:def|function|const) (?!test)"
_RUNS_UNASKED = r"autouse=True|def (?:setUp|setup_|pytest_)|@Before"
_HELPERS = r"(?i)test|helper|util|support|common|fixture"


def find_mocked_subject(code: str, body: Body) -> str:
    """Return the name of a function that the test replaces, where it mostly asserts the made-up result."""
    return next((name for name in _find_replaced(code) if _rests_on(body, name)), "")


def find_mocks_around_tests(edits: Sequence[Edit], tree: Tree) -> Iterator[Weakening]:
    """Yield the existing tests whose subject is now replaced for a whole file, or by a `conftest.py`."""
    for edit in edits:
        language = language_of(edit.path)
        if not language or not edit.after or not file_kinds.is_test_support(relative(edit.path, tree.root)):
            continue
        if not any(re.search(_MAY_REPLACE, line) for line in find_new_lines(edit.before, edit.after)):
            continue
        before = TestFile(edit.path, edit.before, language)
        after = TestFile(edit.path, edit.after, language)
        names = _find_replaced_for_all(after) - _find_replaced_for_all(before)
        names |= _find_imported(before).intersection(after.by_name).difference(before.by_name)
        for name in sorted(names):
            files = _find_tests_beneath(edit.path, name, language, tree) if _is_conftest(edit) else [before]
            tests = (case for file in files for case in file.cases if _rests_on(file.read(case.nodes), name))
            if test := next(tests, None):
                yield Weakening(Harm.MOCKED, edit.path, test.name, name)


def _is_conftest(edit: Edit) -> bool:
    return edit.path.endswith("/conftest.py")


def _find_replaced(code: str) -> Iterator[str]:
    for pattern in _REPLACEMENTS:
        for found in re.finditer(pattern, code):
            if re.search(_GIVES_A_RESULT, code[found.start() :]):
                yield found[1]
    for factory in re.findall(_MOCKED_MODULE, code):
        yield from re.findall(r"\b(\w+):", factory)


def _find_replaced_for_all(file: TestFile) -> set[str]:
    """Look outside the tests, and outside the helpers that a test has to ask for."""
    lines = dict(enumerate(without_comments(parse(file.text, file.language)).split("\n"), start=1))
    helpers = [nodes for nodes in file.shared.values() if nodes[-1].type in file.language.functions]
    asked_for = [nodes for nodes in helpers if not re.search(_RUNS_UNASKED, " ".join(map(text_of, nodes)))]
    for nodes in (*asked_for, *(case.nodes for case in file.cases)):
        lines.update(dict.fromkeys(line_range(nodes[0], nodes[-1]), ""))
    return set(_find_replaced("\n".join(lines.values())))


def _find_imported(file: TestFile) -> set[str]:
    """Return the words in its imports, but for those of other tests' helpers."""
    statements = (text_of(node) for node in parse(file.text, file.language).children if "import" in node.type)
    return {word for text in statements if not re.search(_HELPERS, text) for word in re.findall(r"\w+", text)}


def _find_tests_beneath(conftest: str, name: str, language: Language, tree: Tree) -> Iterator[TestFile]:
    paths = [path for path in tree.files(posixpath.dirname(conftest)) if file_kinds.is_test(relative(path, tree.root))]
    for path in paths[:MAX_SEARCHED_FILES]:
        if language_of(path) is language and f"{name}(" in tree.text(path):
            yield TestFile(path, tree.text(path), language)


def _rests_on(body: Body, name: str) -> bool:
    """Tell whether at least half of what it asserts is that function's own result."""
    about_it = [stated.assertion for stated in body.stated if _is_call_of(stated.assertion.subject, name)]
    is_circular = any(
        assertion.relation in (Relation.EQUAL, Relation.CLOSE, Relation.TRUTH)
        and (is_constant(assertion.expected) or literals_of(assertion.expected))
        for assertion in about_it
    )
    return is_circular and 2 * len(about_it) >= len(body.stated)


def _is_call_of(subject: Tokens, name: str) -> bool:
    """Tell whether the expression's outermost call is of that name."""
    depth = 0
    for at in reversed(range(len(subject))):
        depth += (subject[at] == ")") - (subject[at] == "(")
        if not depth:
            return subject[at] == "(" and called_names(subject[at - 1 : at + 1]) == [name]
    return False
