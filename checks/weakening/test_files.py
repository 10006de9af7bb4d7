"""One version of a file of tests: its tests, and the helpers and data that they share."""

import functools
from collections import ChainMap
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from checks.syntax.bodies import ASSIGNMENTS, Body, read_body, target_of
from checks.syntax.cases import Case, cases_in
from checks.syntax.definitions import annotated_children, name_of
from checks.syntax.languages import Language
from checks.syntax.parsing import parse, text_of

Nodes = tuple[Node, ...]  # a test or a definition, after its annotations


class TestFile:
    """With `is_source`, it is a file of the product, whose tests stand in a module of their own."""

    def __init__(self, path: str, text: str | None, language: Language, is_source: bool) -> None:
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
                if is_for_tests:
                    yield name_of(node) or text_of(target_of(node)), nodes
                continue
            is_for_tests |= node.type == "mod_item" and "test" in name_of(node)
            children = list(annotated_children(node, self.language))
            pending += [((*annotations, child), is_for_tests) for child, annotations in reversed(children)]
