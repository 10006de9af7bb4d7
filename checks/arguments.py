"""A tool's arguments, sorted into flags and operands."""

from collections.abc import Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    folder: str  # where the tool works
    flags: tuple[tuple[str, str], ...] = ()  # each with its value, which may be empty
    operands: tuple[str, ...] = ()
    passed_on: tuple[str, ...] = ()  # what follows `--`

    def has(self, flags: str) -> bool:
        wanted = flags.split()
        return any(
            f"{flag}={value}" in wanted or (flag in wanted and value != "false") for flag, value in self.flags
        )

    def values(self, flags: str) -> list[str]:
        wanted = flags.split()
        return [value for flag, value in self.flags if flag in wanted]

    def last(self, flags: str) -> str:
        return "".join(self.values(flags)[-1:])


def parse_arguments(words: Sequence[str], folder: str, values: str, single_dash: bool = False) -> Arguments:
    """`values` lists the flags that take one."""
    takes_value = frozenset(values.split())
    flags: list[tuple[str, str]] = []
    operands = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            break
        if not word.startswith("-") or word == "-":
            operands.append(word)
            continue
        for flag, value in _flags_in(word, takes_value, single_dash):
            if value is None:
                value = next(rest, "") if flag in takes_value else ""
            flags.append((flag, value))
    return Arguments(folder, tuple(flags), tuple(operands), tuple(rest))


def _flags_in(word: str, takes_value: frozenset[str], single_dash: bool) -> list[tuple[str, str | None]]:
    flag, equals, value = word.partition("=")
    if single_dash:
        flag = "-" + flag.lstrip("-")
    if single_dash or flag.startswith("--") or flag in takes_value:
        return [(flag, value if equals else None)]
    flags: list[tuple[str, str | None]] = []
    for position, letter in enumerate(flag[1:], start=2):
        if f"-{letter}" in takes_value:
            return [*flags, (f"-{letter}", word[position:].removeprefix("=") or None)]
        flags.append((f"-{letter}", None))
    return flags
