"""The test tool's own command within a step, so that it can be given other tests and more flags."""

import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from checks.commands.recognise import TOOLS, recognise
from checks.commands.scan import Found, scan
from checks.commands.script import Command
from checks.ecosystems.tool import Recognised
from checks.model import LINT, TEST, TYPECHECK, Step
from checks.projects.discovery import Projects
from checks.proof.model import Test
from checks.shell.prefixes import program_of

_WORD = r"""(?:\$\([^()]*\)|[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+"""
_PLAIN_VALUE = (
    r"(?!(?:src|lib|tests?|spec)$)[\w%-]+"  # after a flag that we do not know, more likely its value than a path
)
_SUBCOMMANDS = (["run"], ["test"])
_HARMLESS = ("cd", "echo", "printf", "true", ":", "set", "exit")


class Pick(NamedTuple):
    """Which of a step's tests to run. An empty one picks them all."""

    files: tuple[str, ...] = ()
    only: tuple[Test, ...] = ()
    without: tuple[Test, ...] = ()

    def with_paths(self, change: Callable[[str], str]) -> "Pick":
        return Pick(
            files=tuple(map(change, self.files)),
            only=tuple(test.with_path(change) for test in self.only),
            without=tuple(test.with_path(change) for test in self.without),
        )


class Invocation(NamedTuple):
    tool: str
    command: Command
    words: tuple[str, ...]  # as typed, with their quotes; without the operands
    operands: tuple[str, ...]  # likewise: the files, filters or packages that it was given
    is_alone: bool  # the step runs nothing else
    is_prepared: bool  # something runs first that the tests may need, such as a build

    @property
    def folder(self) -> str:
        return self.command.folder


def invocations(step: Step, projects: Projects) -> list[Invocation]:
    if not (scanned := scan(step.command, step.folder, projects.tree, projects.wrappers)):
        return []
    programs = [command for command in scanned.script.every_command() if command.inner is None]
    programs = [command for command in programs if command.argv[0] not in _HARMLESS]
    analyses = (found.named_task or found.command for found in scanned.found if found.check.step in (LINT, TYPECHECK))
    analysers = [command for analysis in analyses for command in analysis.and_inner()]
    analysers += [command for command in programs if _only_looks(command, projects)]
    listed = []
    for found in scanned.found:
        check = found.check
        if check.step == TEST and check.type == step.type and check.selection.touches(step.project):
            earlier = programs[: programs.index(found.command)]
            is_prepared = any(command not in analysers for command in earlier)
            listed.append(Invocation(check.tool, found.command, *_split(found), len(programs) == 1, is_prepared))
    return listed


def _only_looks(command: Command, projects: Projects) -> bool:
    """As `prettier --check` does, which is no step."""
    return recognise(command.argv, command.folder, projects.tree) == Recognised()


def _split(found: Found) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words that are no operands, and those that are."""
    tool = next(tool for _, tool in TOOLS if tool.name == found.check.tool)
    valued = " ".join((tool.values, tool.chdir, tool.selects, tool.names, tool.skips, tool.excludes, tool.junit))
    words = re.findall(_WORD, found.command.typed.replace("\\\n", " "))
    program = program_of(found.command.argv[0])
    start = next((place + 1 for place, word in enumerate(words) if program in word and "=" not in word), len(words))
    if words[start : start + 1] in _SUBCOMMANDS:
        start += 1
    kept = words[:start]
    operands = []
    for previous, word in itertools.pairwise(words[start - 1 :]):
        is_value = previous in valued.split() or (previous.startswith("-") and re.fullmatch(_PLAIN_VALUE, word))
        if word.startswith("-") or is_value:
            kept.append(word)
        else:
            operands.append(word)
    return tuple(kept), tuple(operands)
