"""Which changed lines and functions were executed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from checks.model import Edit
from checks.proof.model import FileProof, Function, LineCoverage, Obstacle, Unmeasured
from checks.proof.outline import stood_before

Measurement = LineCoverage | Unmeasured


class ChangedLines(NamedTuple):
    written: frozenset[int]
    cut_after: frozenset[int]  # lines beneath which others were only deleted


def merged(one: Measurement, other: Measurement) -> Measurement:
    """A run that loaded the file says more than an obstacle, and an obstacle more than a run that did not."""
    if isinstance(one, Unmeasured):
        return other if isinstance(other, LineCoverage) and other.is_loaded else one
    if isinstance(other, Unmeasured) or not other.is_loaded:
        return one if one.is_loaded else other
    if not one.is_loaded:
        return other
    executed = one.executed | other.executed
    entered_last = sorted((*one.functions, *other.functions), key=lambda function: function.is_entered)
    functions = {(function.first, function.name): function for function in entered_last}
    return one._replace(
        executed=executed,
        missed=(one.missed | other.missed) - executed,
        functions=tuple(functions.values()),
        through=one.through or other.through,
    )


def other_copy(measurements: Iterable[Measurement]) -> str:
    """A built or installed file that the tests load in place of a changed one."""
    for measured in measurements:
        if isinstance(measured, LineCoverage) and measured.through:
            return measured.through
        if isinstance(measured, Unmeasured) and measured.obstacle is Obstacle.OTHER_COPY:
            return measured.detail
    return ""


def file_proof(edit: Edit, changed: ChangedLines, measured: Measurement, edits: Sequence[Edit]) -> FileProof:
    if isinstance(measured, Unmeasured):
        return FileProof(edit.path, unmeasured=measured)
    # A statement of several lines is listed once, by the first of them that changed.
    statements = {measured.continued.get(line, line): line for line in sorted(changed.written, reverse=True)}
    unentered = [
        function for function in measured.functions if not function.is_entered and _is_touched(function, changed)
    ]
    outermost = [inner for inner in unentered if not any(_holds(other, inner) for other in unentered)]
    return FileProof(
        edit.path,
        reached=tuple(sorted(line for start, line in statements.items() if start in measured.executed)),
        unreached=tuple(sorted(line for start, line in statements.items() if start in measured.missed)),
        unentered=tuple(outer for outer in sorted(outermost, key=_first_line) if not stood_before(outer, edit, edits)),
    )


def _first_line(function: Function) -> int:
    return function.first


def _is_touched(function: Function, changed: ChangedLines) -> bool:
    lines = range(function.first, function.last + 1)
    return not (changed.written.isdisjoint(lines) and changed.cut_after.isdisjoint(lines))


def _holds(outer: Function, inner: Function) -> bool:
    return outer.first < inner.first and inner.last <= outer.last
