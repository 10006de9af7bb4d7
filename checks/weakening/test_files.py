"""A file of tests before and after an edit: its tests, and the helpers and data that they share."""

import functools
import itertools
from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from checks.edits.difference import steps_affected
from checks.model import TEST, Edit
from checks.syntax.assertions import Assertion
from checks.syntax.bodies import ASSIGNMENTS, Body, read_body, target_of, value_of
from checks.syntax.cases import Case, cases_in
from checks.syntax.definitions import annotated_children, name_of
from checks.syntax.expressions import read_tokens_in_rows
from checks.syntax.languages import Language, language_of
from checks.syntax.parsing import is_parsed, parse, plain, text_of, without_comments
from checks.weakening.removals import words_in

Nodes = tuple[Node, ...]  # a test or a definition, after its annotations


class TestFile:
    """With `is_source`, it is a file of the product, whose tests stand in a module of their own."""

    def __init__(self, path: str, text: str | None, language: Language, is_source: bool = False) -> None:
        self.path = path
        self.text = text or ""
        self.language = language
        self.is_source = is_source
        self.cases: tuple[Case, ...] = cases_in(path, text)
        self.imported: Mapping[str, Node] = {}  # the helpers of other files

    @functools.cached_property
    def shared(self) -> dict[tuple[str, int], Nodes]:
        """What is defined outside its tests, by its name and how many namesakes come before it."""
        shared: dict[tuple[str, int], Nodes] = {}
        counts: dict[str, int] = {}
        for name, nodes in self._find_shared():
            counts[name] = counts.get(name, -1) + 1
            shared[name, counts[name]] = nodes
        return shared

    @functools.cached_property
    def by_name(self) -> dict[str, Node]:
        """A name that has several meanings is left out."""
        return {name: nodes[-1] for (name, _), nodes in self.shared.items() if (name, 1) not in self.shared}

    def read(self, nodes: Nodes) -> Body:
        return read_body(nodes, self.language, ChainMap(self.by_name, self.imported))  # type: ignore[arg-type]

    def _find_shared(self) -> Iterator[tuple[str, Nodes]]:
        tests = {case.nodes[-1].id for case in self.cases}
        pending: list[tuple[Nodes, bool]] = [((parse(self.text, self.language),), not self.is_source)]
        while pending:
            nodes, is_for_tests = pending.pop()
            node = nodes[-1]
            if node.id in tests:
                continue
            if node.type in self.language.functions or node.type in ASSIGNMENTS:
                if is_for_tests and not text_of(value_of(node)).startswith("require("):
                    yield name_of(node) or text_of(target_of(node)), nodes
                continue
            is_for_tests |= node.type == "mod_item" and "test" in name_of(node)
            children = list(annotated_children(node, self.language))
            pending += [((*annotations, child), is_for_tests) for child, annotations in reversed(children)]


class Piece:
    """One version of a test, or of a helper or a constant that tests share."""

    def __init__(self, file: TestFile, name: str, nodes: Nodes, case: Case | None = None) -> None:
        self.file = file
        self.name = name
        self.nodes = nodes
        self.case = case
        self.code = "\n".join(map(text_of, nodes))

    @property
    def bare_code(self) -> str:
        return "\n".join(map(without_comments, self.nodes))

    @functools.cached_property
    def body(self) -> Body:
        try:
            return self.file.read(self.nodes)
        except RecursionError:
            return Body([], [], [], [])

    @functools.cached_property
    def words(self) -> set[str]:
        return words_in(self.code.replace(self.name, "", 1))

    @functools.cached_property
    def assertions(self) -> set[Assertion]:
        return {stated.assertion for stated in self.body.stated}

    @property
    def nameless_code(self) -> str:
        return "".join(self.code.replace(self.name, "", 1).split())

    @property
    def is_run(self) -> bool:
        return self.case is not None and not self.case.is_skipped


class EditedFile(NamedTuple):
    edit: Edit
    before: TestFile
    after: TestFile
    pairs: list[tuple[Piece | None, Piece | None]]  # all that differ, each as it was and as it is

    def find_written_tokens(self) -> set[str]:
        """Return the tokens on the lines that are new."""
        old_lines = set(plain(self.edit.before).split("\n"))
        rows = {row for row, line in enumerate(plain(self.edit.after).split("\n")) if line not in old_lines}
        return read_tokens_in_rows(parse(self.after.text, self.after.language), self.after.language, rows)


def pair_up(edit: Edit, is_source: bool) -> EditedFile | None:
    language = language_of(edit.path)
    if not language or not language.tests or TEST not in steps_affected(edit):
        return None
    if not all(is_parsed(text or "", language) for text in (edit.before, edit.after)):
        return None
    before = TestFile(edit.path, edit.before, language, is_source)
    after = TestFile(edit.path, edit.after, language, is_source)
    old = _pieces_of(before)
    new = _pieces_of(after)
    pairs = [(old.get(key), new.get(key)) for key in old | new]
    return EditedFile(edit, before, after, [pair for pair in pairs if not _is_unchanged(*pair)])


def _pieces_of(file: TestFile) -> dict[object, Piece]:
    pieces: dict[object, Piece] = {key: Piece(file, key[0], nodes) for key, nodes in file.shared.items()}
    for case in file.cases:
        keys = ((case.address, number) for number in itertools.count())
        pieces[next(key for key in keys if key not in pieces)] = Piece(file, case.name, case.nodes, case)
    return pieces


def _is_unchanged(old: Piece | None, new: Piece | None) -> bool:
    if not old or not new or old.code != new.code:
        return False
    return not old.case or not new.case or old.case[-2:] == new.case[-2:]
