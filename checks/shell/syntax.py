"""Shell text as statements, with the precedence that the shell gives its operators."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

MAX_CHARACTERS = 200_000
MAX_LONG_PIPELINES = 50
HEREDOC = "/dev/heredoc/"


class Unreadable(Exception):
    """The line is not shell, or is past a limit."""


class PastLimit(Unreadable):
    """The message is the limit."""


class Stage(NamedTuple):
    node: Node
    redirects: tuple[Node, ...] = ()
    pipes_stderr: bool = False


class Pipeline(NamedTuple):
    operator: str  # `&&` or `||`, which joins it to what came before
    stages: list[Stage]


class Statement(NamedTuple):
    pipelines: list[Pipeline]
    in_background: bool = False


class Parsed(NamedTuple):
    root: Node
    heredocs: dict[str, str]  # each is redirected from a made-up file with this name


def parse(text: str) -> Parsed:
    if len(text) > MAX_CHARACTERS:
        raise PastLimit(f"{MAX_CHARACTERS:,} characters")
    source = text.encode(errors="replace")
    root = _parser().parse(source).root_node
    heredocs: dict[str, str] = {}
    if b"<<" in source:
        source = _without_heredocs(source, root, heredocs)
        root = _parser().parse(source).root_node
    root = _with_lines_apart(source, root)
    if root.has_error:
        raise Unreadable
    return Parsed(root, heredocs)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def statements(nodes: Iterable[Node]) -> Iterator[Statement]:
    for node in nodes:
        if node.is_named and node.type != "comment":
            following = node.next_sibling
            yield Statement(_pipelines(node), following is not None and following.type == "&")


def descendants(root: Node, types: tuple[str, ...]) -> Iterator[Node]:
    pending = [root]
    while pending:
        if (node := pending.pop()).type in types:
            yield node
        else:
            pending += reversed(node.children)


@functools.cache
def _parser() -> Parser:
    """Loads the grammar without its package, whose own imports take as long as a start of Python."""
    package = PathFinder.find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    if not (spec and spec.loader and (grammar := spec.loader.create_module(spec))):
        raise ImportError("tree_sitter_bash is not installed")
    spec.loader.exec_module(grammar)
    return Parser(Language(grammar.language()))


def _pipelines(statement: Node) -> list[Pipeline]:
    """The grammar reads `a && b 2>&1 | c` as `((a && b) 2>&1) | c`, so its nesting is flattened first."""
    pipelines = [Pipeline("", [])]
    pending = [statement]
    while pending:
        node = pending.pop()
        stages = pipelines[-1].stages
        if node.type in ("list", "pipeline", "redirected_statement"):
            pending += reversed(node.children)
        elif node.type in ("&&", "||"):
            pipelines.append(Pipeline(node.type, []))
        elif node.type.endswith("_redirect") and stages:
            stages[-1] = stages[-1]._replace(redirects=(*stages[-1].redirects, node))
        elif node.type == "|&":
            stages[-1] = stages[-1]._replace(pipes_stderr=True)
        elif node.is_named and node.type != "comment":
            stages.append(Stage(node, (node,) if node.type == "file_redirect" else ()))
    return pipelines


def _with_lines_apart(source: bytes, root: Node) -> Node:
    """After `a | b | c`, the grammar may take the next lines for arguments of `c`. A semicolon keeps it from that."""
    if b"\n" not in source or source.count(b"|") < 2:
        return root
    for _ in range(MAX_LONG_PIPELINES):
        if (end := next(_find_overrun_line_ends(source, root), None)) is None:
            return root
        source = source[:end] + b";" + source[end:]
        root = _parser().parse(source).root_node
    raise PastLimit(f"{MAX_LONG_PIPELINES} lines with several pipes")


def _find_overrun_line_ends(source: bytes, root: Node) -> Iterator[int]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in ("command", "file_redirect", "redirected_statement"):
            words = (child for child in node.children if child.type != "comment")
            for word, following in itertools.pairwise(words):
                if b"\n" in source[word.end_byte : following.start_byte].replace(b"\\\n", b""):
                    yield word.end_byte
        pending += (child for child in node.children if child.start_point[0] < child.end_point[0])


def _without_heredocs(source: bytes, root: Node, heredocs: dict[str, str]) -> bytes:
    """The grammar finds a heredoc's ends, but garbles what follows `<<END` on its line."""
    pieces = []
    position = 0
    opener = None
    for node in descendants(root, ("<<", "<<-", "heredoc_start", "heredoc_end")):
        if node.type == "heredoc_start" and opener:
            pieces += [source[position : opener.start_byte], f"<{HEREDOC}{len(heredocs)} ".encode()]
            position = node.end_byte
        elif node.type == "heredoc_end" and (line_end := source.find(b"\n", position, node.end_byte)) >= 0:
            body = source[line_end + 1 : node.start_byte]
            heredocs[f"{HEREDOC}{len(heredocs)}"] = body.decode(errors="replace")
            pieces.append(source[position:line_end])
            position = node.end_byte
        else:
            opener = node
    return b"".join([*pieces, source[position:]])
