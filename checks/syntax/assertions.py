"""What an assertion says, whichever language or library it is written in."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from checks.syntax.calls import CALLS, Call, read_chain
from checks.syntax.expressions import FALSE, NULL, TRUE, Tokens, contains, is_constant, literals_of, number_of
from checks.syntax.languages import JAVA
from checks.syntax.parsing import parts_of, text_of


class Relation(Enum):
    EQUAL = auto()
    OTHER = auto()  # a matcher that we do not know
    CLOSE = auto()
    PART = auto()  # it contains what is expected, or matches it
    LACKS = auto()
    ABOVE = auto()
    BELOW = auto()
    ONE_OF = auto()
    TRUTH = auto()
    VAGUE = auto()  # it is something, has some type, or differs from one value


class Assertion(NamedTuple):
    subject: Tokens
    relation: Relation
    expected: Tokens = ()
    tolerance: float = 0.0

    @property
    def strength(self) -> int:
        return _STRENGTHS.get(self.relation, 2)

    @property
    def tokens(self) -> Tokens:
        """Those that stand in the code. That something is true need not be spelled out."""
        return self.subject if self.relation is Relation.TRUTH else self.subject + self.expected

    @property
    def expected_literals(self) -> Tokens:
        return literals_of(self.tokens[len(self.subject) :])


RAISES = "raises"
LENGTH = (".", "len")
DEFAULT_TOLERANCE = 1e-6
_STRENGTHS = {Relation.EQUAL: 4, Relation.OTHER: 4, Relation.CLOSE: 3, Relation.VAGUE: 1}
# The first that is found in a matcher's name, in lower case and without underscores.
_MATCHERS = (
    (r"almost|close|approx|indelta|inepsilon|^of$", Relation.CLOSE),
    (
        r"(?<!same)instance|type(?:of)?$|^an?$|defined$|exists?$|called$|present$|^is(?:ok|err|some)$|^error$",
        Relation.VAGUE,
    ),
    (r"oneof$|isin$", Relation.ONE_OF),
    (r"containequal", Relation.PART),
    (r"greater|above|least$|^gte?$", Relation.ABOVE),
    (r"less|below|most$|^lte?$", Relation.BELOW),
    (
        r"exactly|elementsmatch|snapshot|(?:equals?|equalto|eql?|same(?:instance)?(?:as)?|tobe|^(?:error)?is|called\w*with)$",
        Relation.EQUAL,
    ),
    (r"contain|match|regex|^in$|include|startswith|endswith|prefix|suffix|subset|property|anycall", Relation.PART),
)
_IMPLIED_VALUES = (
    (r"(?:true|truthy|^ok|^that|^)$", TRUE),
    (r"(?:false|falsy|empty)$", FALSE),
    (r"(?:null|nil|none|undefined|^noerror)$", NULL),
)
_OPERATORS = {
    **dict.fromkeys(("==", "===", "is", "!=", "!==", "is not"), Relation.EQUAL),
    **dict.fromkeys(("in", "not in"), Relation.PART),
    **dict.fromkeys((">", ">="), Relation.ABOVE),
    **dict.fromkeys(("<", "<="), Relation.BELOW),
    "instanceof": Relation.VAGUE,
}
_OPPOSITES = {
    Relation.ABOVE: Relation.BELOW,
    Relation.BELOW: Relation.ABOVE,
    Relation.PART: Relation.LACKS,
    Relation.OTHER: Relation.OTHER,
}
_TAKES_THE_SUBJECT = r"(?:^|\.)(?:expect|Expect|assertThat|assert_that|then|expect\.soft)$"
_ONLY_LEADS_ON = r"That$|^(?:as|describedAs|withFailMessage|withMessage)$"
_NEGATED = r"(?:^|[._])not(?![a-z])|Not(?![a-z])|^not[A-Z]|_ne$"
_RAISING = r"(?i)raise|throw|reject|panics|warns"
_ANY_ERROR = frozenset({"Exception", "BaseException", "Error", "Throwable", "RuntimeException", "Warning", NULL})
_ANY_VALUE = frozenset({"ANY", "anything", "Anything"})
_EMPTY = (("[", "]"), ("{", "}"), ("(", ")"), ('""',), (FALSE,))
_LENGTH_ENDINGS = ((".", "length"), (".", "size"), (".", "size", "(", ")"), (".", "len", "(", ")"))


class AssertionReader(NamedTuple):
    language: str
    read: Callable[[Node], Tokens]

    def from_condition(self, node: Node, is_negated: bool = False) -> Iterator[Assertion]:
        """Yield what it says that a condition holds. One that always holds says nothing."""
        parts = parts_of(node)
        operator = " ".join(text_of(child) for child in node.children if not child.is_named)
        if node.type == "parenthesized_expression" and parts:
            yield from self.from_condition(parts[0], is_negated)
        elif operator in ("not", "!") and len(parts) == 1:
            yield from self.from_condition(parts[0], not is_negated)
        elif operator in (("or", "||") if is_negated else ("and", "&&")):
            for part in parts:
                yield from self.from_condition(part, is_negated)
        elif operator in ("or", "||", "and", "&&"):
            if all(list(self.from_condition(part, is_negated)) for part in parts):
                yield Assertion(self.read(node), Relation.ONE_OF)
        elif operator in _OPERATORS and len(parts) == 2:
            is_negative = operator in ("!=", "!==", "is not", "not in")
            yield from self._from_operands(_OPERATORS[operator], parts, is_negated != is_negative, operator)
        elif re.fullmatch("<=? <=?", operator) and not is_negated:
            yield from _state(self.read(parts[1]), Relation.ABOVE, self.read(parts[0]), False)
            yield from _state(self.read(parts[1]), Relation.BELOW, self.read(parts[2]), False)
        else:
            yield from self._from_value(node, is_negated)

    def _from_value(self, node: Node, is_negated: bool) -> Iterator[Assertion]:
        call = read_chain(node)[-1] if node.type in CALLS else None
        if call and re.fullmatch(_PREDICATES, _last_word(call.name)):
            yield from self._from_predicate(call, node, is_negated)
        elif node.type != "tuple" and not is_constant(_as_written(node)):
            subject = self.read(node)
            is_comparison = node.type == "comparison_operator" or "==" in subject
            relation = Relation.OTHER if is_comparison else Relation.TRUTH
            yield Assertion(subject, relation, (FALSE if is_negated else TRUE,))

    def from_call(self, node: Node, chain: Sequence[Call], block: Node | None = None) -> Iterator[Assertion]:
        """Yield what a call of an assertion says. `block` is the body of a `with` that it opens."""
        if chain[0].name.endswith("WithMessage") and len(chain) > 2:  # Truth's `assertWithMessage("a").that(b)`
            chain = [Call("assertThat", chain[1].arguments), *chain[2:]]
        first, *matchers = chain
        takes_the_subject = len(first.arguments) == 1 or matchers
        if takes_the_subject and first.arguments and re.search(_TAKES_THE_SUBJECT, first.name):
            for matcher in (matcher for matcher in matchers if not re.search(_ONLY_LEADS_ON, matcher.name)):
                yield from self._from_matcher(matcher.name, [first.arguments[0], *matcher.arguments], True)
        elif first.name.endswith("assertThat") and first.arguments[1:] and first.arguments[-1].type in CALLS:
            yield from self._from_hamcrest(*first.arguments[-2:])
        elif matchers or re.search(r"\.assert_\w*(?:call|await)|\.should\.", first.name):
            yield self._from_receiver(node, chain[-1])
        elif re.search(_RAISING, first.name):
            yield from self._from_raising(first.arguments, block)
        else:
            yield from self._from_matcher(first.name, self._without_context(first.arguments), False)

    def _from_hamcrest(self, subject: Node, matcher: Node) -> Iterator[Assertion]:
        call = read_chain(matcher)[-1]
        if call.name == "is" and call.arguments and re.match(r"equalTo|\w*[nN]ullValue", text_of(call.arguments[0])):
            return self._from_hamcrest(subject, call.arguments[0])
        return self._from_matcher(call.name.removesuffix("Value"), [subject, *call.arguments], True)

    def _without_context(self, arguments: list[Node]) -> list[Node]:
        """Go's libraries take the test first, and JUnit 4 a message."""
        if arguments and self.language == "go" and re.fullmatch(r"t|tb|b|\w+\.T\(\)", text_of(arguments[0])):
            return arguments[1:]
        is_text = [text_of(argument).startswith('"') for argument in arguments]
        has_message_first = self.language == JAVA.name and len(arguments) > 2 and is_text[0] and not is_text[-1]
        return arguments[1:] if has_message_first else arguments

    def _from_matcher(self, name: str, arguments: list[Node], has_subject_first: bool) -> Iterator[Assertion]:
        is_negated = bool(re.search(_NEGATED, name))
        word = re.sub(r"^(?:debug)?assert|^require|^(?:is)?not|not(?=[a-z])", "", _last_word(name))
        word = re.sub(r"^not", "", word) if word != "ne" else "eq"
        implied = next((value for pattern, value in _IMPLIED_VALUES if re.search(pattern, word)), None)
        if not arguments:
            yield Assertion((name,), Relation.OTHER)
        elif re.search(_RAISING, name) and not is_negated:
            yield from self._from_raising(arguments[1:], arguments[0])
        elif implied in (TRUE, FALSE) and not (word == "that" and len(arguments) > 1):
            is_message = len(arguments) > 1 and text_of(arguments[0]).startswith('"')
            yield from self.from_condition(arguments[is_message], is_negated != (implied == FALSE))
        elif implied == NULL:
            yield from _state(self.read(arguments[0]), Relation.EQUAL, (NULL,), is_negated)
        elif re.search(r"(?:length|lengthof|size|^len)$", word) and len(arguments) > 1:
            yield from _state((*self.read(arguments[0]), *LENGTH), Relation.EQUAL, self.read(arguments[1]), is_negated)
        elif (relation := _relation_of(word)) is Relation.OTHER or len(arguments) == 1:
            rest = tuple(token for argument in arguments[1:] for token in self.read(argument))
            yield Assertion(self.read(arguments[0]), relation, ("not",) * is_negated + (word, *rest))
        else:
            yield from self._from_operands(relation, arguments, is_negated, word, has_subject_first)

    def _from_operands(
        self, relation: Relation, operands: list[Node], is_negated: bool, word: str, has_subject_first: bool = False
    ) -> Iterator[Assertion]:
        subject, expected = operands[:2]
        if all(is_constant(_as_written(operand)) for operand in (subject, expected)):
            return
        if relation is Relation.EQUAL and subject.type in CALLS and _as_written(expected) in ((TRUE,), (FALSE,)):
            yield from self.from_condition(subject, is_negated != (_as_written(expected) == (FALSE,)))
            return
        if word in ("in", "not in"):
            if self._rank(expected) < self._rank(subject):
                relation = Relation.ONE_OF
            else:
                subject, expected = expected, subject
        elif relation is Relation.PART and has_subject_first and not self._rank(subject):
            relation = Relation.ONE_OF
            subject, expected = expected, subject
        elif not has_subject_first and relation is not Relation.PART and self._is_reversed(subject, expected, word):
            subject, expected = expected, subject
            relation = _OPPOSITES.get(relation, relation)
        if any(self.read(operand)[:1] == ("typeof",) for operand in (subject, expected)):
            relation = Relation.VAGUE
        tolerance = self._tolerance(operands[2:], word) if relation is Relation.CLOSE or word == "equals" else None
        if relation is Relation.CLOSE or (tolerance and self.language == JAVA.name):
            yield Assertion(self.read(subject), Relation.CLOSE, self.read(expected), tolerance or DEFAULT_TOLERANCE)
        elif expected.type in CALLS and (call := read_chain(expected)[-1]).name.endswith("approx") and call.arguments:
            tolerance = self._tolerance(call.arguments[1:], "") or DEFAULT_TOLERANCE
            yield Assertion(self.read(subject), Relation.CLOSE, self.read(call.arguments[0]), tolerance)
        else:
            rest = operands[2:] if word.endswith("with") else []
            values = tuple(token for operand in (expected, *rest) for token in self.read(operand))
            yield from _state(self.read(subject), relation, values, is_negated)

    def _is_reversed(self, first: Node, second: Node, word: str) -> bool:
        """JUnit and testify take what is expected first, but people often swap the two."""
        if self._rank(first) != self._rank(second):
            return self._rank(first) < self._rank(second)
        return self.language in (JAVA.name, "go") and word in ("equal", "equals", "same", "arrayequals")

    def _rank(self, operand: Node) -> int:
        """The higher it is, the likelier that the operand is what is being tested."""
        if is_constant(_as_written(operand)):
            return 0
        is_named_so = re.search(r"(?i)\b(?:want|expect|exp\b)\w*$|approx\(", text_of(operand))
        return 1 if is_named_so or is_constant(self.read(operand)) else 2

    def _tolerance(self, arguments: Sequence[Node], word: str) -> float | None:
        tolerances = []
        for argument in arguments:
            tokens = self.read(argument)
            number = next((number for token in tokens if (number := number_of((token,))) is not None), None)
            is_digits = word in ("almostequal", "tobecloseto") and "delta" not in tokens
            if number is not None and not text_of(argument).startswith(('"', "'")):
                tolerances.append(10 ** -min(number, 99) if is_digits else number)
        return max(tolerances, default=None)

    def _from_predicate(self, last: Call, node: Node, is_negated: bool) -> list[Assertion]:
        """Read a call such as `name.startswith("a")` or `reflect.DeepEqual(got, want)`."""
        word = _last_word(last.name)
        relation = _relation_of(word)
        if len(last.arguments) > 1:
            operands = last.arguments[1::-1] if last.name.startswith("re.") else last.arguments
            return list(self._from_operands(relation, operands, is_negated, word))
        subject = self._receiver(node, last)
        if word == "isempty":
            return [Assertion(subject, Relation.TRUTH, (TRUE if is_negated else FALSE,))]
        expected = self.read(last.arguments[0]) if last.arguments else (word,)
        return list(_state(subject, relation, expected, is_negated))

    def _from_receiver(self, node: Node, last: Call) -> Assertion:
        """Read a call such as `send.assert_called_with(1)` or `get("/").expect(200)`."""
        word = _last_word(last.name)
        expected = tuple(token for argument in last.arguments for token in self.read(argument))
        relation = Relation.OTHER if re.search(_NEGATED, last.name) else _relation_of(word)
        if word.endswith("calledonce"):
            relation = Relation.TRUTH
        return Assertion(self._receiver(node, last), relation, expected or (word,))

    def _receiver(self, node: Node, last: Call) -> Tokens:
        tokens = self.read(node)
        name = last.name.rpartition(".")[2]
        ends = (at for at in reversed(range(len(tokens))) if tokens[at : at + 2] == (".", name))
        return tokens[: next(ends, len(tokens))]

    def _from_raising(self, arguments: Sequence[Node], block: Node | None) -> Iterator[Assertion]:
        """The error's type and its message are an assertion each."""
        values = [self.read(argument) for argument in arguments]
        if block is None and values:  # it is the longest argument
            code = max(values, key=len)
            values.remove(code)
        else:
            code = self.read(block) if block else ()
        types = [value for value in values if not any(token.startswith('"') for token in value)]
        is_any = not values or any(_ANY_ERROR.intersection(value) for value in types)
        expected = tuple(token for value in types for token in value if token not in (".", "class"))
        relation = Relation.VAGUE if is_any else Relation.ONE_OF if "," in expected else Relation.EQUAL
        yield Assertion((RAISES, *code), relation, expected)
        for value in values:
            if value not in types:
                message = tuple(token for token in value if token.startswith('"'))
                yield Assertion((RAISES, "message", *code), Relation.PART, message)


