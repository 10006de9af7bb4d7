"""The values of words, as far as they can be known without running anything."""

import itertools
import os
import posixpath
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType

from tree_sitter import Node

from checks.shell.syntax import text_of

UNKNOWN = "\0"  # stands in a value for a part that only running the line would show
STATUS = r"\x01(\d+)\x01"  # and this for the exit status of a node
CAPTURED = "/dev/captured/"  # and this, after UNKNOWN, for the output of a command substitution
PROJECT_FOLDER = "_PROJECT_DIR"  # how the variable ends in which a host or a CI service names the root
MAX_VALUE_CHARACTERS = 20_000
MAX_BRACE_CHOICES = 100

Environment = Mapping[str, str]  # as far as the line sets it
NO_VARIABLES: Environment = MappingProxyType({})

_PLAIN = re.compile(r"[\w./:=-]+")
_BREAK = "\x02"  # where one word ends and the next begins


def status_of(node: int) -> str:
    return f"\x01{node}\x01"


def is_known(word: str) -> bool:
    return UNKNOWN not in word and "\x01" not in word


class Words:
    """`substitute` gives the value of a `$(…)`."""

    def __init__(
        self, variables: Environment, arguments: Sequence[str], substitute: Callable[[Node], str] = lambda _: UNKNOWN
    ) -> None:
        self._variables = variables
        self._arguments = arguments
        self._substitute = substitute

    def split(self, nodes: Sequence[Node]) -> list[str]:
        words = []
        for node in nodes:
            if _PLAIN.fullmatch(text := text_of(node)):
                words.append(text)
            else:
                may_vanish = "$" in text and (node.type != "string" or "@" in text)
                words += [word for word in self._value(node, quoted=False).split(_BREAK) if word or not may_vanish]
        return words

    def joined(self, node: Node | None) -> str:
        return self._value(node, quoted=True).replace(_BREAK, " ") if node else ""

    def _value(self, node: Node, quoted: bool) -> str:
        text = text_of(node)
        match node.type:
            case "word" | "number" | "test_operator":
                plain = re.sub(r"\\\n|\\(.)", r"\1", text)
                return self._variables.get("HOME", "~") + plain[1:] if re.match("~(/|$)", text) else plain
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return os.fsdecode(re.sub(rb"\\(x[\da-fA-F]{2}|.)", _escaped_byte, (node.text or b"")[2:-1]))
            case "string":
                return self._string(node)
            case "concatenation" | "command_name":
                return self._concatenation(node, quoted)
            case "simple_expansion" | "expansion" | "command_substitution":
                is_command = node.type == "command_substitution"
                value = self._substitute(node) if is_command else self._expansion(text.strip())
                value = value if len(value) <= MAX_VALUE_CHARACTERS else UNKNOWN
                return value if quoted else re.sub(r"\s+", _BREAK, value)
            case _:
                return UNKNOWN if node.is_named else text

    def _concatenation(self, node: Node, quoted: bool) -> str:
        value = "".join(self._value(child, quoted) for child in node.children)
        return _BREAK.join(expand_braces(value)) if not quoted and value == text_of(node) else value

    def _string(self, node: Node) -> str:
        source = node.text or b""
        parts = []
        position = 1
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar counts the spaces before an expansion as part of it.
                start = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
                parts += [_unescaped(source[position:start]), self._value(child, quoted=True)]
                position = child.end_byte - node.start_byte
        return "".join([*parts, _unescaped(source[position:-1])])

    def _expansion(self, text: str) -> str:
        match = re.fullmatch(r"\$\{?(\w++(?:\[[\d@*]\])?|[?@*])(?:(:?[-=]|%/\*)([^$`}]*+))?\}?", text)
        if not match:
            return UNKNOWN
        name, operator, default = match.groups()
        if name in ("@", "*"):
            value = _BREAK.join(self._arguments[1:])
        elif re.fullmatch(r"\d{1,3}", name):
            value = "".join(self._arguments[int(name) : int(name) + 1])
        elif name.endswith(PROJECT_FOLDER) and name not in self._variables:
            value = self._variables[PROJECT_FOLDER]
        else:
            value = self._variables.get(name, "" if operator else UNKNOWN)
        if operator == "%/*":
            return posixpath.dirname(value) or UNKNOWN
        return value or (default or "").strip("\"'")


def expand_braces(word: str) -> list[str]:
    """Return `ab` and `ac` for `a{b,c}`."""
    parts = re.split(r"\{([^{},]*+,[^{}]*+)\}", word)
    choices = [part.split(",") if place % 2 else [part] for place, part in enumerate(parts)]
    return list(map("".join, itertools.islice(itertools.product(*choices), MAX_BRACE_CHOICES)))


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code[1:], 16)]) if code[1:] else {b"n": b"\n", b"t": b"\t"}.get(code, code)


def _unescaped(text: bytes) -> str:
    return re.sub(r'\\\n|\\([$`"\\])', r"\1", text.decode(errors="replace"))


def arguments_in(environment: Environment, variables: Mapping[str, str]) -> list[str]:
    """Those that have the same effect as the variables. Each sets a flag, or holds arguments where it names none."""
    args = []
    for name, flag in variables.items():
        if value := environment.get(name):
            args += [f"{flag}={value}"] if flag else _split(value)
    return [arg for arg in args if is_known(arg) or arg.startswith("-")]


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()
