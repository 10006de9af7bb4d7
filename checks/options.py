"""A program's arguments, sorted into flags and words.

Flags are listed in one string, with spaces between. `--flag=value` there means only with that value, and either
part may be a glob.
"""

import fnmatch
import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Options(NamedTuple):
    flags: tuple[tuple[str, str], ...]  # each with its value, or ""
    words: tuple[str, ...]
    rest: tuple[str, ...]  # what follows `--`, or the last word wanted

    def has(self, names: str) -> bool:
        return bool(self.only(names).flags)

    def only(self, names: str) -> "Options":
        return self._replace(flags=tuple(flag for flag in self.flags if is_listed(*flag, names)))

    def without(self, names: str) -> "Options":
        return self._replace(flags=tuple(flag for flag in self.flags if not is_listed(*flag, names)))

    def unless(self, is_dropped: Callable[[str], object]) -> "Options":
        return self._replace(flags=tuple((name, value) for name, value in self.flags if not is_dropped(value)))

    def as_typed(self) -> list[str]:
        return [f"{name} {value}".strip() for name, value in self.flags]

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.flags if name in wanted]

    def last(self, names: str, default: str = "") -> str:
        values = self.values(names)
        return values[-1] if values else default

    def items(self, names: str) -> list[str]:
        """The values, where each may be a list with commas."""
        return [item.strip() for value in self.values(names) for item in value.split(",") if item.strip()]


def is_listed(name: str, value: str, names: str) -> bool:
    """A flag that is set to `false` is as good as absent."""
    plain, globs = _split(names)
    if f"{name}={value}" in plain or (name in plain and value != "false"):
        return True
    return any(fnmatch.fnmatchcase(f"{name}={value}" if "=" in glob else name, glob) for glob in globs)


@functools.lru_cache(maxsize=1_000)
def _split(names: str) -> tuple[frozenset[str], tuple[str, ...]]:
    return frozenset(names.split()), tuple(name for name in names.split() if "*" in name or "[" in name)


def parse(
    args: Sequence[str],
    valued: str = "",
    *,
    optional: str = "",
    lists: str = "",
    switches: str = "",
    words: int | None = None,
    single_dash: bool = False,
) -> Options:
    """Stops after `words` words.

    `valued` flags take one value, `optional` ones take one unless a flag follows, and `lists` all up to the next flag.
    `-am` is two flags unless one of these or `switches` has it. With `single_dash` it is one, and the same as `--am`.
    """
    needs_value, takes_list = set(valued.split()), set(lists.split())
    takes_value = needs_value | takes_list | set(optional.split())
    known = takes_value | set(switches.split())
    flags: list[tuple[str, str]] = []
    found: list[str] = []
    pending = list(reversed(args))
    while pending and len(found) != words and (arg := pending.pop()) != "--":
        if not arg.startswith("-") or arg == "-":
            found.append(arg)
            continue
        for name, value in _flags_in(arg, takes_value, known, single_dash):
            if value is None and name in takes_value and pending and (name in needs_value or _is_word(pending[-1])):
                value = pending.pop()
            flags.append((name, value or ""))
            while name in takes_list and pending and _is_word(pending[-1]):
                flags.append((name, pending.pop()))
    return Options(tuple(flags), tuple(found), tuple(reversed(pending)))


def in_camel_case(arg: str) -> str:
    """`--runInBand` for `--run-in-band`, which many Node programs take as the same."""
    if not (flag := re.fullmatch(r"(?s)(--(?:no-)?)([^=]+)(.*)", arg)):
        return arg
    return flag[1] + re.sub(r"-([a-z])", lambda letter: letter[1].upper(), flag[2]) + flag[3]


def _is_word(arg: str) -> bool:
    return not arg.startswith("-")


def _flags_in(arg: str, valued: set[str], known: set[str], single_dash: bool) -> list[tuple[str, str | None]]:
    name, equals, value = arg.partition("=")
    if single_dash:
        name = "-" + name.lstrip("-")
    if single_dash or name.startswith("--") or name in known:
        return [(name, value if equals else None)]
    flags: list[tuple[str, str | None]] = []
    for end, letter in enumerate(arg[1:], 2):
        if f"-{letter}" in valued:
            return [*flags, (f"-{letter}", arg[end:].removeprefix("=") or None)]
        flags.append((f"-{letter}", None))
    return flags
