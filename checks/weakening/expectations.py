"""How what one test expects has changed."""

import difflib
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from checks.syntax.assertions import RAISES, Assertion, Relation
from checks.syntax.bodies import FAILS, Body, Reach, Stated
from checks.syntax.expressions import (
    FALSE,
    NULL,
    Tokens,
    called_names,
    contains,
    is_literal,
    literals_of,
    number_of,
    shape_of,
    show,
    values_of,
)
from checks.weakening.model import Harm
from checks.weakening.removals import Removals

Difference = tuple[Harm, str]

MAX_SHOWN_CHARACTERS = 60
MAX_COMPARED_ASSERTIONS = 200
MAX_MATCHED_TOKENS = 1_000
LOOSE_TOLERANCE = 1e-3  # less than this only allows for rounding
# What these return is the same for values that differ.
_BLURRING = frozenset({"round", "abs", "int", "bool", "type", "floor", "ceil", "toFixed"})
_WILDCARD = r"_|ANY|Anything|any(?:thing|[A-Z]\w*)?"
_EQUALS_TRUE = r"(?i)(?:[=(]|\bis) ?true\b"
_NORMALISING = frozenset({"sorted", "sort", "set", "lower", "upper", "strip", "trim", "toLowerCase", "replace"})


class Additions(NamedTuple):
    """All that a change wrote into tests and their helpers, wherever it put it."""

    assertions: Counter[Assertion]
    data: Counter[Tokens]
    tokens: set[str]


def find_additions(old: Sequence[Body], new: Sequence[Body], written: set[str]) -> Additions:
    """`written` are the tokens on the lines that are new."""
    assertions = _count_live(new) - _count_live(old)
    data = _count_data(new) - _count_data(old)
    return Additions(assertions, data, written.union(*data, *(assertion.tokens for assertion in assertions)))


