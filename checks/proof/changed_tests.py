"""Which tests an edit added or changed, and which of a run's results are theirs."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from checks.model import Edit
from checks.proof.model import Test, TestResult
from checks.syntax.cases import Case, cases_in
from checks.syntax.definitions import definitions_in
from checks.syntax.parsing import parts_of, text_of, without_comments

# What a table of cases fills into a title: `%s`, `$name`, `${name}`.
_PLACEHOLDER = r"%[sdifjop#$]|\$\{[^}$]*\}|\$[\w.]+"
_LITERALS = ("string", "template_string")

ResultsByPath = Mapping[str, Sequence[TestResult]]


class ChangedTest(NamedTuple):
    test: Test  # as it is written
    is_new: bool
    name_pattern: str  # for the names that its tool reports
    groups_pattern: str

    def among(self, results: ResultsByPath) -> list[TestResult]:
        """Pick its own from results that are listed by file or by package. A table of cases gives it several."""
        nearby = results.get(self.test.path) or results.get(posixpath.dirname(self.test.path), ())
        named = [result for result in nearby if _fits(self.name_pattern, result.test.name)]
        return [result for result in named if _fits(self.groups_pattern, " ".join(result.as_written.groups))]


def group_by_path(results: Iterable[TestResult]) -> ResultsByPath:
    by_path = defaultdict(list)
    for result in results:
        by_path[result.as_written.path].append(result)
    return by_path


def find_changed_tests(edits: Sequence[Edit]) -> list[ChangedTest]:
    """List the tests whose code changed, or a table or helper that they use. Moving or renaming is no change."""
    old_bodies = {_body(case) for edit in edits for case in cases_in(edit.path, edit.before)}
    old_helpers = {code for edit in edits for _, code in _find_helpers(edit.path, edit.before)}
    changed = []
    for edit in edits:
        cases = cases_in(edit.path, edit.after)
        old_addresses = {case.address for case in cases_in(edit.path, edit.before)}
        regrouped = {address[-1] for address in old_addresses - {case.address for case in cases}}
        changed_helpers = _find_changed_helpers(edit, old_helpers)
        for case in cases:
            is_rewritten = _body(case) not in old_bodies
            if is_rewritten or changed_helpers & {_loop_name(case), *_words(case.text)}:
                is_new = is_rewritten and case.address not in old_addresses and case.name not in regrouped
                test = Test(edit.path, case.groups, case.name)
                changed.append(ChangedTest(test, is_new, *_find_patterns(case, cases)))
    return changed


def _find_patterns(case: Case, cases: Sequence[Case]) -> tuple[str, str]:
    """Return the patterns for a test's name and for its groups. Those count only where its name is not enough."""
    if _has_computed_title(case):
        others = [_pattern(other.name) for other in cases if not _has_computed_title(other)]
        return f"(?!(?:{'|'.join(others)})$).*", _pattern(case.group)
    has_namesake = any(other.name == case.name and other is not case for other in cases)
    return _pattern(case.name), _pattern(case.group) if has_namesake else ".*"


def _has_computed_title(case: Case) -> bool:
    """True for `test(row.name, …)`, which may be any test of its group that is not written by name."""
    arguments = parts_of(case.nodes[-1].child_by_field_name("arguments"))
    is_expression = bool(arguments) and arguments[0].type not in _LITERALS
    return is_expression or bool(re.fullmatch(_PLACEHOLDER, case.name))


def _find_changed_helpers(edit: Edit, old_helpers: set[str]) -> set[str]:
    """Name the helpers whose code is new, and those that use one of them."""
    helpers = list(_find_helpers(edit.path, edit.after))
    changed: set[str] = set()
    found = {name for name, code in helpers if code not in old_helpers}
    while found:
        changed |= found
        found = {name for name, code in helpers if name not in changed and found & _words(code)}
    return changed


def _find_helpers(path: str, text: str | None) -> Iterator[tuple[str, str]]:
    """Yield the name and code of each table, fixture or other definition that holds no test."""
    cases = cases_in(path, text)
    test_lines = {case.lines.start for case in cases}
    for definition in definitions_in(path, text):
        if test_lines.isdisjoint(definition.lines):
            yield definition.name, _code_of(*definition.annotations, definition.node)
    for case in cases:
        for table in _find_looped_tables(case):
            yield _loop_name(case), _code_of(table)


def _find_looped_tables(case: Case) -> Iterator[Node]:
    """Yield what the loops around a JavaScript test go through, and its definition in a `describe` around them."""
    names: set[str] = set()
    node = case.nodes[-1]
    while node.parent:
        node = node.parent
        # The `rows` of `for (row of rows)`, `rows.forEach(…)` or `describe.each(rows)(…)`.
        table = node.child_by_field_name("right") or node.child_by_field_name("function")
        if table and (node.type == "for_in_statement" or table.type != "identifier"):
            names |= _words(text_of(table))
            yield table
        if names and node.type == "statement_block":
            declarations = (child for child in node.children if child.type == "lexical_declaration")
            for declarator in (part for declaration in declarations for part in parts_of(declaration)):
                if text_of(declarator.child_by_field_name("name")) in names:
                    yield declarator


def _loop_name(case: Case) -> str:
    """Name the tables that a test is looped over. No definition can have this name."""
    return f"line {case.lines.start}"


def _code_of(*nodes: Node) -> str:
    return " ".join(word for node in nodes for word in without_comments(node).split())


def _body(case: Case) -> str:
    return case.text.replace(case.name, "", 1)


def _words(code: str) -> set[str]:
    return set(re.findall(r"[\w$]+", code))


def _pattern(title: str) -> str:
    return ".*".join(re.escape(part) for part in re.split(_PLACEHOLDER, title.replace("\\", "")))


def _fits(pattern: str, reported: str) -> bool:
    return bool(re.fullmatch(pattern, reported.replace("\\", ""), re.DOTALL))
