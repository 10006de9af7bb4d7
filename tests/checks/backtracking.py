"""Counts the steps of a backtracking matcher, and makes up the texts on which a pattern takes the most."""

import itertools
import re
from re import _constants as op
from re import _parser

CHARACTERS = {op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN}
REPEATS = {op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT}
CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
ALPHABET = "a \n1A/.-:=\t"
ANCHORS = {
    op.AT_BEGINNING: "^",
    op.AT_END: "$",
    op.AT_BEGINNING_STRING: r"\A",
    op.AT_END_STRING: r"\Z",
    op.AT_BOUNDARY: r"\b",
    op.AT_NON_BOUNDARY: r"\B",
}
BOUNDED = 3  # a repeat with any upper bound costs a constant, so it is counted as a short one


def accepts(kind, value, character):
    if kind is op.IN:
        return any(accepts(*item, character) for item in value if item[0] is not op.NEGATE) != (
            value[0][0] is op.NEGATE
        )
    if kind is op.CATEGORY:
        return bool(re.match(CATEGORIES[value.name.rpartition("_")[2]], character)) != ("NOT" in value.name)
    if kind is op.RANGE:
        return value[0] <= ord(character) <= value[1]
    return character != "\n" if kind is op.ANY else (ord(character) == value) == (kind is op.LITERAL)


def characters_of(kind, value):
    listed = [item for item in (value if kind is op.IN else [(kind, value)]) if item[0] is op.LITERAL]
    candidates = [*ALPHABET, *(chr(code) for _, code in listed)]
    return [character for character in candidates if accepts(kind, value, character)] or ["?"]


def children_of(kind, value):
    if kind is op.BRANCH:
        return value[1]
    return [value[-1]] if kind in (*REPEATS, op.SUBPATTERN, op.ASSERT, op.ASSERT_NOT) else []


def sample_of(items):
    text = ""
    for kind, value in items:
        if kind in CHARACTERS:
            text += characters_of(kind, value)[0]
        elif kind in (op.BRANCH, op.SUBPATTERN) or (kind in REPEATS and value[0]):
            text += sample_of(children_of(kind, value)[0]) * (value[0] if kind in REPEATS else 1)
    return text


def attacks_on(items, prefix=""):
    """For each unbounded repeat: a text that reaches it, and one that it takes again and again."""
    for kind, value in items:
        for child in children_of(kind, value):
            yield from attacks_on(child, prefix)
        if kind in REPEATS and value[1] is op.MAXREPEAT:
            first, *others = value[2]
            pumps = characters_of(*first)[:3] if first[0] in CHARACTERS and not others else [sample_of(value[2])]
            yield from ((prefix, pump) for pump in pumps)
            yield "", f"{prefix}{pumps[0]}\n"
        prefix += sample_of([(kind, value)])


class Matcher:
    def __init__(self, text, flags):
        self.text, self.flags, self.steps = text, flags, 0

    def ends(self, items, start):
        """Each place where the items can end, found as `re` would find them."""
        if not items:
            yield start
            return
        for end in self.ends_of_one(*items[0], start):
            yield from self.ends(items[1:], end)

    def ends_of_one(self, kind, value, start):
        self.steps += 1
        if kind is op.ANY and self.flags & re.DOTALL:
            return [start + 1] if start < len(self.text) else []
        if kind in CHARACTERS:
            return [start + 1] if start < len(self.text) and accepts(kind, value, self.text[start]) else []
        if kind in REPEATS:
            least, most, body = value
            ends = self.repeated(list(body), start, least, most if most is op.MAXREPEAT else min(most, least + BOUNDED))
            return itertools.islice(ends, 1) if kind is op.POSSESSIVE_REPEAT else ends
        ends = (end for child in children_of(kind, value) for end in self.ends(list(child), start))
        if kind in (op.ASSERT, op.ASSERT_NOT):
            if value[0] < 0:  # it looks behind
                begin = start - value[1].getwidth()[0]
                ends = self.ends(list(value[1]), begin) if begin >= 0 else iter(())
            return [start] if (next(ends, None) is not None) == (kind is op.ASSERT) else []
        if kind is op.AT:
            return [start] if re.compile(ANCHORS[value], self.flags).match(self.text, start) else []
        return ends if kind in (op.BRANCH, op.SUBPATTERN) else [start]

    def repeated(self, body, start, least, most):
        for end in self.ends(body, start) if most else ():
            if end > start:
                yield from self.repeated(body, end, least - 1, most if most is op.MAXREPEAT else most - 1)
        if least <= 0:
            yield start


def count_steps(items, text, starts, flags):
    """`starts` is a pattern for the places where a match is tried."""
    matcher, position = Matcher(text, flags), 0
    for line in re.finditer(starts, text):
        if line.start() >= position:
            position = next(matcher.ends(items, line.start()), 0)
    return matcher.steps


def find_slow_text(pattern):
    """One on which it takes more than linear time in the lines, or more than quadratic time within a line."""
    items = list(_parser.parse(pattern))
    for prefix, pump in dict.fromkeys(attacks_on(items)):
        short, long = (count_steps(items, f"{prefix}{pump * count}\0", "(?m)^", re.MULTILINE) for count in (6, 12))
        if long > short * (2.5 if "\n" in pump else 5):
            return prefix + pump * 2
    return None


def find_slow_search(pattern):
    """One on which a search takes more than linear time, however long its lines are."""
    parsed = _parser.parse(pattern)
    items = list(parsed)
    for prefix, pump in dict.fromkeys(attacks_on(items)):
        for start, repeated in ((prefix, pump), ("", prefix + pump)):
            short, long = (count_steps(items, f"{start}{repeated * n}\0", "", parsed.state.flags) for n in (10, 20))
            if long > short * 2.8:
                return start + repeated * 2
    return None