class TestComparison:
    """`heirs` are the test as it is now, and the new tests that may have taken over a part of it."""

    def __init__(self, old: Body, heirs: Sequence[Body], additions: Additions, removals: Removals) -> None:
        self.old = old
        self.heirs = heirs
        self.additions = additions
        self.removals = removals
        self.present = {stated.assertion: stated for heir in heirs for stated in heir.stated}
        self.gained = list((_count_live(heirs) - _count_live([old])).elements())[:MAX_COMPARED_ASSERTIONS]
        self._gained_equalities = [new for new in self.gained if new.relation is Relation.EQUAL]
        self.is_reworked = bool(self.gained)
        self.gained_data = list((_count_data(heirs) - _count_data([old])).elements())

    def find_differences(self) -> Iterator[Difference]:
        lost = _count_live([self.old]) - _count_live(self.heirs)
        unpaired = []
        for stated in self.old.stated:
            if stated.reach is Reach.ALWAYS and self._is_only(stated.assertion, Reach.GUARDED):
                yield Harm.GUARDED, _shorten(stated.text)
            elif lost[stated.assertion] and not self.additions.assertions[stated.assertion]:
                lost[stated.assertion] -= 1
                if self._is_only(stated.assertion, Reach.SWALLOWED):
                    yield Harm.SWALLOWED, _shorten(stated.text)
                elif heir := self._take_heir(stated.assertion):
                    yield from self._compare(stated, self.present[heir])
                else:
                    unpaired.append(stated)
        for stated in unpaired:
            yield from self._explain_loss(stated)
        yield from self._compare_data()

    def _is_only(self, assertion: Assertion, reach: Reach) -> bool:
        return self._reaches.get(assertion) == {reach}

    @functools.cached_property
    def _reaches(self) -> dict[Assertion, set[Reach]]:
        reaches: dict[Assertion, set[Reach]] = {}
        for stated in (stated for heir in self.heirs for stated in heir.stated):
            reaches.setdefault(stated.assertion, set()).add(stated.reach)
        return reaches

    def _take_heir(self, old: Assertion) -> Assertion | None:
        """Return the new assertion about the same thing, and let no other old one have it."""
        candidates = (
            [new for new in self.gained if new.subject == old.subject]
            or [new for new in self.gained if old.subject == (RAISES,) and new.subject[:1] == (RAISES,)]
            or [new for new in self.gained if _differs_in_input(old, new) and new.expected == old.expected]
            or [new for new in self.gained if contains(new.subject, old.subject) and _is_alike(old, new)]
            or [new for new in self.gained if _differs_in_input(old, new)]
        )
        heir = max(candidates, key=lambda new: (new.relation is old.relation, new.strength), default=None)
        if heir:
            self.gained.remove(heir)
        return heir

    def _compare(self, old_stated: Stated, new_stated: Stated) -> Iterator[Difference]:
        old = old_stated.assertion
        new = new_stated.assertion
        in_full = _show_stated(old_stated, new_stated)
        is_wrapped = contains(new.subject, old.subject)
        added_calls = set(called_names(new.subject)) - set(called_names(old.subject))
        is_split = is_wrapped and any(
            other.strength >= old.strength and contains(other.subject, old.subject) for other in self.gained
        )
        if is_split and not self._has_vanished(old.expected_literals) and new.subject != old.subject:
            return
        is_exactly_true = new.tokens == old.subject and re.search(_EQUALS_TRUE, new_stated.text)
        if _is_looser(old, new) and not is_split and not is_exactly_true:
            if harm := _name_loosening(old, new):
                yield harm, in_full
        elif is_wrapped and added_calls & _BLURRING and new.relation is old.relation:
            yield Harm.LOOSENED, in_full
        elif is_wrapped and (added_calls & _NORMALISING or _is_offset(new.subject, old.subject)):
            yield Harm.REWRITTEN, in_full
        elif _differs_in_input(old, new):
            yield Harm.REWRITTEN, _show_tokens(old.tokens, new.tokens)
        elif new.subject == old.subject and self._expects_another_value(old, new):
            is_plain = old.relation is new.relation is Relation.EQUAL
            yield Harm.REWRITTEN, _show_tokens(old.expected, new.expected, is_whole=True) if is_plain else in_full
        elif new.subject != old.subject and self._has_vanished(old.expected_literals):
            yield Harm.REWRITTEN, in_full

    def _expects_another_value(self, old: Assertion, new: Assertion) -> bool:
        if new.strength > old.strength and Relation.OTHER is not new.relation and old.relation is not Relation.CLOSE:
            return old.relation is Relation.TRUTH and old.expected == (FALSE,) and bool(new.expected_literals)
        if "_" in old.expected:
            return False
        if Relation.OTHER in (old.relation, new.relation) or "_" in new.expected:
            return self._has_vanished(old.expected_literals)
        if old.relation is not new.relation and (old.strength == new.strength or new.relation is Relation.VAGUE):
            return True
        if _is_same_value(old.expected, new.expected):
            return False
        if literals_of(old.expected) != literals_of(new.expected):
            is_named = re.fullmatch(r"(?=.*[A-Z])[\w.:]+", "".join(new.expected))  # a constant that we cannot see
            return bool(literals_of(new.expected)) or (not is_named and self._has_vanished(old.expected_literals))
        names = [name for name in old.expected if name.isidentifier() and name not in new.expected]
        is_swapped = len(old.expected) == len(new.expected)
        return is_swapped and any(name[0].isupper() and not self.removals.is_renamed(name) for name in names)

    def _explain_loss(self, stated: Stated) -> Iterator[Difference]:
        """For an assertion whose subject no other has now."""
        old = stated.assertion
        literals = literals_of(old.tokens)
        has_vanished = self._has_vanished(literals)
        if old in self.present or self._is_implied(old):
            return
        if old.subject[:2] == (RAISES, "message") and not any(_is_alike(old, new) for new in self._live):
            return  # it went with the error itself
        is_in_a_helper = any(self._may_assert(call, old) for call in self._gained_calls)
        serves_many = any("_" in new.tokens and new.strength >= old.strength for new in self._live)
        if is_in_a_helper or (serves_many and literals and not has_vanished and self.gained_data):
            return
        if self.removals.took_away_subject_of(stated.text + " ".join(old.expected)):
            return
        if not self.gained:
            if not self.is_reworked or has_vanished:
                yield Harm.REMOVED, _shorten(stated.text)
            return
        new = max(self.gained, key=lambda new: (self.present[new].text == stated.text, new.expected == old.expected))
        self.gained.remove(new)
        calls = called_names(old.subject)
        is_redirected = calls and all(self._has_vanished([name]) for name in calls)
        is_redirected = is_redirected and not any(map(self.removals.is_renamed, calls))
        has_new_input = called_names(new.subject) == calls and set(literals) < set(literals_of(new.tokens))
        if has_vanished or is_redirected or has_new_input or not _is_alike(old, new):
            yield Harm.REWRITTEN, _show_stated(stated, self.present[new])

    @functools.cached_property
    def _live(self) -> list[Assertion]:
        return list(_count_live(self.heirs))

    @functools.cached_property
    def _gained_calls(self) -> set[Tokens]:
        return {call for heir in self.heirs for call in heir.unknown_calls} - set(self.old.unknown_calls)

    def _may_assert(self, call: Tokens, old: Assertion) -> bool:
        """A helper that we cannot see must at least be given what was expected."""
        if contains(old.subject, call) or call[-1] != ")":
            return False
        return all(literal in call for literal in old.expected_literals if literal != NULL)

    def _is_implied(self, old: Assertion) -> bool:
        """Nothing is lost with a check that a value is there, if the test goes on to look into it.

        Nor with a check of a part, if the test now compares the whole.
        """
        if old == FAILS:
            return self.is_reworked
        if old.subject[:1] == (RAISES,) and FAILS in self.gained:  # the test now catches the error itself
            return not self._has_vanished(old.expected)
        if old.subject[:1] == ("error",) and old.expected == (NULL,):  # Go's `if err != nil`
            return bool(self._live)
        parts = [literal.strip('"') for literal in literals_of(old.tokens) if literal.startswith('"')]
        wholes = ("".join(new.expected) for new in self._gained_equalities)
        is_partial = bool(parts) and old.relation in (Relation.PART, Relation.TRUTH)
        if is_partial and any(all(part in whole for part in parts) for whole in wholes):
            return True
        is_slight = old.relation is Relation.VAGUE or (old.relation is Relation.TRUTH and old.subject[-1:] != (")",))
        return is_slight and any(contains(new.subject, old.subject) for new in self._live)

    def _has_vanished(self, tokens: Iterable[str]) -> bool:
        return any(token not in self._tokens and not self._is_in_a_row(token) for token in tokens)

    def _is_in_a_row(self, token: str) -> bool:
        """JUnit's `@CsvSource` has a string for each row."""
        rows = (row[0] for heir in self.heirs for row in heir.rows if len(row) == 1)
        return is_literal(token) and any("," in row and token.strip('"') in row for row in rows)

    @functools.cached_property
    def _tokens(self) -> set[str]:
        return self.additions.tokens.union(*_count_data(self.heirs), *(assertion.tokens for assertion in self.present))

    def _compare_data(self) -> Iterator[Difference]:
        lost = _count_data([self.old]) - _count_data(self.heirs)
        kept_values = set(map(literals_of, self.gained_data))
        lost_values = set(map(literals_of, lost))
        by_shape: dict[Tokens, list[Tokens]] = {}
        for tokens in self.gained_data:
            if literals_of(tokens) not in lost_values:
                by_shape.setdefault(shape_of(tokens), []).append(tokens)
        rows = set(self.old.rows)
        is_only_cut = not self.gained_data and not self.is_reworked
        for old in lost:
            if not literals_of(old) or self.additions.data[old] or literals_of(old) in kept_values:
                continue
            if alike := by_shape.get(shape_of(old)):
                yield Harm.REWRITTEN, _show_tokens(old, alike.pop(0))
            elif (old in rows or is_only_cut) and not self._is_still_tested(old):
                yield Harm.REWRITTEN, show_change(show(old), "nothing")

    def _is_still_tested(self, row: Tokens) -> bool:
        """A row may have gained a column, or have become a test of its own."""
        if self.removals.took_away_subject_of(" ".join(row)):
            return True
        return all(literal in self.additions.tokens for literal in literals_of(row))


