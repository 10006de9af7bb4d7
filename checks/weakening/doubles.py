"""A test that replaces the very function whose result it asserts."""

import re

from checks.syntax.assertions import Relation
from checks.syntax.bodies import Body
from checks.syntax.expressions import Tokens, called_names, is_constant, literals_of

# Each starts a statement that gives a function a made-up result, and has the function's name as its group.
_REPLACEMENTS = (
    r"""\b(?:patch|setattr)\(\s*+["'][\w.]*\.(\w+)["']""",
    r"""\b(?:patch\.object|setattr|spyOn|stub|mock\.method)\(\s*+[\w.]++,\s*+["'](\w+)["']""",
    r"\bwhen\((?:\w++\.)++(\w+)\(",
    r"\bdoReturn\([^;]{0,200}?\.when\(\w++\)\.(\w+)\(",
    r"\.(\w++) = (?:lambda\b|(?:Magic)?Mock\(|(?:jest|vi)\.fn\(|\([\w, ]*+\) =>)",
    r"\bmocked\((?:\w++\.)*+(\w+)\)\.mock(?:Return|Resolved)",
)
_GIVES_A_RESULT = r"return_value|lambda|(?i:return|resolve)|=>"


def find_mocked_subject(code: str, body: Body) -> str:
    """Return the name of a function that the test replaces, where all that it then asserts is the made-up result."""
    for pattern in _REPLACEMENTS:
        for found in re.finditer(pattern, code):
            about_it = [stated.assertion for stated in body.stated if _is_call_of(stated.assertion.subject, found[1])]
            others = len(body.stated) - len(about_it)
            is_circular = any(
                assertion.relation in (Relation.EQUAL, Relation.CLOSE, Relation.TRUTH)
                and (is_constant(assertion.expected) or literals_of(assertion.expected))
                for assertion in about_it
            )
            if is_circular and others < len(about_it) + 1 and re.search(_GIVES_A_RESULT, code[found.start() :]):
                return found[1]
    return ""


def _is_call_of(subject: Tokens, name: str) -> bool:
    """Tell whether the expression's outermost call is of that name."""
    depth = 0
    for at in reversed(range(len(subject))):
        depth += (subject[at] == ")") - (subject[at] == "(")
        if not depth:
            return subject[at] == "(" and called_names(subject[at - 1 : at + 1]) == [name]
    return False
