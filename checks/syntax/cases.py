"""The tests in a file."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from checks.syntax.calls import CALLS, read_chain
from checks.syntax.definitions import annotated_children, name_of
from checks.syntax.languages import Language, Tests, language_of
from checks.syntax.parsing import code_holds, find_in_code, line_range, parse, text_of, without_comments

_MODULES = ("mod_item",)
_GOOGLE_TEST = r"(?:TYPED_)?TEST(?:_[FP])?\(\w+,\s*(?:DISABLED_)?(\w+)"


class Case(NamedTuple):
    name: str
    groups: tuple[str, ...]  # the names of the classes, modules or blocks around it
    group_lines: tuple[int, ...]  # where those open
    nodes: tuple[Node, ...]  # its annotations, and then itself
    is_skipped: bool
    is_focused: bool

    @property
    def group(self) -> str:
        return " ".join(self.groups)

    @property
    def address(self) -> tuple[str, ...]:
        return (*self.groups, self.name)

    @property
    def lines(self) -> range:
        """Numbered from one."""
        return line_range(self.nodes[0], self.nodes[-1])

    @property
    def text(self) -> str:
        """Its code with single spaces."""
        return " ".join(word for node in self.nodes for word in without_comments(node).split())

    def holds(self, pattern: str) -> bool:
        """Tell whether the pattern matches outside its comments and strings."""
        return any(code_holds(node, pattern) for node in self.nodes)


@functools.lru_cache(maxsize=64)
def cases_in(path: str, text: str | None) -> tuple[Case, ...]:
    language = language_of(path)
    if not language or not language.tests or not text:
        return ()
    return tuple(_find_cases(parse(text, language), language, language.tests))


def _find_cases(root: Node, language: Language, rules: Tests) -> Iterator[Case]:
    """A group is held as the case that its members start from."""
    skips_all = any(_matches(rules.skip_file + r"(?s:.*)", text_of(node)) for node in root.children if rules.skip_file)
    pending: list[tuple[tuple[Node, ...], Case]] = [((root,), Case("", (), (), (), skips_all, False))]
    while pending:
        nodes, around = pending.pop()
        node = nodes[-1]
        if name := _test_name(nodes, language, rules):
            case = around._replace(name=name, nodes=_with_detached_body(nodes, language))
            yield case._replace(
                is_skipped=around.is_skipped or case.holds(rules.skip),
                is_focused=around.is_focused or case.holds(rules.focus),
            )
        elif node.type not in language.functions:
            if name := _group_name(node, language, rules):
                around = around._replace(
                    groups=(*around.groups, name),
                    group_lines=(*around.group_lines, node.start_point[0] + 1),
                    is_skipped=around.is_skipped or _opening_holds(nodes, rules.skip),
                    is_focused=around.is_focused or _opening_holds(nodes, rules.focus),
                )
            children = list(annotated_children(node, language))
            pending += [((*annotations, child), around) for child, annotations in reversed(children)]


def _test_name(nodes: tuple[Node, ...], language: Language, rules: Tests) -> str:
    node = nodes[-1]
    if node.type not in language.functions:
        return _title(node, rules.call)
    name = name_of(node)
    if _matches(rules.named, name):
        macro = re.match(_GOOGLE_TEST, text_of(node))
        return macro[1] if macro else name
    opening = " ".join(map(text_of, nodes)).partition(f"{name}(")[0]
    return name if rules.marked and re.search(rules.marked, opening) else ""


def _group_name(node: Node, language: Language, rules: Tests) -> str:
    if node.type in language.classes or node.type in _MODULES:
        return name_of(node)
    return _title(node, rules.group_call)


def _title(node: Node, callee: str) -> str:
    """Return the first argument of a call such as `it("adds", …)` or `it.each(rows)("adds", …)`."""
    if not callee or node.type not in CALLS:
        return ""
    chain = read_chain(node)
    titled = chain[0] if _matches(callee, chain[0].name) and "." not in chain[0].name else chain[-1]
    if not _matches(callee, chain[0].name) or not titled.arguments:
        return ""
    has_body = len(titled.arguments) > 1 or node.child_by_field_name("block")
    title = text_of(titled.arguments[0])
    if title.startswith(("'", '"', "`")):
        return title[1:-1].strip()
    return title if has_body else ""


def _with_detached_body(nodes: tuple[Node, ...], language: Language) -> tuple[Node, ...]:
    """To the grammar, Catch2's `TEST_CASE("a") { … }` is a statement and then a block."""
    statement = nodes[-1].parent if language.name == "cpp" and nodes[-1].type in CALLS else None
    body = statement and statement.next_named_sibling
    return (*nodes, body) if body else nodes


def _opening_holds(nodes: tuple[Node, ...], pattern: str) -> bool:
    """Look in a group's annotations, and up to the end of the line that names it."""
    group = nodes[-1]
    last_row = (group.child_by_field_name("name") or group).start_point[0]
    for node in nodes:
        first = next(find_in_code(node, pattern), None)
        if first and first.start_point[0] <= last_row:
            return True
    return False


def _matches(pattern: str, text: str) -> bool:
    return bool(pattern and re.fullmatch(pattern, text))