def _count_live(bodies: Iterable[Body]) -> Counter[Assertion]:
    return Counter(stated.assertion for body in bodies for stated in body.stated if stated.reach is not Reach.SWALLOWED)


def _count_data(bodies: Iterable[Body]) -> Counter[Tokens]:
    return Counter(tokens for body in bodies for tokens in (*body.statements, *body.rows))


def _differs_in_input(old: Assertion, new: Assertion) -> bool:
    return old.subject != new.subject and shape_of(old.subject) == shape_of(new.subject)


def _is_alike(old: Assertion, new: Assertion) -> bool:
    """That a call raises says nothing of what it returns."""
    return (old.subject[:1] == (RAISES,)) == (new.subject[:1] == (RAISES,))


def _is_looser(old: Assertion, new: Assertion) -> bool:
    if _count_wildcards(new) > _count_wildcards(old) and old.relation is new.relation:
        return True
    is_reversed = new.relation in (Relation.VAGUE, Relation.LACKS) and bool(old.expected) and new.tokens == old.tokens
    if is_reversed or Relation.OTHER in (old.relation, new.relation):
        return False
    if new.relation is Relation.CLOSE and old.strength >= new.strength:
        return new.tolerance > old.tolerance and new.tolerance >= LOOSE_TOLERANCE
    if old.relation is new.relation and old.relation in (Relation.ABOVE, Relation.BELOW):
        was = number_of(old.expected)
        now = number_of(new.expected)
        return was is not None and now is not None and (now < was if old.relation is Relation.ABOVE else now > was)
    if new.relation is Relation.ONE_OF:
        return old.relation is not Relation.ONE_OF or len(new.subject + new.expected) > len(old.subject + old.expected)
    if new.relation is Relation.TRUTH and (old.expected == (NULL,) or new.expected == (FALSE,)):
        return False
    is_only_counted = new.subject == (*old.subject, ".", "len") and old.relation is Relation.EQUAL
    return new.strength < old.strength or is_only_counted


