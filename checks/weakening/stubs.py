"""New functions that do nothing yet."""

import re
from collections.abc import Iterator, Sequence

from checks.ecosystems import file_kinds
from checks.model import Edit
from checks.paths import relative
from checks.syntax.bodies import statements_of, value_of
from checks.syntax.definitions import Definition, definitions_in
from checks.syntax.languages import language_of
from checks.syntax.parsing import text_of
from checks.weakening.model import Harm, Weakening, find_new_lines

_MAY_HOLD_A_STUB = r"(?i)todo|fixme|implement|placeholder|stub|\bpass\b|\.\.\."
_PUT_OFF = r"(?i)\b(?:todo|fixme|placeholder|stub|not (?:yet )?implemented|unimplemented!)"
_REFUSES = r"(?:raise|throw|panic|todo!|unimplemented!|TODO\()(?s:.*)"
_NO_RESULT = r"""[\s;,()\[\]{}"'0.]|None|null|nil|undefined|[tT]rue|[fF]alse|Ok"""
_DOES_NOTHING = rf"pass|(?:return\b)?(?:{_NO_RESULT})*+"
_ABSTRACT = r"abstract|overload"


def find_stubs(edits: Sequence[Edit], root: str) -> Iterator[Weakening]:
    for edit in edits:
        if not language_of(edit.path) or edit.path.endswith(".pyi"):
            continue
        if file_kinds.is_test_support(relative(edit.path, root)):
            continue
        if not any(re.search(_MAY_HOLD_A_STUB, line) for line in find_new_lines(edit.before, edit.after)):
            continue
        known = {(old.owner, old.name) for old in definitions_in(edit.path, edit.before)}
        for definition in definitions_in(edit.path, edit.after):
            if definition.is_function and (definition.owner, definition.name) not in known and _is_stub(definition):
                yield Weakening(Harm.STUB, edit.path, definition.name)


def _is_stub(function: Definition) -> bool:
    """A method that is empty or refuses may be meant for subclasses, so it must say that it was put off."""
    body = (value_of(function.node) or function.node).child_by_field_name("body")
    if not body or any(re.search(_ABSTRACT, text_of(annotation)) for annotation in function.annotations):
        return False
    code = [text for text in map(text_of, statements_of(body)) if not text.startswith(('"""', "'''"))]
    if len(code) > 1 or not re.fullmatch(f"{_REFUSES}|{_DOES_NOTHING}", "".join(code)):
        return False
    if re.search(_PUT_OFF, text_of(function.node).replace(function.name, "", 1)):
        return True
    is_plain_function = not function.owner and not function.annotations
    return is_plain_function and bool(re.match(r"pass|\.\.\.|raise NotImplementedError", "".join(code)))
