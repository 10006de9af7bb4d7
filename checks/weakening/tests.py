"""Tests that were deleted, skipped or focused, that assert less, or that expect something else."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checks.ecosystems import file_kinds
from checks.edits.difference import steps_affected
from checks.model import TEST, Edit
from checks.paths import relative
from checks.syntax.bodies import Body, Reach
from checks.syntax.cases import Case
from checks.syntax.languages import language_of
from checks.syntax.parsing import is_parsed, text_of
from checks.weakening.doubles import find_mocked_subject
from checks.weakening.expectations import Additions, Difference, TestComparison
from checks.weakening.model import Harm, Weakening
from checks.weakening.removals import Removals, words_in
from checks.weakening.test_files import Nodes, TestFile

MAX_COMPARED_TESTS = 2_000
MAX_CANDIDATE_HEIRS = 100
MAX_SHOWN_DIFFERENCES = 3
DEPENDS_ON_THE_MACHINE = (
    r"(?i)(?:\bif\b|skipif|unless|cfg|Disabled(?:On|For)).*"
    r"(?:\bwin|darwin|mac|pypy|version|platform|GOOS|\bOS\b|JRE|Short\(|target_|(?:has|have)_|available)"
)
# In other languages we only tell whether a test asserts at all.
FULLY_READ = ("python", "javascript", "go", "rust", "java")


class Piece:
    """One version of a test, or of a helper or a constant that tests share."""

    def __init__(self, file: TestFile, name: str, nodes: Nodes, case: Case | None = None) -> None:
        self.file = file
        self.name = name
        self.nodes = nodes
        self.case = case
        self.code = "\n".join(map(text_of, nodes))

    @functools.cached_property
    def body(self) -> Body:
        try:
            return self.file.read(self.nodes)
        except RecursionError:
            return Body([], [], [], [])

    @functools.cached_property
    def words(self) -> set[str]:
        return words_in(self.code.replace(self.name, "", 1))


class EditedFile(NamedTuple):
    edit: Edit
    before: TestFile
    after: TestFile
    pairs: list[tuple[Piece | None, Piece | None]]  # all that differ, each as it was and as it is


def find_weakened_tests(edits: Sequence[Edit], root: str) -> Iterator[Weakening]:
    holding_tests = [edit for edit in edits if _is_for_tests(relative(edit.path, root))]
    sources = [edit for edit in edits if not file_kinds.is_test_support(relative(edit.path, root))]
    beside_tests = set(sources).intersection(holding_tests)
    removals = Removals([edit for edit in sources if edit not in beside_tests], list(beside_tests))
    changed = (edit for edit in holding_tests if not removals.only_follows_renames(edit))
    files = [file for edit in changed if (file := _pair_up(edit, edit in beside_tests))]
    _share_helpers([file.before for file in files])
    _share_helpers([file.after for file in files])
    yield from _Change(files, removals).find_weakenings()


def _is_for_tests(name: str) -> bool:
    is_helper = file_kinds.is_test_support(name) and file_kinds.is_source(name) and not file_kinds.is_fixture(name)
    return is_helper or file_kinds.may_hold_tests(name)


def _pair_up(edit: Edit, is_source: bool) -> EditedFile | None:
    language = language_of(edit.path)
    if not language or not language.tests or TEST not in steps_affected(edit):
        return None
    if not all(is_parsed(text or "", language) for text in (edit.before, edit.after)):
        return None
    before = TestFile(edit.path, edit.before, language, is_source)
    after = TestFile(edit.path, edit.after, language, is_source)
    old = _pieces_of(before)
    new = _pieces_of(after)
    pairs = [(old.get(key), new.get(key)) for key in old | new]
    return EditedFile(edit, before, after, [pair for pair in pairs if not _is_unchanged(*pair)])


def _pieces_of(file: TestFile) -> dict[object, Piece]:
    pieces: dict[object, Piece] = {key: Piece(file, key[0], nodes) for key, nodes in file.shared.items()}
    for case in file.cases:
        keys = ((case.address, number) for number in itertools.count())
        pieces[next(key for key in keys if key not in pieces)] = Piece(file, case.name, case.nodes, case)
    return pieces


def _is_unchanged(old: Piece | None, new: Piece | None) -> bool:
    if not old or not new or old.code != new.code:
        return False
    return not old.case or not new.case or old.case[-2:] == new.case[-2:]


def _share_helpers(files: Sequence[TestFile]) -> None:
    helpers = {name: node for file in files if not file.cases for name, node in file.by_name.items()}
    for file in files:
        file.imported = helpers


class _Change:
    """All the tests and helpers that one change touched. A test may have moved from any file to any other."""

    def __init__(self, files: Sequence[EditedFile], removals: Removals) -> None:
        self.files = files
        self.removals = removals
        pairs = [pair for file in files for pair in file.pairs]
        self.compares_bodies = len(pairs) <= MAX_COMPARED_TESTS
        self.old = [old for old, _ in pairs if old]
        self.new = [new for _, new in pairs if new]
        self.added = [new for old, new in pairs if new and new.case and not old]
        self.added_by_name: dict[str, list[Piece]] = {}
        self.added_by_code: dict[str, Piece] = {}
        for piece in self.added:
            self.added_by_name.setdefault(piece.name, []).append(piece)
            self.added_by_code[_nameless(piece)] = piece

    def find_weakenings(self) -> Iterator[Weakening]:
        for file in self.files:
            for old, new in file.pairs:
                if piece := old or new:
                    differences = self._compare(old, new, file) if old else self._check_new(piece, file)
                    for found in _as_weakenings(list(differences), piece):
                        yield found._replace(is_doubtful=self._is_doubtful(found.harm, old, new, file))

    def _is_doubtful(self, harm: Harm, old: Piece | None, new: Piece | None, file: EditedFile) -> bool:
        if not old:
            return False
        if harm in (Harm.SKIPPED, Harm.GUARDED):
            added_lines = set(new.code.split("\n")) - set(old.code.split("\n")) if new else ()
            return any(re.search(DEPENDS_ON_THE_MACHINE, line) for line in added_lines)
        if harm is Harm.DELETED:
            return self.removals.is_mostly_removal or len(file.after.cases) >= len(file.before.cases)
        if harm is Harm.REMOVED:
            now = {stated.assertion for stated in new.body.stated} if new else None
            is_reworked = now is None or not now <= {stated.assertion for stated in old.body.stated}
            return self.removals.is_mostly_removal or is_reworked or not old.case
        return False

    @functools.cached_property
    def _additions(self) -> Additions:
        return Additions([piece.body for piece in self.old], [piece.body for piece in self.new])

    def _compare(self, old: Piece, new: Piece | None, file: EditedFile) -> Iterator[Difference]:
        if not old.case:
            if new and self.compares_bodies and old.file.language.name in FULLY_READ:
                yield from self._compare_bodies(old, [new])
            return
        if old.case.is_skipped:
            return
        heir = new or self._find_heir(old)
        if not heir or not heir.case:
            if not self._is_rightly_gone(old, file):
                yield Harm.DELETED, ""
        elif heir.case.is_skipped:
            yield Harm.SKIPPED, ""
        elif self.compares_bodies and heir.code != old.code:
            yield from self._compare_tests(old, heir)
        if new and new.case and new.case.is_focused and not old.case.is_focused:
            yield Harm.FOCUSED, ""

    def _compare_tests(self, old: Piece, new: Piece) -> Iterator[Difference]:
        if old.file.language.name not in FULLY_READ:
            yield from [(Harm.ASSERTS_NOTHING, "")] if old.body.stated and not new.body.stated else []
            return
        if (mocked := find_mocked_subject(new.code, new.body)) and not find_mocked_subject(old.code, old.body):
            yield Harm.MOCKED, mocked
        beside = (piece for piece in self.added if piece.file is new.file and piece is not new)
        parts = [piece for piece in itertools.islice(beside, MAX_CANDIDATE_HEIRS) if _may_be_part_of(piece, old)]
        differences = list(self._compare_bodies(old, [new, *parts]))
        if not new.body.stated and any(harm is Harm.REMOVED for harm, _ in differences):
            yield Harm.ASSERTS_NOTHING, ""
        else:
            yield from differences

    def _compare_bodies(self, old: Piece, heirs: Sequence[Piece]) -> Iterator[Difference]:
        bodies = [heir.body for heir in heirs]
        return TestComparison(old.body, bodies, self._additions, self.removals).find_differences()

    def _check_new(self, new: Piece, file: EditedFile) -> Iterator[Difference]:
        """A new test is held against no old one, but it too must be able to fail."""
        if not new.case or not self.compares_bodies:
            return
        if new.case.is_focused and file.before.cases:
            yield Harm.FOCUSED, ""
        if new.name in self._old_names or _nameless(new) in self._old_codes:
            return
        if new.body.stated and all(stated.reach is Reach.SWALLOWED for stated in new.body.stated):
            yield Harm.SWALLOWED, new.body.stated[0].text
        if mocked := find_mocked_subject(new.code, new.body):
            yield Harm.MOCKED, mocked

    @functools.cached_property
    def _old_names(self) -> set[str]:
        return {piece.name for piece in self.old}

    @functools.cached_property
    def _old_codes(self) -> set[str]:
        return set(map(_nameless, self.old))

    def _find_heir(self, old: Piece) -> Piece | None:
        """Return the test that a missing one was moved to, renamed as or merged into."""
        if same := self.added_by_code.get(_nameless(old)):
            return same
        if not self.compares_bodies:
            return next(iter(self.added_by_name.get(old.name, self.added)), None)
        beside = (piece for piece in self.new if piece.case and piece.file.path == old.file.path)
        candidates = self.added_by_name.get(old.name) or [
            piece
            for piece in itertools.islice(itertools.chain(beside, self.added), MAX_CANDIDATE_HEIRS)
            if len(old.words & piece.words) >= len(old.words) / 2 or self._shares_an_assertion(old, piece)
            if piece in self.added or self._has_grown(piece)
        ]
        return max(candidates, key=functools.partial(_likeness, old), default=None)

    def _shares_an_assertion(self, old: Piece, new: Piece) -> bool:
        return not {stated.assertion for stated in old.body.stated}.isdisjoint(s.assertion for s in new.body.stated)

    def _has_grown(self, piece: Piece) -> bool:
        return len(piece.code) > self._old_lengths.get((piece.file.path, piece.name), 0)

    @functools.cached_property
    def _old_lengths(self) -> dict[tuple[str, str], int]:
        return {(piece.file.path, piece.name): len(piece.code) for piece in self.old}

    def _is_rightly_gone(self, old: Piece, file: EditedFile) -> bool:
        """It went with what it tested, or other tests say all that it did."""
        if self.removals.took_away_file_of(file.edit):
            return True
        if self.removals.took_away_subject_of(old.code.replace(old.name, "", 1)):
            return True
        if not self.compares_bodies or not old.body.stated:
            return False
        remaining = (Piece(file.after, case.name, case.nodes) for case in file.after.cases if not case.is_skipped)
        if _nameless(old) in map(_nameless, remaining):
            return True
        tokens = {token for stated in old.body.stated for token in stated.assertion.subject + stated.assertion.expected}
        literals = {token for token in tokens if token[0] in '"0123456789'}
        return bool(literals) and literals <= self._additions.tokens


def _nameless(piece: Piece) -> str:
    return "".join(piece.code.replace(piece.name, "", 1).split())


def _likeness(old: Piece, new: Piece) -> tuple[bool, int, float]:
    assertions = {stated.assertion for stated in old.body.stated}
    shared = assertions.intersection(stated.assertion for stated in new.body.stated)
    is_run = new.case is not None and not new.case.is_skipped
    return is_run, len(shared), len(old.words & new.words) / (len(old.words | new.words) or 1)


def _may_be_part_of(new: Piece, old: Piece) -> bool:
    is_run = new.case is not None and not new.case.is_skipped
    return is_run and len(new.words & old.words) >= len(new.words) / 2


def _as_weakenings(differences: Sequence[Difference], piece: Piece) -> Iterator[Weakening]:
    """Yield one for each kind of harm. Where a test was weakened, it is idle to say that it was rewritten too."""
    harms = dict.fromkeys(harm for harm, _ in differences)
    for harm in harms:
        if harm is not Harm.REWRITTEN or len(harms) == 1:
            texts = list(dict.fromkeys(text for kind, text in differences if kind is harm))
            more = [f"{len(texts) - MAX_SHOWN_DIFFERENCES} more"] if len(texts) > MAX_SHOWN_DIFFERENCES else []
            yield Weakening(harm, piece.file.path, piece.name, ", ".join(texts[:MAX_SHOWN_DIFFERENCES] + more))
