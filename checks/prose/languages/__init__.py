"""The phrases of each human language."""

from checks.prose.languages.chinese import CHINESE
from checks.prose.languages.english import ENGLISH
from checks.prose.languages.japanese import JAPANESE
from checks.prose.languages.spanish import SPANISH
from checks.prose.phrases import Language

LANGUAGES = (ENGLISH, SPANISH, JAPANESE, CHINESE)


def possible_languages(text: str) -> list[Language]:
    """The languages whose letters occur in the text, which is in lower case."""
    return [language for language in LANGUAGES if language.has_letters_in(text)]