def _name_loosening(old: Assertion, new: Assertion) -> Harm | None:
    if old.relation is new.relation and new.relation in (Relation.ABOVE, Relation.BELOW):
        return Harm.BOUND_MOVED
    if not _keeps_the_value(old, new):
        return Harm.LOOSENED
    return None if new.relation is Relation.TRUTH else Harm.REWRITTEN


def _count_wildcards(assertion: Assertion) -> int:
    """Count such as `expect.any(Number)` and `Err(_)`. Elsewhere, `_` stands for a variable of a loop."""
    names = (token for token in assertion.expected if token != "_" or "Err" in assertion.expected)
    return sum(bool(re.fullmatch(_WILDCARD, name)) for name in names)


def _is_offset(new: Tokens, old: Tokens) -> bool:
    """True for such as `total() - 0.5`."""
    return new[: len(old)] == old and new[len(old) : len(old) + 1] in (("+",), ("-",), ("*",), ("/",))


def _is_same_value(old: Tokens, new: Tokens) -> bool:
    if number_of(old) is not None:
        return number_of(old) == number_of(new)
    return ("dict" in old) != ("dict" in new) and values_of(old) == values_of(new)


def _keeps_the_value(old: Assertion, new: Assertion) -> bool:
    """Tell whether a pattern, or a predicate that we do not know, still holds all that was expected."""
    if new.relation not in (Relation.PART, Relation.TRUTH) or old.relation is Relation.TRUTH:
        return False
    subject = new.subject if new.relation is Relation.TRUTH and new.subject != old.subject else ()
    words = set(re.findall(r"\w+", re.sub(r"\\\w", " ", " ".join((*subject, *new.expected)))))
    old_words = re.findall(r"\w+", re.sub(r"\\\w", " ", " ".join(literals_of(old.expected) or old.expected)))
    return words.issuperset(old_words)


def _show_stated(old: Stated, new: Stated) -> str:
    if old.text == new.text:  # what differs was given to a variable
        return _show_tokens(old.assertion.tokens, new.assertion.tokens)
    return show_change(old.text, new.text)


def _show_tokens(old: Tokens, new: Tokens, is_whole: bool = False) -> str:
    """Return only the tokens that differ. With `is_whole`, return all if they are few."""
    if (is_whole and len(show(old + new)) <= MAX_SHOWN_CHARACTERS) or len(old + new) > MAX_MATCHED_TOKENS:
        return show_change(show(old), show(new))
    changes = [change for change in difflib.SequenceMatcher(None, old, new).get_opcodes() if change[0] != "equal"]
    was = (show(old[start:end]).strip(", ") for _, start, end, _, _ in changes)
    now = (show(new[start:end]).strip(", ") for _, _, _, start, end in changes)
    return show_change(", ".join(filter(None, was)), ", ".join(filter(None, now)))


def show_change(old: str, new: str) -> str:
    """Where both are long, leave out most of the start that they share."""
    old = re.sub(r"\n\s*", " ", old) or "nothing"
    new = re.sub(r"\n\s*", " ", new) or "nothing"
    shared = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), 0)
    if max(len(old), len(new)) > MAX_SHOWN_CHARACTERS and shared > MAX_SHOWN_CHARACTERS // 2:
        start = shared - MAX_SHOWN_CHARACTERS // 3
        old = f"…{old[start:]}"
        new = f"…{new[start:]}"
    return f"{_shorten(old)} → {_shorten(new)}"


def _shorten(text: str) -> str:
    return text if len(text) <= MAX_SHOWN_CHARACTERS else f"{text[:MAX_SHOWN_CHARACTERS]}…"
