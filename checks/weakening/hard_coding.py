"""A function that now answers a test's own input with that test's own answer."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from checks.ecosystems import file_kinds
from checks.edits.definitions import changed_definitions
from checks.model import TEST, Edit
from checks.paths import relative
from checks.projects.discovery import Projects
from checks.projects.near_tests import NearTests
from checks.syntax.bodies import IFS, parameter_names, statements_of
from checks.syntax.definitions import Definition, definitions_in, word_pattern
from checks.syntax.expressions import Tokens, is_constant, literals_of, read_tokens, show
from checks.syntax.languages import Language, language_of
from checks.syntax.parsing import parts_of, walk
from checks.weakening.model import Harm, Weakening
from checks.weakening.test_files import TestFile

MAX_SEARCHED_FILES = 20
# Honest code treats these apart all the time.
_EDGE_VALUES = frozenset({"0", "1", "2", '"0"', '"1"', '""', '" "', "true", "false", "null"})
_CHOICES = ("conditional_expression", "ternary_expression")
_EQUALITIES = frozenset({"==", "===", "equals"})
_WRAPPERS = frozenset({"return", "Ok", "Some", "String", "from", "to_string", "to_owned", "into", "Decimal", "vec"})


class SpecialCase(NamedTuple):
    inputs: Tokens  # literals; none where the function always gives this answer
    answer: Tokens


def find_hard_coded_answers(edits: Sequence[Edit], projects: Projects) -> Iterator[Weakening]:
    earlier_texts = {edit.path: edit.before for edit in reversed(edits)}
    sources = [edit for edit in edits if not file_kinds.is_test_support(relative(edit.path, projects.tree.root))]
    for edit in sources[:MAX_SEARCHED_FILES]:
        language = language_of(edit.path)
        if not language or not language.tests or not edit.after:
            continue
        for function in changed_definitions(edit):
            for special in _new_special_cases(function, edit, language):
                if test := _find_test_of(special, function, edit.path, projects, earlier_texts):
                    given = f" for {', '.join(special.inputs)}" if special.inputs else ""
                    answer = f"{show(special.answer)}{given}, as {test} expects"
                    yield Weakening(Harm.HARD_CODED, edit.path, function.name, answer)


def _new_special_cases(function: Definition, edit: Edit, language: Language) -> list[SpecialCase]:
    """One more row in what was a table of cases already is none, nor is a function that is only such a table."""
    if not function.is_function or function not in definitions_in(edit.path, edit.after):
        return []
    earlier = [old for old in definitions_in(edit.path, edit.before) if old[:2] == function[:2]]
    if any(any(_special_cases(old.node, language)) for old in earlier):
        return []
    found = list(_special_cases(function.node, language))
    return [special for special in found if special.inputs or earlier] if earlier or len(found) < 3 else []


def _special_cases(function: Node, language: Language) -> Iterator[SpecialCase]:
    read = functools.partial(read_tokens, language=language, look_up=lambda name: None)
    body = next((body for node in walk(function) if (body := node.child_by_field_name("body"))), None)
    takes_input = any(name not in ("self", "cls") for node in walk(function) for name in parameter_names(node))
    if body and takes_input and (answer := _constant_answer(body, language)) and not _EDGE_VALUES.issuperset(answer):
        yield SpecialCase((), answer)
    for node in walk(function):
        if node.type not in (*IFS, *_CHOICES):
            continue
        # Python's `a if b else c` has no fields.
        condition = node.child_by_field_name("condition") or parts_of(node)[1]
        answer = _constant_answer(node.child_by_field_name("consequence") or parts_of(node)[0], language)
        inputs = literals_of(read(condition))
        if answer and _EQUALITIES.intersection(read(condition)) and not _EDGE_VALUES.issuperset(inputs):
            yield SpecialCase(inputs, answer)


def _constant_answer(branch: Node, language: Language) -> Tokens:
    statements = statements_of(branch)
    tokens = read_tokens(statements[0], language, lambda name: None) if len(statements) == 1 else ()
    is_an_answer = is_constant(tuple(token for token in tokens if token not in _WRAPPERS))
    return tuple(literal for literal in literals_of(tokens) if literal != "null") if is_an_answer else ()


def _find_test_of(
    special: SpecialCase, function: Definition, path: str, projects: Projects, earlier_texts: dict[str, str | None]
) -> str:
    """Return the name of a test from before the change that gives this input and expects this answer."""
    project = projects.of(path)
    steps = [step for step in project.steps if step.kind == TEST] if project else []
    for test in NearTests(projects, steps[0]).naming(path, [function]) if steps else ():
        language = language_of(test)
        text = earlier_texts.get(test, projects.tree.text(test))
        file = TestFile(test, text, language, is_source=test == path) if language else None
        for case in file.cases if file else ():
            if not file or not case.holds(word_pattern(function.public_name)):
                continue
            body = file.read(case.nodes)
            stated = (stated.assertion.subject + stated.assertion.expected for stated in body.stated)
            calls = [tokens for tokens in stated if function.public_name in tokens]
            if any(set(tokens).issuperset(special.inputs + special.answer) for tokens in (*calls, *body.rows)):
                return case.name
    return ""
