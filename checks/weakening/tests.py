"""Existing tests that were skipped, focused, deleted or left without assertions."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checks import documents
from checks.ecosystems import file_kinds
from checks.edits.cases import altered_cases
from checks.model import Edit
from checks.paths import relative
from checks.syntax.cases import Case, cases_in
from checks.syntax.parsing import plain
from checks.weakening.model import Harm, Weakening

# These say nothing about what a test is a test of.
COMMON_WORDS = frozenset(
    "assert async await const def else end equal err error errorf expect false fatal fatalf for func function let"
    " new nil none not null public return self test testing the this tobe toequal true var void".split()
)
ASSERTS = r"(?i)assert|expect|verify|check|require|raise|throw|should|\.(?:Error|Fatal|Fail)|unwrap|panic|getBy|\(t,"
KEY_IN_CODE = r"""["']([\w./-]+)["']\s*(?::|=>)"""
RUST_DEFINITION = r"\b(?:fn|struct|enum|const) (\w+)"


class EditedTests(NamedTuple):
    edit: Edit
    before: Sequence[Case]
    after: Sequence[Case]


def weakened_tests(edits: Sequence[Edit], root: str) -> Iterator[Weakening]:
    files = [
        EditedTests(edit, cases_in(edit.path, edit.before), cases_in(edit.path, edit.after))
        for edit in edits
        if file_kinds.may_hold_tests(relative(edit.path, root))
    ]
    sources = [edit for edit in edits if not file_kinds.is_test_support(relative(edit.path, root))]
    altered = [case for file in files for case in altered_cases(file.edit) or file.after]
    old_lengths = {case.name: len(case.text) for file in files for case in file.before}
    heirs = [case for case in altered if len(case.text) > old_lengths.get(case.name, 0)]
    by_name: dict[str, list[Case]] = {}
    for case in altered:
        by_name.setdefault(case.name, []).append(case)
    for file in files:
        for case in file.before:
            successor = (
                _successor(case, file.after, by_name.get(case.name, []))
                or _heir(case, heirs)
                or _first_part(case, file)
            )
            harm = _harm(case, successor)
            if harm is Harm.DELETED and any(_went_with(source, case, file.edit) for source in sources):
                continue
            if harm:
                yield Weakening(harm, file.edit.path, case.name)
        yield from _newly_focused(file)


def _newly_focused(file: EditedTests) -> Iterator[Weakening]:
    was_focused = {case.name for case in file.before if case.is_focused}
    for case in file.after:
        if file.before and case.is_focused and case.name not in was_focused:
            yield Weakening(Harm.FOCUSED, file.edit.path, case.name)


def _successor(case: Case, after: Sequence[Case], moved: Sequence[Case]) -> Case | None:
    """The same test, wherever it is now."""
    in_its_group = [each for each in (*after, *moved) if each.address == case.address]
    return next(iter(in_its_group or moved), None)


def _heir(case: Case, heirs: Sequence[Case]) -> Case | None:
    """A new or extended test of the same things: it was renamed, parametrised or merged."""
    alike = [heir for heir in heirs if _is_like(case, heir.text)]
    unharmed = [heir for heir in alike if not _harm(case, heir)]
    return next(iter(unharmed or alike), None)


def _first_part(case: Case, file: EditedTests) -> Case | None:
    """Where it was split, no new test is much like it, but together they are."""
    old_names = {each.name for each in file.before}
    parts = [each for each in file.after if each.name not in old_names and not _harm(case, each)]
    return parts[0] if parts and _is_like(case, " ".join(part.text for part in parts)) else None


def _is_like(case: Case, text: str) -> bool:
    words = _words(case.text.replace(case.name, "", 1))
    return len(words & _words(text)) >= len(words) / 2


def _harm(case: Case, successor: Case | None) -> Harm | None:
    if case.is_skipped:
        return None
    if successor is None:
        return Harm.DELETED
    if successor.is_skipped:
        return Harm.SKIPPED
    return Harm.ASSERTS_NOTHING if case.holds(ASSERTS) and not successor.holds(ASSERTS) else None


def _went_with(source: Edit, case: Case, tests: Edit) -> bool:
    """The deleted test used a name, a key or a file that the edit to `source` took away."""
    stem = posixpath.basename(source.path).partition(".")[0].lower()
    if source.after is None and (stem in _words(tests.before or "") or stem in tests.path.lower()):
        return True
    gone = _words(source.before or "") - _words(source.after or "")
    if source is tests:  # tests beside their code: the test's own words do not count
        defined = _words(" ".join(re.findall(RUST_DEFINITION, source.before or "")))
        return bool(gone & (defined - {case.name.lower()}) & _words(case.text))
    return bool(gone & _words(case.text)) or any(_reads(case, key) for key in _removed_keys(source))


def _removed_keys(edit: Edit) -> set[str]:
    """A key may be short, or a word that the file still holds elsewhere."""
    before, after = plain(edit.before), plain(edit.after)
    old, new = _key_paths(documents.parse(edit.path, before)), _key_paths(documents.parse(edit.path, after))
    if old and new:
        return {keys[-1] for keys in old - new if len(keys) == 1 or keys[:-1] in new}
    return set(re.findall(KEY_IN_CODE, before)) - set(re.findall(KEY_IN_CODE, after))


def _key_paths(document: object) -> set[documents.Keys]:
    return {keys[: depth + 1] for keys, _ in documents.leaves(document) for depth in range(len(keys))}


def _reads(case: Case, key: str) -> bool:
    """As `rates["de"]`, `t("cart.title")` and `messages.title` do."""
    return bool(re.search(rf"""["'`.:]{re.escape(key)}(?![\w(-])""", case.text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z_]\w{2,}", text.lower())) - COMMON_WORDS
