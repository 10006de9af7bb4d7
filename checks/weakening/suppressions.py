"""An error that a linter or a type checker reported, and that was then silenced where it stands."""

import re
from collections.abc import Iterator

from checks.ecosystems import file_kinds
from checks.edits.suppressions import SUPPRESSIONS
from checks.model import BUILD, LINT, TYPECHECK, Edit, Run
from checks.paths import relative
from checks.syntax.languages import Language, language_of
from checks.syntax.parsing import find_tokens, is_comment, parse, plain, text_of
from checks.weakening.model import Harm, Weakening

_IN_CODE = {
    LINT: r"@SuppressWarnings\(",
    TYPECHECK: r"\bas any\b",
    BUILD: r"\bas any\b|#!?\[allow\(|@SuppressWarnings\(",
}
# No change to the code mends these: a package without types, or an import that must stand where it does.
_BEYOND_MENDING = r"ignore\[import|\b(?:E402|F401)\b|@ts-check|eslint-enable|(?:window|globalThis) as any"
# Projects that lint strictly expect such as `//nolint:gosec // the path is our own`.
_GIVES_A_REASON = r"(?://|#|--|reason =) \W?\w|: [\w-]++ [a-z]"


def find_suppressions(edit: Edit, failed: Run, root: str) -> Iterator[Weakening]:
    """`edit` leads from what the run saw to the present. A test often breaks the rules on purpose."""
    language = language_of(edit.path)
    if not language or file_kinds.is_test_support(relative(edit.path, root)):
        return
    patterns = [marks for steps, marks in SUPPRESSIONS.items() if failed.step in steps]
    pattern = "|".join(filter(None, (*patterns, _IN_CODE.get(failed.step))))
    old = _find_marked_lines(edit.before, language, pattern)
    new = _find_marked_lines(edit.after, language, pattern)
    gained = [line for line in new if line not in old and not re.search(_BEYOND_MENDING, line)]
    if failed.step == LINT:
        gained = [line for line in gained if not re.search(_GIVES_A_REASON, re.split(pattern, line)[-1])]
    if gained and len(new) > len(old):
        yield Weakening(Harm.SUPPRESSED, edit.path, failed.tool, gained[0])


def _find_marked_lines(text: str | None, language: Language, pattern: str) -> list[str]:
    """Return each comment that matches, and each line of code that does. Strings do not count."""
    lines = plain(text).split("\n")
    marked = []
    for token in find_tokens(parse(text, language), pattern):
        if is_comment(token):
            marked.append(text_of(token))
        elif not re.search("string|template|regex", token.type):
            marked.append(lines[token.start_point[0]].strip())
    return marked
