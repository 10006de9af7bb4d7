"""The essence of a file in any language but Python."""

import re

from checks.source.essence import Essence
from checks.source.languages import Language, steps_suppressed
from checks.source.tokens import Kind, tokens_of

_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")


def essence_of(text: str, language: Language) -> Essence:
    essence = Essence([], set())
    for each in tokens_of(text, language):
        if each.kind is Kind.COMMENT:
            if language.directives and re.search(language.directives, each.text):
                essence.code.append(each.text.strip())
            elif steps_suppressed(each.text):
                essence.suppressions.add((len(essence.code), each.text.strip()))
        elif each.kind is not Kind.SPACE:
            essence.code.append(each.text)
    return essence
