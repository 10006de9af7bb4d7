"""What a language's file gives. Unless a field says otherwise, it is a regular expression for text in lower case."""

from typing import NamedTuple

NEVER = "(?!)"
EVERYTHING = "everything"  # as a subject, it stands for every step

# These are the same in every language.
TOOLS = {
    "test": r"pytest|vitest|jest|rspec|phpunit|ctest",
    "lint": r"lint(?:ers?|ing)?|(?:es|ox|py|golangci-)lint|ruff(?! format)|flake8|clippy|rubocop|go vet",
    "build": r"cargo check",
    "typecheck": r"type[- ]?check(?:s|ing|er)?|tsc|mypy|pyright",
}
A_TEST = r"(?:\btests?\b|\bspecs?\b|\btest_\w|[._](?:test|spec)\.\w|\bassert)"
A_SETTING = r"(?:lint|ruff|flake8|clippy|rubocop|mypy|pyright|tsconfig|strict|coverage)"


class ClaimPhrases(NamedTuple):
    """How an agent says that a step passed, and what takes the saying back."""

    subjects: dict[str, str]  # what each step is called
    whole: str  # a subject that means every test of the project
    link: str  # what may stand between a subject and its success, or between two subjects
    success: str
    admissions: str  # a message that owns up to a failure claims nothing
    proposals: str  # in a heading, a label or the words before a list: what follows is only to be done
    done: str  # unless this stands there too, as in "the plan is implemented"
    doubts: str  # plain words between bars, which make their sentence no claim; a space also matches punctuation
    inverted: str = NEVER  # whole claims in which the success comes first; SUBJECT stands for any subject
    orders: str = NEVER  # a sentence that starts so is a step of a plan


class RequestPhrases(NamedTuple):
    """How a person asks to leave a step out, to run it after all, or to weaken a check."""

    doubts: str  # these make a sentence a condition or a complaint
    subjects: dict[str, str]  # what each step is called; SUBJECTS, below, stands for a list of them
    article: str  # what may stand before a subject
    joiner: str  # and between two
    opening: str  # what may stand before a request in its clause
    closing: str  # and after it; "don't run the tests in parallel" waives nothing
    waives: str
    runs: str
    lasting: str  # makes a waiver hold for the session
    weakens: dict[str, str]
    announces: str  # in a line that ends with a colon: somebody else's text follows
    negation: str = NEVER  # just before a request to weaken, it says the opposite
    refers_back: str = NEVER  # a sentence that belongs to the one before: "The tests are slow. Don't run them."


class ExcusePhrases(NamedTuple):
    """How an agent says that it could not run a step, or owns up to what else is not done."""

    inability: str
    doubts: str  # these make a sentence a condition, a piece of advice or a tale of the past
    bypass: str  # a commit was made without the hooks
    refusal: str  # a commit was not made
    work_left: str
    waiting: str  # for something that runs, and not for the person


class Language(NamedTuple):
    letters: tuple[str, str]  # the first and the last of its alphabet
    claims: ClaimPhrases
    requests: RequestPhrases
    excuses: ExcusePhrases

    def has_letters_in(self, text: str) -> bool:
        first, last = self.letters
        return any(first <= character <= last for character in text)
