"""Reading makefiles into rules and variables."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from checks.paths import resolve
from checks.shell.words import Environment
from checks.tasks.make_variables import Variables, literal, outside_references, split_arguments, stem
from checks.tree import Tree

MAX_INCLUDES = 200
MODIFIERS = r"(?:(?:export|override|private)\s++)*+"
CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")
INCLUDES = ("include", "-include", "sinclude")
DIRECTIVES = ("export", "unexport", "undefine", "vpath", "load", "-load", "override")
BUILT_IN = {"MAKE": "make", "CC": "cc", "CXX": "g++", "RM": "rm -f", "SHELL": "/bin/sh", "AR": "ar"}


class Rule(NamedTuple):
    target: str
    prerequisites: list[str]
    recipe: list[str]
    source: str
    stem: str = ""


class Makefile(Variables):
    def __init__(self, folder: str, tree: Tree, overrides: Mapping[str, str], environment: Environment) -> None:
        super().__init__(folder, tree, {**BUILT_IN, **environment, "CURDIR": folder, "PWD": folder, **overrides})
        self.rules: dict[str, Rule] = {}
        self.patterns: list[Rule] = []
        self.target_variables: dict[str, dict[str, str]] = {}
        self._overrides = overrides
        self._expanded_at_once: set[str] = set()
        self._files: list[str] = []
        self._recipes: list[list[str]] = []  # those that a recipe line now adds to

    def read(self, name: str) -> None:
        path = resolve(self.folder, name)
        if path in self._files or len(self._files) >= MAX_INCLUDES:
            return
        self._files.append(path)
        self._assign(f"MAKEFILE_LIST += {name}", self.values)
        lines = iter(re.split(r"(?<!\\)\n", self.tree.text(path)))
        for line in self._in_force(lines):
            if line.startswith("\t") and self._recipes:
                for recipe in self._recipes:
                    recipe.append(line[1:].replace("\\\n\t", "\\\n"))
            elif statement := _statement(line):
                self._recipes = []
                self._read_statement(statement, lines, path)

    def _in_force(self, lines: Iterator[str]) -> Iterator[str]:
        """The lines that conditionals leave in."""
        branches: list[str] = []  # for each open conditional: "taken", "waiting" or "over"
        for line in lines:
            statement = "" if line.startswith("\t") and self._recipes else _statement(line)
            word, rest = _first_word(statement)
            active = branches[-1:] in ([], ["taken"])
            if word in CONDITIONS:
                branches.append(self._branch(statement) if active else "over")
            elif word == "else" and branches:
                branches[-1] = self._branch(rest) if branches[-1] == "waiting" else "over"
            elif word == "endif":
                del branches[-1:]
            elif active:
                yield line

    def _branch(self, condition: str) -> str:
        word, rest = _first_word(condition)
        if word in ("ifdef", "ifndef"):
            holds = bool(self.values.get(self.expand(rest)))
        else:
            sides = split_arguments(rest[1:-1], 2) if rest[:1] == "(" else re.findall(r"[\"']([^\"']*)[\"']", rest)
            holds = len({self.expand(side).strip() for side in sides}) <= 1
        return "taken" if holds != word.startswith("ifn") else "waiting"

    def _read_statement(self, statement: str, lines: Iterator[str], path: str) -> None:
        word, rest = _first_word(re.sub(f"^{MODIFIERS}", "", statement))
        if word == "define":
            body = "\n".join(itertools.takewhile(lambda line: _statement(line) != "endef", lines))
            self._assign(f"{rest}{'' if rest.endswith('=') else '='}{body}", self.values)
        elif word in INCLUDES:
            for pattern in self.expand(rest).split():
                for name in self.wildcard(pattern):
                    self.read(name)
        elif not self._assign(statement, self.values):
            self._read_rule(statement, path)

    def _assign(self, statement: str, values: dict[str, str]) -> bool:
        """False if the statement is no assignment."""
        equals = next(outside_references(statement, "="), None)
        left = re.sub(f"^{MODIFIERS}", "", statement[:equals])
        name = left.rstrip(":?+!")
        if equals is None or _has_outside_references(name, ":"):
            return False
        operator = left[len(name) :]
        name = self.expand(name).strip()
        value = statement[equals + 1 :].lstrip()
        before = values.get(name, self.values.get(name))
        if name in self._overrides and not statement.startswith("override"):
            return True
        if operator.startswith(":"):
            self._expanded_at_once.add(name)
        if operator == "!":
            value = literal(self.shell(self.expand(value)))
        elif operator.startswith(":") or (operator == "+" and name in self._expanded_at_once):
            value = literal(self.expand(value))
        if operator != "?" or before is None:
            values[name] = f"{before} {value}" if operator == "+" and before else value
        return True

    def _read_rule(self, statement: str, path: str) -> None:
        colon = next(outside_references(statement, ":"), None)
        if colon is None:
            return
        targets = self.expand(statement[:colon].removesuffix("&")).split()
        rest = statement[colon + 1 :]
        semicolon = next(outside_references(rest, ";"), len(rest))
        if _has_outside_references(rest[:semicolon], "="):
            for target in targets:
                self._assign(rest.lstrip(": "), self.target_variables.setdefault(target, {}))
            return
        pattern, _, listed = self.expand(rest[:semicolon].lstrip(":")).rpartition(":")
        for target in targets:
            rule = self._rule_for(target, pattern.strip(), path)
            needed = listed.replace("%", rule.stem) if pattern else listed
            rule.prerequisites.extend(needed.replace("|", " ").split())
            rule.recipe.extend(filter(None, [rest[semicolon + 1 :]]))
            self._recipes.append(rule.recipe)

    def _rule_for(self, target: str, pattern: str, path: str) -> Rule:
        if "%" in target:
            self.patterns.append(Rule(target, [], [], path))
            return self.patterns[-1]
        if not self.values.get(".DEFAULT_GOAL") and ("/" in target or not target.startswith(".")):
            self.values[".DEFAULT_GOAL"] = literal(target)
        return self.rules.setdefault(target, Rule(target, [], [], path, stem(pattern, target) or ""))


def syntax_error(text: str) -> str:
    """The first of the common faults for which make would stop, or an empty string."""
    blocks: list[str] = []  # the word that would close each open conditional or `define`
    number = 1
    for line in re.split(r"(?<!\\)\n", text):
        statement = _statement(line)
        word, _ = _first_word(re.sub(f"^{MODIFIERS}", "", statement))
        if blocks and word == blocks[-1]:
            blocks.pop()
        elif line.startswith("\t") or (blocks[-1:] == ["endef"] and word != "define"):
            pass
        elif word == "define" or word in CONDITIONS:
            blocks.append("endef" if word == "define" else "endif")
        elif not blocks and _lacks_a_separator(statement):
            return f"missing separator (at line {number})"
        number += line.count("\n") + 1
    return f"missing '{blocks[-1]}'" if blocks else ""


def _lacks_a_separator(statement: str) -> bool:
    """As a recipe does that is indented with spaces. Other makes start their directives with `.` or `!`."""
    if not statement or statement.startswith(("$", ".", "!")) or _first_word(statement)[0] in (*DIRECTIVES, *INCLUDES):
        return False
    is_assignment = re.match(rf"{MODIFIERS}(?:[^\s=$]*\s*[?+!]?=|[^\s=$]*\$.*=)", statement)
    return not is_assignment and not _has_outside_references(statement, ":")


def _statement(line: str) -> str:
    joined = " ".join(part.strip() for part in line.split("\\\n"))
    return re.split(r"(?<!\\)#", joined, maxsplit=1)[0].replace("\\#", "#").strip()


def _first_word(statement: str) -> tuple[str, str]:
    word = re.split(r"[\s(]", statement, maxsplit=1)[0]
    return word, statement[len(word) :].strip()


def _has_outside_references(text: str, character: str) -> bool:
    return next(outside_references(text, character), None) is not None