_PREDICATES = (
    r"is|isinstance|isclose|allclose|(?:deep)?equals?|contains|includes|startswith|endswith|hasprefix|hassuffix"
    r"|issubset|search|match(?:es|string)?|fullmatch|isempty|isok|iserr|issome"
)


def _state(subject: Tokens, relation: Relation, expected: Tokens, is_negated: bool) -> Iterator[Assertion]:
    """Yield the assertion in one form of those that say the same."""
    if subject == expected and not is_negated:
        return
    subject = _with_plain_length(subject)
    is_length = subject[-2:] == LENGTH
    if relation is Relation.EQUAL and expected == (TRUE,):
        yield Assertion(subject, Relation.TRUTH, (FALSE if is_negated else TRUE,))
    elif relation is Relation.EQUAL and (expected in _EMPTY or (is_length and expected == ("0",))):
        yield Assertion(subject[:-2] if is_length else subject, Relation.TRUTH, (TRUE if is_negated else FALSE,))
    elif relation is Relation.ABOVE and is_length and expected == ("0",) and not is_negated:
        yield Assertion(subject[:-2], Relation.TRUTH, (TRUE,))
    elif is_negated:
        yield Assertion(subject, _OPPOSITES.get(relation, Relation.VAGUE), expected)
    elif relation is Relation.BELOW and "abs" in map(str.lower, subject) and (tolerance := number_of(expected)):
        yield Assertion(subject, Relation.CLOSE, (), tolerance)
    elif relation is Relation.EQUAL and (expected[-1:] == ("ANY",) or contains(expected[:3], ("expect", "."))):
        is_any = bool(_ANY_VALUE.intersection(expected[:3])) or expected[2:3] == ("any",)
        yield Assertion(subject, Relation.VAGUE if is_any else Relation.PART, expected)
    else:
        yield Assertion(subject, relation, expected)


def _with_plain_length(subject: Tokens) -> Tokens:
    if subject[:2] == ("len", "(") and subject[-1] == ")":
        return (*subject[2:-1], *LENGTH)
    for ending in _LENGTH_ENDINGS:
        if subject[-len(ending) :] == ending:
            return (*subject[: -len(ending)], *LENGTH)
    return subject


def _relation_of(word: str) -> Relation:
    return next((relation for pattern, relation in _MATCHERS if re.search(pattern, word)), Relation.OTHER)


def _last_word(name: str) -> str:
    return re.split(r"\.|::", name)[-1].replace("_", "").lower()


def _as_written(node: Node) -> Tokens:
    """Return the words and strings of a node, with no variable replaced."""
    words = re.findall(r"""(?s)\w*"(?:\\.|[^"\\])*+"|\w*'(?:\\.|[^'\\])*+'|`[^`]*+`|\w+|:""", text_of(node))
    return tuple('"' if word[-1] in "\"'`" else word.lower().replace("none", NULL) for word in words)
