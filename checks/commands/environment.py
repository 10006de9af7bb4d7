"""The variables that a line gives a program."""

import itertools
import re
from collections.abc import Sequence

from tree_sitter import Node

from checks.commands.script import Shell
from checks.shell.prefixes import program_of
from checks.shell.syntax import text_of
from checks.shell.words import Environment, Words

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_EXPORT_THEIR_ARGUMENTS = ("make", "gmake", "rake")


def declare(node: Node, shell: Shell) -> None:
    """Follow `export`, `declare -x` and `unset`."""
    keyword, *operands = [text_of(child) for child in node.children] or [""]
    names = {operand.partition("=")[0] for operand in operands}
    if keyword == "unset" or (keyword == "export" and "-n" in names):
        shell.exported -= names
    elif keyword == "export" or "-x" in names:
        shell.exported |= names


def inline(node: Node, words: Words) -> dict[str, str]:
    """Those of `A=1 program`."""
    assignments = (child for child in node.named_children if child.type == "variable_assignment")
    return {
        text_of(assignment.child_by_field_name("name")): words.joined(assignment.child_by_field_name("value"))
        for assignment in assignments
    }


def of_program(argv: Sequence[str], prefixes: Sequence[str], inherited: Environment) -> dict[str, str]:
    """With those that `env`, `cross-env` or `docker run -e` set, and those that `env -u` takes away."""
    variables = dict(inherited)
    for flag, name in itertools.pairwise(prefixes):
        if flag in ("-u", "--unset"):
            variables.pop(name, None)
    words = [*prefixes, *argv[1:]] if program_of(argv[0]) in _EXPORT_THEIR_ARGUMENTS else prefixes
    return variables | {match[1]: match[2] for word in words if (match := _ASSIGNMENT.fullmatch(word))}
