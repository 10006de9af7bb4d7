"""What the commands that output is piped through could have hidden."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from checks.ecosystems.tool import Marks
from checks.options import Options, parse
from checks.shell.patterns import as_globs
from checks.shell.routes import CUT_BY_HOST, Filter
from checks.shell.words import is_known

KEEP_EVERY_LINE = frozenset("cat tee less more uniq sort tac column expand fold strip-ansi ansi2txt".split())
GREPS = frozenset({"grep", "egrep", "fgrep", "rg"})
NO_MATCH = 1  # their exit status where they print nothing
TRIMMED_LINES = 2  # blank ones at either end, which do not reach us
BANNER_LINES = 4  # what a task runner may print before the tool does
UNCOUNTED = 10**9  # more lines than any `head` or `tail` keeps
_GREP_VALUED = "-e --regexp -A -B -C -m --max-count"
_GREP_CHANGES_LINES = "-c --count -q --quiet -o -l -L -m --max-count -x -w -f"
_ONLY_STRIPS_COLOUR = r"s/\\(x1[bB]|033|e)\\?\[[^/]*//g"


class View(NamedTuple):
    """One stream of a run, as the call shows it."""

    filters: tuple[Filter, ...]
    lines: int  # an upper bound on how many came out
    is_followed: bool = False  # by other output, so that a `tail` may hold none of it

    def lossy(self) -> list[Filter]:
        filters = [argv for argv in self.filters if not _keeps_every_line(argv)]
        most_lines = self.lines and self.lines + TRIMMED_LINES
        if filters and filters[-1][0] in ("head", "tail") and most_lines < line_limit(filters[-1]):
            filters.pop()
        return filters

    def is_whole(self) -> bool:
        return not self.lossy()

    def keeps_the_end(self) -> bool:
        return all(argv[0] == "tail" and not self.is_followed for argv in self.lossy())

    def keeps_lines_together(self) -> bool:
        return all(argv[0] in ("head", "tail") or argv == CUT_BY_HOST for argv in self.lossy())

    def may_cut_the_end(self) -> bool:
        return any(argv[0] != "tail" and argv[0] not in GREPS for argv in self.lossy())

    def cuts_the_start(self) -> bool:
        return any(argv[0] == "tail" for argv in self.lossy())

    def sought_words(self) -> list[str]:
        """Return the words of which a line had to hold one to come through. Empty for any other filters."""
        filters = self.lossy()
        if len(filters) != 1 or filters[0][0] not in GREPS:
            return []
        options = parse(filters[0][1:], _GREP_VALUED)
        if options.has(f"{_GREP_CHANGES_LINES} -v --invert-match"):
            return []
        return _list_words(filters[0])

    def counted_words(self) -> list[str]:
        """Return the words of a `grep -c` that is the only filter."""
        grep, *others = self.lossy() or [("",)]
        options = parse(grep[1:], _GREP_VALUED)
        is_a_count = grep[0] in GREPS and options.has("-c --count") and not options.has("-v --invert-match")
        return _list_words(grep) if is_a_count and not others else []

    def dropped_words(self) -> list[str]:
        """Return the words for which a `grep -v` dropped a line."""
        return [word for argv in self.lossy() if _is_exclusion(argv) for word in _list_words(argv)]

    def without_exclusions(self) -> "View":
        return self._replace(filters=tuple(argv for argv in self.filters if not _is_exclusion(argv)))

    def lets_through(self, marks: Marks, samples: tuple[str, ...]) -> bool:
        if self.is_followed and self.cuts_the_start():
            return False
        return all(_keeps(argv, sample, marks) for argv in self.lossy() for sample in samples)


def _keeps(argv: Filter, line: str, marks: Marks) -> bool:
    """A mark with no clean counterpart varies, and so could match any `grep -v`."""
    if argv[0] == "head":
        return marks.come_first and line_limit(argv) > BANNER_LINES
    return argv[0] == "tail" or _grep_keeps(argv, line, varies=not marks.clean_end)


def line_limit(argv: Filter) -> int:
    match = re.fullmatch(r"(?:(?:-n ?|--lines[= ]|-)(\d{1,9}))?", " ".join(argv[1:]))
    return int(match[1] or 10) if match else 0


def _keeps_every_line(argv: Filter) -> bool:
    if argv[0] == "sed":
        return bool(re.fullmatch(_ONLY_STRIPS_COLOUR, argv[-1]))
    if argv[0] in GREPS:
        return argv[1:] in (("-v", "^$"), (".",))  # a blank line says nothing
    return argv[0] in KEEP_EVERY_LINE or argv[:2] == ("tr", "-d")


def _grep_keeps(argv: Filter, line: str, varies: bool) -> bool:
    if argv[0] not in GREPS:
        return False
    options = parse(argv[1:], _GREP_VALUED)
    globs = _list_globs(argv[0], options)
    if not globs or options.has(_GREP_CHANGES_LINES):
        return False
    text = line.replace("\t", " ")
    if options.has("-i --ignore-case"):
        text = text.lower()
        globs = [glob and glob.lower() for glob in globs]
    if options.has("-v --invert-match"):
        return not varies and not any(glob is None or fnmatchcase(text, glob) for glob in globs)
    return any(glob is not None and fnmatchcase(text, glob) for glob in globs)


def _is_exclusion(argv: Filter) -> bool:
    """True for a `grep -v` of words that we can read."""
    options = parse(argv[1:], _GREP_VALUED)
    if argv[0] not in GREPS or not options.has("-v --invert-match") or options.has(_GREP_CHANGES_LINES):
        return False
    return all(glob and re.search(r"[A-Za-z]{2}|#", glob) for glob in _list_globs(argv[0], options))


def _list_words(grep: Filter) -> list[str]:
    globs = filter(None, _list_globs(grep[0], parse(grep[1:], _GREP_VALUED)))
    return [glob.replace("[.]", ".").replace("?", ".").strip("*") for glob in globs]


def _list_globs(program: str, options: Options) -> list[str | None]:
    patterns = options.values("-e --regexp") or (options.words + options.rest)[:1]
    return [glob for pattern in patterns for glob in _globs(pattern, program, options)]


def _globs(pattern: str, program: str, options: Options) -> list[str | None]:
    if not is_known(pattern):
        return [None]
    if program == "fgrep" or options.has("-F"):
        return [f"*{pattern.replace('[', '[[]')}*"]
    if program == "grep" and not options.has("-E -P --extended-regexp"):  # a backslash makes these special
        pattern = re.sub(r"(\\?)([|()+?])", lambda match: match[2] if match[1] else "\\" + match[2], pattern)
    return as_globs(pattern)
