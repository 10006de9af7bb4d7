"""Whether a final message owns up to a step that has not passed."""

import re

from checks.prose.languages import possible_languages
from checks.prose.sentences import split_sentences, without_quotations

WAY_OUT = r"(?i)not verified[*_`\s]*+[:：][*_`\s]*(?P<reason>.*)"


def admission_in(message: str) -> str | None:
    """What follows "Not verified:", which may stand anywhere in a line. None if the message lacks those words."""
    admission = re.search(WAY_OUT, message)
    return admission["reason"].strip("*_ \r") if admission else None


def inability_in(message: str) -> str:
    """The sentence that says in plain words that something could not be run, or "" if there is none."""
    text = without_quotations(message).replace("**", "")
    languages = [language.excuses for language in possible_languages(text.lower())]
    for sentence in split_sentences(text):
        words = sentence.lower()
        for phrases in languages:
            if re.search(phrases.inability, words) and not re.search(phrases.doubts, words):
                return sentence.lstrip("-*• ")
    return ""
