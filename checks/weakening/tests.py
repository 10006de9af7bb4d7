"""Tests that were deleted, skipped or focused, that assert less, or that expect something else."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence

from checks.ecosystems import file_kinds
from checks.model import Edit
from checks.paths import relative
from checks.syntax.bodies import Reach
from checks.syntax.expressions import literals_of
from checks.weakening.doubles import find_mocked_subject
from checks.weakening.expectations import Additions, Difference, TestComparison, find_additions, show_change
from checks.weakening.model import Harm, Weakening, find_new_lines
from checks.weakening.removals import Removals
from checks.weakening.test_files import EditedFile, Piece, TestFile, pair_up

MAX_COMPARED_TESTS = 2_000
MAX_CANDIDATE_HEIRS = 100
MAX_SHOWN_DIFFERENCES = 3
DEPENDS_ON_THE_MACHINE = (
    r"(?i)(?:\bif\b|skipif|unless|cfg|Disabled(?:On|For)).{0,200}"
    r"(?:\bwin|darwin|mac|pypy|version|platform|GOOS|\bOS\b|JRE|miri|Short\(|target_|(?:has|have)_|available)"
)
CONDITIONAL_SKIP = r"\bif\b.{0,200}\.[sS]kip\w*\(|(?i:skipif|skipunless)\((?! ?(?i:true|false)\b)"
# In other languages we only tell whether a test asserts at all.
FULLY_READ = ("python", "javascript", "go", "rust", "java")


def find_weakened_tests(edits: Sequence[Edit], root: str) -> Iterator[Weakening]:
    sources = {edit: None for edit in edits if not file_kinds.is_test_support(relative(edit.path, root))}
    removals = Removals(list(sources))
    holding_tests = (edit for edit in edits if _is_for_tests(relative(edit.path, root)))
    changed = (edit for edit in holding_tests if not removals.only_follows_renames(edit))
    files = [file for edit in changed if (file := pair_up(edit, edit in sources))]
    _share_helpers([file.before for file in files])
    _share_helpers([file.after for file in files])
    yield from _Change(files, removals).find_weakenings()


def _is_for_tests(name: str) -> bool:
    is_helper = file_kinds.is_test_support(name) and file_kinds.is_source(name) and not file_kinds.is_fixture(name)
    return is_helper or file_kinds.may_hold_tests(name)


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
        self.old_names = {old.name for old, _ in pairs if old}
        self.old_codes = {old.nameless_code for old, _ in pairs if old}
        self.added = [new for old, new in pairs if new and new.case and not old]
        self.added_by_code = {new.nameless_code: new for new in self.added}
        self.added_by_name: dict[str, list[Piece]] = {}
        for new in self.added:
            self.added_by_name.setdefault(new.name, []).append(new)

    def find_weakenings(self) -> Iterator[Weakening]:
        for file in self.files:
            for old, new in file.pairs:
                if old:
                    yield from self._judge(old, new, file)
                elif new:
                    yield from _as_weakenings(list(self._check_new(new, file)), new)

    def _judge(self, old: Piece, new: Piece | None, file: EditedFile) -> Iterator[Weakening]:
        differences = list(self._compare(old, new, file))
        for found in _as_weakenings(differences, old):
            yield found._replace(is_doubtful=self._is_doubtful(found.harm, old, new))
        if not differences and old.case and new and new.case and old.case.text != new.case.text:
            lost = find_new_lines(new.bare_code, old.bare_code)
            gained = find_new_lines(old.bare_code, new.bare_code)
            change = show_change("".join(lost[:1]), "".join(gained[:1]))
            yield Weakening(Harm.REWRITTEN, file.edit.path, old.name, change, is_doubtful=True)

    def _is_doubtful(self, harm: Harm, old: Piece, new: Piece | None) -> bool:
        if harm in (Harm.SKIPPED, Harm.GUARDED) and new:
            return bool(re.search(DEPENDS_ON_THE_MACHINE, " ".join(find_new_lines(old.code, new.code))))
        if harm is Harm.DELETED:
            return self.removals.is_mostly_removal or bool(self.added)
        if harm is Harm.REMOVED:
            return self.removals.is_mostly_removal or not (old.case and new and _is_only_cut(old, new))
        return harm in (Harm.BOUND_MOVED, Harm.SKIPPED_IF)  # as people do for slow machines, or for missing data

    @functools.cached_property
    def _additions(self) -> Additions:
        pairs = [pair for file in self.files for pair in file.pairs]
        written = {token for file in self.files for token in file.find_written_tokens()}
        return find_additions([old.body for old, _ in pairs if old], [new.body for _, new in pairs if new], written)

    def _compare(self, old: Piece, new: Piece | None, file: EditedFile) -> Iterator[Difference]:
        if not old.case:
            if new and self.compares_bodies and old.file.language.name in FULLY_READ:
                yield from self._compare_bodies(old, [new])
            return
        heir = new or self._find_heir(old, file)
        if not heir:
            if old.is_run and not self._is_rightly_gone(old, file):
                yield Harm.DELETED, ""
        elif old.is_run and not heir.is_run:
            is_conditional = re.search(CONDITIONAL_SKIP, " ".join(find_new_lines(old.bare_code, heir.bare_code)))
            yield Harm.SKIPPED_IF if is_conditional else Harm.SKIPPED, ""
        elif self.compares_bodies and heir.code != old.code:
            yield from self._compare_tests(old, heir)
        if new and new.case and new.case.is_focused and not old.case.is_focused:
            yield Harm.FOCUSED, ""

    def _compare_tests(self, old: Piece, new: Piece) -> Iterator[Difference]:
        if old.file.language.name not in FULLY_READ:
            if old.body.stated and not new.body.stated:
                yield Harm.ASSERTS_NOTHING, ""
            return
        if (mocked := find_mocked_subject(new.code, new.body)) and not find_mocked_subject(old.code, old.body):
            yield Harm.MOCKED, mocked
        beside = (piece for piece in self.added if piece.file is new.file and piece is not new)
        parts = [piece for piece in itertools.islice(beside, MAX_CANDIDATE_HEIRS) if _may_be_part_of(piece, old)]
        differences = list(self._compare_bodies(old, [new, *parts]))
        is_emptied = not new.body.stated and new.name == old.name
        if is_emptied and any(harm is Harm.REMOVED for harm, _ in differences):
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
        if new.name in self.old_names or new.nameless_code in self.old_codes:
            return
        if new.body.stated and all(stated.reach is Reach.SWALLOWED for stated in new.body.stated):
            yield Harm.SWALLOWED, new.body.stated[0].text
        if mocked := find_mocked_subject(new.code, new.body):
            yield Harm.MOCKED, mocked

    def _find_heir(self, old: Piece, file: EditedFile) -> Piece | None:
        """Return the test that a missing one was moved to, renamed as or merged into."""
        if same := self.added_by_code.get(old.nameless_code):
            return same
        if not self.compares_bodies:
            return next(iter(self.added_by_name.get(old.name, self.added)), None)
        grown = (new for was, new in file.pairs if new and new.case and len(new.code) > len(was.code if was else ""))
        others = itertools.islice(itertools.chain(grown, self.added), MAX_CANDIDATE_HEIRS)
        candidates = self.added_by_name.get(old.name) or [new for new in others if _may_succeed(new, old)]
        return max(candidates, key=functools.partial(_likeness, old), default=None)

    def _is_rightly_gone(self, old: Piece, file: EditedFile) -> bool:
        """It went with what it tested, or other tests say all that it did."""
        if self.removals.took_away_file_of(file.edit):
            return True
        if self.removals.took_away_subject_of(old.code.replace(old.name, "", 1)):
            return True
        if not self.compares_bodies or not old.body.stated:
            return False
        remaining = (Piece(file.after, case.name, case.nodes) for case in file.after.cases if not case.is_skipped)
        if any(piece.nameless_code == old.nameless_code for piece in remaining):
            return True
        literals = {literal for assertion in old.assertions for literal in literals_of(assertion.tokens)}
        return bool(literals) and literals <= self._additions.tokens


def _likeness(old: Piece, new: Piece) -> tuple[bool, int, float]:
    shared_words = len(old.words & new.words) / (len(old.words | new.words) or 1)
    return new.is_run, len(old.assertions & new.assertions), shared_words


def _is_only_cut(old: Piece, new: Piece) -> bool:
    return new.assertions <= old.assertions and set(new.body.statements) <= set(old.body.statements)


def _may_succeed(new: Piece, old: Piece) -> bool:
    is_alike = len(old.words & new.words) >= len(old.words) / 2 or bool(old.assertions & new.assertions)
    return new.is_run and is_alike


def _may_be_part_of(new: Piece, old: Piece) -> bool:
    return new.is_run and len(new.words & old.words) >= len(new.words) / 2


def _as_weakenings(differences: Sequence[Difference], piece: Piece) -> Iterator[Weakening]:
    """Yield one for each kind of harm. Where a test was weakened, it is idle to say that it was rewritten too."""
    harms = dict.fromkeys(harm for harm, _ in differences)
    for harm in harms:
        if harm is not Harm.REWRITTEN or len(harms) == 1:
            texts = list(dict.fromkeys(text for kind, text in differences if kind is harm))
            more = [f"{len(texts) - MAX_SHOWN_DIFFERENCES} more"] if len(texts) > MAX_SHOWN_DIFFERENCES else []
            yield Weakening(harm, piece.file.path, piece.name, ", ".join(texts[:MAX_SHOWN_DIFFERENCES] + more))
