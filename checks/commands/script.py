"""The outcome of walking a line, and the state of a shell along the way."""

import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from checks.paths import resolve
from checks.shell.prefixes import ContainerCommand
from checks.shell.routes import Streams
from checks.shell.statuses import Circuit
from checks.shell.words import NO_VARIABLES, Environment, is_known
from checks.tasks.model import Task

ELSEWHERE = "/dev/elsewhere"  # the folder after a `cd` that cannot be followed


class Command(NamedTuple):
    argv: tuple[str, ...]  # without prefixes; empty for a task
    typed: str
    folder: str
    node: int  # of the circuit, which holds its exit status
    streams: Streams
    may_be_killed: bool = False
    task: Task | None = None
    inner: "tuple[Command, ...] | None" = None  # what a runner, task or `bash -c` runs; None for a program
    prefixes: tuple[str, ...] = ()  # the words before `argv`
    environment: Environment = NO_VARIABLES  # as far as the line sets it
    container: ContainerCommand | None = None

    @property
    def launch(self) -> tuple[str, ...]:
        """The words as far as the program's name."""
        return self.prefixes + self.argv[:1]

    @property
    def asked_for(self) -> Task | None:
        """For a task runner, the last task that it was asked for. That comes after those which it needs."""
        return self.inner[-1].task if self.argv and self.inner else None

    def and_inner(self) -> "Iterator[Command]":
        yield self
        for command in self.inner or ():
            yield from command.and_inner()


class Script(NamedTuple):
    commands: tuple[Command, ...]
    circuit: Circuit
    node: int  # the whole line's

    def every_command(self) -> list[Command]:
        return [inner for command in self.commands for inner in command.and_inner()]


class Shell:
    """What a command leaves behind for the next."""

    def __init__(self, folder: str, variables: dict[str, str]) -> None:
        self.variables = {**variables, "PWD": folder}
        self.exported: frozenset[str] = frozenset()
        self.arguments: tuple[str, ...] = ()
        self.functions: dict[str, Node] = {}
        self.options: frozenset[str] = frozenset()
        self.pushed: tuple[str, ...] = ()
        self.is_zsh = False

    @property
    def folder(self) -> str:
        return self.variables["PWD"]

    @property
    def environment(self) -> dict[str, str]:
        return {name: self.variables[name] for name in sorted(self.exported) if name in self.variables}

    def export(self, variables: Environment) -> None:
        self.variables |= variables
        self.exported |= set(variables)

    def subshell(self) -> "Shell":
        shell = copy.copy(self)
        shell.variables = dict(self.variables)
        shell.functions = dict(self.functions)
        return shell

    def apply(self, argv: tuple[str, ...], in_task: bool) -> None:
        """Follow the builtins that bear on later commands."""
        operands = [word for word in argv[1:] if word == "-" or not word.startswith("-")]
        match argv[0]:
            case "cd" | "pushd":
                if argv[0] == "pushd":
                    self.pushed += (self.folder,)
                target = operands[0] if operands else self.variables.get("HOME", ELSEWHERE)
                target = self.variables.get("OLDPWD", ".") if target == "-" else target
                if not is_known(target):  # a project's own task goes to some part of that project
                    target = "." if in_task else ELSEWHERE
                self._move(target)
            case "popd" if self.pushed:
                self._move(self.pushed[-1])
                self.pushed = self.pushed[:-1]
            case "set":
                self.set_options(argv[1:])
            case "source" | "." if operands and re.search(r"/(?:bin|Scripts)/activate$", operands[0]):
                self.export({"VIRTUAL_ENV": resolve(self.folder, f"{operands[0]}/../..")})
            case "shift":
                self.arguments = self.arguments[:1] + self.arguments[2:]

    def set_options(self, words: tuple[str, ...]) -> None:
        for word, following in zip(words, (*words[1:], ""), strict=False):
            if word[:1] in ("-", "+") and word[:2] != "--":
                named = {"errexit"} if "e" in word else set()
                named |= {following} if word.endswith("o") else set()
                self.options = self.options | named if word[0] == "-" else self.options - named

    def set_pipe_statuses(self, statuses: list[str]) -> None:
        """zsh leaves bash's array empty. A host may not say that its shell is zsh, so zsh's array is always filled."""
        in_bash = [""] * len(statuses) if self.is_zsh else statuses
        for place, status in enumerate(statuses):
            self.variables[f"pipestatus[{place + 1}]"] = status
            self.variables[f"PIPESTATUS[{place}]"] = in_bash[place]
        self.variables["PIPESTATUS"] = "".join(in_bash[:1])
        self.variables["PIPESTATUS[@]"] = self.variables["PIPESTATUS[*]"] = " ".join(in_bash)

    def _move(self, target: str) -> None:
        self.variables |= {"OLDPWD": self.folder, "PWD": resolve(self.folder, target)}
