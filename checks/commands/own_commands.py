"""Finds a step's own command in a line, where that command runs no tool that we know."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from checks.commands.script import Command, Script
from checks.commands.walk import walk
from checks.ecosystems.file_kinds import is_source
from checks.model import Step
from checks.options import parse
from checks.paths import resolve
from checks.shell.prefixes import program_of
from checks.shell.statuses import SUCCEEDED, Fact
from checks.shell.syntax import Unreadable
from checks.tasks.scripts import SHELLS
from checks.tree import Tree

INTERPRETERS = SHELLS | {"python", "node", "tsx", "ts-node", "bun", "ruby", "perl", "php"}
PREPARING = frozenset({"cd", "echo", "export", "set", "source", "."})
_INSTALLED = r"(?:^|/)(?:\.?venv|node_modules|vendor|usr|opt|\.local|\.cargo|go)/"


class OwnCommand(NamedTuple):
    """The last part of a step's command, as a line has it."""

    step: Step
    needs: tuple[int, ...]  # the nodes of the parts before it, which must have succeeded too


def find_own_commands(
    script: Script, steps: Sequence[Step], tree: Tree, wrappers: Sequence[Sequence[str]]
) -> dict[int, list[OwnCommand]]:
    """By the node of each command that completes a step's own, with equal arguments."""
    found = defaultdict(list)
    typed = [(_identify(command), command.node) for command in script.every_command() if command.argv] if steps else []
    for step in steps:
        parts = _list_parts(step, tree, wrappers)
        nodes: list[int] = []
        for identity, node in typed if parts else ():
            if identity == parts[len(nodes)] and node > max(nodes, default=-1):  # not inside the part before
                nodes.append(node)
            if len(nodes) == len(parts):
                found[node].append(OwnCommand(step, tuple(nodes[:-1])))
                nodes = []
    return found


def find_script(command: Command) -> tuple[str, ...]:
    """Return the path of the script that a command starts and then its arguments, or nothing for any other program."""
    words = command.argv
    if words and program_of(words[0]) in INTERPRETERS:
        options = parse(words[1:], "-X -W -o", words=1)
        words = () if options.has("-c -e -n -p --check") else (*options.words, *options.rest)
    if (
        not words
        or not ("/" in words[0] or is_source(words[0]))
        or re.search(_INSTALLED, words[0].rpartition("bin/")[0])
    ):
        return ()
    return resolve(command.folder, words[0]), *words[1:]


def _list_parts(step: Step, tree: Tree, wrappers: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Those of its commands that must succeed for it to. Of `a || b` none must, so the first stands for it."""
    try:
        script = walk(step.command, step.folder, tree, wrappers)
    except Unreadable:
        return []
    parts = [part for part in script.commands if part.argv[0] not in PREPARING] or list(script.commands)
    states = script.circuit.solve([Fact(script.node, SUCCEEDED)])
    needed = [part for part in parts if states[part.node] <= SUCCEEDED]
    return [_identify(part) for part in needed or parts[:1]]


def _identify(command: Command) -> tuple[str, ...]:
    """Return what two spellings of one command share: no launcher, no interpreter, and plain paths."""
    program, *arguments = find_script(command) or (program_of(command.argv[0]), *command.argv[1:])
    return command.folder, program, *(posixpath.normpath(word) if "/" in word else word for word in arguments)
