"""What a prompt asks of the checks: to leave a step out, to run it after all, or to weaken it."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from checks.prose.languages import possible_languages
from checks.prose.phrases import EVERYTHING, TOOLS, RequestPhrases
from checks.prose.sentences import COLONS, OMISSION, split_sentences, without_quotations

# Comments, shell lines and indented code; a quotation of several lines; and code that could be misread as a request.
NOT_SAID = (
    r"(?m)^(?:[ \t]*(?://|#|\$ )|    (?! *[-*\d])|\t)[^\n]*"
    r'|"[^"]{0,2000}"'
    r"|`[^`\n]{0,200}(?:n't|skip|no )[^`\n]{0,200}`"
)
RUNNER = r"(?:(?:npm|pnpm|yarn|bun|make|just|mise|cargo|go|dotnet|mvn|gradle)(?: run)? )"
TASKS = {
    "test": rf"{RUNNER}test|tests?",
    "lint": rf"{RUNNER}lint",
    "build": rf"{RUNNER}build|builds?",
    "typecheck": rf"{RUNNER}type[- ]?check",
}


class Requests(NamedTuple):
    """Each is a set of steps, but for `weakenings`, which holds keys of a language's `weakens`."""

    waived_for_turn: set[str]
    waived_for_session: set[str]
    runs: set[str]
    weakenings: set[str]


def requests_in(prompt: str, *, has_waiver: bool = False) -> Requests:
    """`has_waiver` says that an earlier prompt waived a step, which this one may ask for again."""
    text = without_quotations(prompt).lower()
    languages = [language.requests for language in possible_languages(text)]
    text = _own_words(text, languages)
    readers = [Reader(text, phrases) for phrases in languages]

    requests = Requests(set(), set(), set(), set())
    for reader in readers:
        requests.waived_for_turn.update(reader.waived_steps(lastingly=False))
        requests.waived_for_session.update(reader.waived_steps(lastingly=True))
        requests.weakenings.update(reader.weakenings())
    if has_waiver or requests.waived_for_turn or requests.waived_for_session:
        for reader in readers:
            requests.runs.update(reader.steps_asked_for())
    return requests


class Reader:
    """Reads a prompt in one language."""

    def __init__(self, text: str, phrases: RequestPhrases) -> None:
        self.phrases = phrases
        self.sentences = [sentence for sentence in _sentences(text, phrases) if not re.search(phrases.doubts, sentence)]
        self.step_by_subject = _subjects_in("\n".join(self.sentences), phrases)
        # Only the subjects that the prompt names go into the patterns, which saves 30 ms of compiling.
        self.any_subject = "|".join(map(re.escape, sorted(self.step_by_subject, key=len, reverse=True)))

    def waived_steps(self, *, lastingly: bool) -> Iterator[str]:
        for sentence in self.sentences:
            steps = self._steps_named(self.phrases.waives, sentence)
            if steps and bool(re.search(self.phrases.lasting, sentence)) == lastingly:
                yield from steps

    def steps_asked_for(self) -> Iterator[str]:
        for sentence in self.sentences:
            yield from self._steps_named(self.phrases.runs, self._without_waivers(sentence))

    def weakenings(self) -> Iterator[str]:
        for sentence in map(self._without_waivers, self.sentences):
            for name, pattern in self.phrases.weakens.items():
                for request in re.finditer(pattern, sentence):
                    if not re.search(self.phrases.negation, sentence[: request.start()]):
                        yield name

    def _without_waivers(self, sentence: str) -> str:
        """Take the waivers out: to say "skip the tests" is not to ask for a skipped test."""
        if not self._names_a_subject(sentence):
            return sentence
        return re.sub(self._pattern(self.phrases.waives), ",", sentence)

    def _steps_named(self, forms: str, sentence: str) -> set[str]:
        if not self._names_a_subject(sentence):
            return set()
        steps: set[str] = set()
        for request in re.finditer(self._pattern(forms), sentence):
            subjects = re.findall(self.any_subject, " ".join(request.groups("")))
            steps.update(self.step_by_subject[subject] for subject in subjects)
        return set(TOOLS) if EVERYTHING in steps else steps

    def _names_a_subject(self, sentence: str) -> bool:
        return any(subject in sentence for subject in self.step_by_subject)

    def _pattern(self, forms: str) -> str:
        """The pattern of a whole request. Its groups are the lists of subjects."""
        subject = f"{self.phrases.article}(?:{self.any_subject})"
        subjects = f"({subject}(?:{self.phrases.joiner}{subject})*)"
        return f"{self.phrases.opening}(?:{forms.replace('SUBJECTS', subjects)}){self.phrases.closing}"


def _own_words(text: str, languages: list[RequestPhrases]) -> str:
    """The text without code, and without what a line such as "The log says:" announces."""
    lines = text.split("\n")
    for number, line in enumerate(lines, start=1):
        if line.rstrip().endswith(COLONS) and any(re.search(phrases.announces, line) for phrases in languages):
            # Nothing marks the end of a paste, but a last paragraph of one line is likely the person's own.
            *pasted, last = "\n".join(lines[number:]).strip().split("\n\n")
            afterword = last if pasted and "\n" not in last else ""
            text = "\n".join([*lines[:number], afterword])
            break
    return re.sub(NOT_SAID, OMISSION, text).replace("`", "").replace("**", "")


def _sentences(text: str, phrases: RequestPhrases) -> list[str]:
    """Its sentences without their bullets. One that refers back comes with the one before it."""
    sentences = [sentence.lstrip(" -*•") for sentence in split_sentences(text)]
    return [
        f"{previous} {sentence}" if re.match(phrases.refers_back, sentence) else sentence
        for previous, sentence in itertools.pairwise(["", *sentences])
    ]


def _subjects_in(text: str, phrases: RequestPhrases) -> dict[str, str]:
    """Each name of a step that occurs in the text, with that step."""
    step_by_subject = {}
    for step in (*TOOLS, EVERYTHING):
        names = "|".join(table[step] for table in (phrases.subjects, TASKS, TOOLS) if step in table)
        for subject in re.findall(f"(?<![a-z])(?:{names})(?![a-z])", text):
            step_by_subject[subject] = step
    return step_by_subject
