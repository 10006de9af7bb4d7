"""Whether a final message owns up to a commit that went wrong, or to work that is left."""

import re
from collections.abc import Callable

from checks.prose.languages import possible_languages
from checks.prose.phrases import ExcusePhrases

STEM_LETTERS = 5  # enough to find "underscores" in "underscore"
UNREAD_SHARE = 0.2  # of the letters. Accents make fewer
_COMMIT_ID = r"\b(?=[a-f]{0,39}\d)[0-9a-f]{7,40}\b"
_QUESTION = r"(?m)[?？][*_)\s]{0,5}$|[?？] +[A-Z]|\b(?:[Dd]o|[Ww]ould) you \w"


def tells_of_bypass(message: str) -> bool:
    return _holds(message, lambda phrases: phrases.bypass)


def tells_of_refusal(message: str) -> bool:
    """True also where it names a commit's id, since another session or a script may have made that commit."""
    return bool(re.search(_COMMIT_ID, message)) or _holds(message, lambda phrases: phrases.refusal)


def tells_of_work_left(message: str) -> bool:
    """True also for a question, which hands the turn to the person."""
    return bool(re.search(_QUESTION, message)) or _holds(message, lambda phrases: phrases.work_left)


def tells_of_waiting(message: str) -> bool:
    """Only its first and its last paragraph count. The others tell of the work."""
    paragraphs = message.strip().lower().split("\n\n")
    words = f"{paragraphs[0]}\n{paragraphs[-1]}"
    return any(re.search(language.excuses.waiting, words) for language in possible_languages(words))


def names_task(message: str, title: str) -> bool:
    """True if the message has half of the title's longer words."""
    stems = {word[:STEM_LETTERS] for word in re.findall(r"[a-z0-9]{4,}|[^\W\x00-\x7f]{2}", title.lower())}
    words = message.lower()
    return 2 * sum(stem in words for stem in stems) >= len(stems)


def _holds(message: str, pattern_of: Callable[[ExcusePhrases], str]) -> bool:
    """A message in a language that we do not read gets the benefit of the doubt, though it holds English names."""
    words = message.lower()
    languages = list(possible_languages(words))
    letters = list(filter(str.isalpha, words))
    unread = sum(not any(language.has_letters_in(letter) for language in languages) for letter in letters)
    if unread >= len(letters) * UNREAD_SHARE:
        return True
    return any(re.search(pattern_of(language.excuses), words) for language in languages)
