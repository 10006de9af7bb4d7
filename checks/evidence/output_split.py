"""Shares a call's output out among its commands. The lines that `echo` printed are the landmarks."""

import itertools
import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from checks.commands.script import Command
from checks.evidence.filters import GREPS, UNCOUNTED, View
from checks.evidence.output import CUT
from checks.paths import resolve
from checks.shell.routes import PIPE, Filter, Outlet, Route
from checks.shell.statuses import DID_FAIL, NOT_RUN, RAN, SUCCEEDED, Fact
from checks.shell.syntax import HEREDOC
from checks.shell.words import CAPTURED, STATUS, UNKNOWN, is_known

FILE_READERS = GREPS | {"cat", "head", "tail", "sed"}
QUIET = frozenset(": . cd export local mkdir popd pushd rm set sleep source test touch true unset".split())
COMPLAINTS = ("no such", "can't", "cannot", "denied", "not a dir")
MAX_UNKNOWN_PARTS = 2  # of an echoed line; each is a wildcard that has to be searched for
MAX_MISSES = 20  # of echoed lines with such parts; each costs a search of the whole output
MAX_READERS = 20  # of one log
_COLOUR = r"\\(?:033|e|x1[bB])\[[\d;]*m"

Span = tuple[int, int]  # of lines


class Shown(NamedTuple):
    """The way by which a stream reaches the call's output."""

    filters: tuple[Filter, ...]
    by: Command  # the command itself, or a later one that printed its log


class OutputSplit:
    def __init__(self, commands: list[Command], output: str) -> None:
        self.commands = commands
        self.lines = output.split("\n") if output else []
        self.is_cut = CUT in self.lines
        # `cd: a: No such file` names its program, and `sh: a.sh: No such file` only the operand of `source`.
        complaints = (line for line in self.lines if any(phrase in line.lower() for phrase in COMPLAINTS))
        self._blamed = {word for line in complaints for word in re.findall(r"(?<![^ :])[^ :]++(?=:)", line)}
        self.facts: list[Fact] = []
        self._places = {command.node: place for place, command in enumerate(commands)}
        self._landmarks: dict[int, int] = {}  # an echo's place among the commands -> its line
        self._echoed: set[int] = set()
        self._find_echoes()
        self._readers: dict[str, list[Command]] = defaultdict(list)  # by the file that they print
        for command in commands:
            for file in files_read(command):
                self._readers[file].append(command)
        self._speakers: dict[Span, list[Command]] = defaultdict(list)
        for command in filter(_may_speak, commands):
            self._speakers[self.span(command)].append(command)

    def shown(self, command: Command, route: Route) -> Shown | None:
        ways = [Shown(outlet.filters, command) for outlet in route if not outlet.file]
        for outlet in route:
            readers = self._readers.get(outlet.file, ()) if outlet.file else ()
            later = (reader for reader in readers if self._places[reader.node] > self._places[command.node])
            for reader in itertools.islice(later, MAX_READERS):
                onward = (way.filters for way in reader.streams.stdout if not way.file)
                ways += [Shown((*outlet.filters, _as_filter(reader), *filters), reader) for filters in onward]
        return min(ways, key=lambda way: len(View(way.filters, UNCOUNTED).lossy()), default=None)

    def span(self, command: Command) -> Span:
        """The lines between the nearest landmarks on either side."""
        first = self._places[command.node]
        last = first + sum(1 for _ in command.and_inner()) - 1
        start = max((line + 1 for place, line in self._landmarks.items() if place < first), default=0)
        end = min((line for place, line in self._landmarks.items() if place > last), default=len(self.lines))
        return start, end

    def text(self, start: int, end: int | None) -> str:
        numbers = range(len(self.lines))[start:end]
        return "\n".join(self.lines[number] for number in numbers if number not in self._echoed)

    def complains(self, command: Command) -> bool:
        return not self._blamed.isdisjoint((command.argv[0], command.argv[-1].rpartition(" ")[2]))

    def speakers(self, span: Span) -> list[Command]:
        """The commands, but for echoes and filters, whose output could stand in these lines."""
        return self._speakers[span]

    def runner_around(self, one: Command, other: Command) -> Command | None:
        """The task runner that has the two in different tasks of its own."""
        first, last = sorted(self._places[command.node] for command in (one, other))
        around = [command for command, start, end in self._outer if start < first and last < end]
        innermost = around[-1] if around else None
        return innermost if innermost and all(command.task for command in innermost.inner or ()) else None

    @cached_property
    def _outer(self) -> list[tuple[Command, int, int]]:
        """The commands that run several others, each with the places that it takes up."""
        several = ((place, command) for place, command in enumerate(self.commands) if len(command.inner or ()) > 1)
        return [(command, place, place + sum(1 for _ in command.and_inner())) for place, command in several]

    def _find_echoes(self) -> None:
        echoes = [(command, lines) for command in self.commands if (lines := _echoed_lines(command))]
        wanted = Counter(line for _, lines in echoes for line in lines)
        present = Counter(map(str.strip, self.lines))
        whole = "\n".join(self.lines)
        cursor = misses = 0
        for command, lines in echoes:
            if not (outlets := [outlet for outlet in command.streams.stdout if not outlet.file]):
                continue
            for line in lines:
                numbers = range(cursor, len(self.lines))
                is_last = command is self.commands[-1] and len(lines) == 1
                may_be_there = present[line] or (not is_known(line) and misses < MAX_MISSES)
                if may_be_there and (found := self._find(line, numbers[::-1] if is_last else numbers)):
                    number, statuses = found
                    cursor = number + 1
                    self._echoed.add(number)
                    self._landmarks.setdefault(self._places[command.node], number)
                    # Of several echoes with one text, we cannot tell which one printed it.
                    if statuses or not is_known(line) or present[line] >= wanted[line]:
                        self.facts += [Fact(command.node, RAN), *statuses]
                elif self._would_show(line, outlets[0]) and line not in whole:
                    self.facts.append(Fact(command.node, NOT_RUN))
                elif not is_known(line):
                    misses += 1

    def _find(self, line: str, numbers: range) -> tuple[int, list[Fact]] | None:
        if not line.strip(UNKNOWN + " ") or line.count(UNKNOWN) > MAX_UNKNOWN_PARTS:
            return None
        parts = re.split(STATUS, line)
        pattern = r" ?(\d{0,3})".join(re.escape(p.rstrip()).replace(UNKNOWN, ".*") for p in parts[::2])
        for number in numbers:
            text = self.lines[number].strip()
            if text == line:
                return number, []
            if text and not is_known(line) and (match := re.fullmatch(pattern, text)):
                codes = zip(parts[1::2], match.groups(), strict=True)
                return number, [Fact(int(g), DID_FAIL if int(code) else SUCCEEDED) for g, code in codes if code]
        return None

    def _would_show(self, line: str, outlet: Outlet) -> bool:
        is_plain = is_known(line) and not re.search(r"[\\*?%]", line)
        return is_plain and not self.is_cut and View(outlet.filters, len(self.lines)).is_whole()


def _may_speak(command: Command) -> bool:
    if command.inner is not None or command.argv[0] in QUIET or command.streams.stdin == PIPE:
        return False
    is_shown = any(not outlet.file for outlet in command.streams.stdout + command.streams.stderr)
    return is_shown and _echoed_lines(command) is None


def _echoed_lines(command: Command) -> list[str] | None:
    match command.argv:
        case ["echo", *words] if not any(CAPTURED in word for word in words[-1:] if word[:1] == UNKNOWN):
            text = " ".join(words[1:] if words and re.fullmatch("-[neE]+", words[0]) else words)
        case ["printf", template, *words]:
            values = iter(words)
            text = re.sub(r"%[sd]", lambda _: next(values, ""), template)
        case _:
            return None
    text = re.sub(f"{CAPTURED}\\d+|{_COLOUR}", "", text).replace("\\n", "\n")
    return [line.strip() for line in text.split("\n") if line.strip()]


def files_read(command: Command) -> list[str]:
    if command.argv[:1] == ("echo",):
        return [word[1:] for word in command.argv[1:] if word.startswith(UNKNOWN + CAPTURED)]
    if command.argv and command.argv[0] in FILE_READERS and not command.streams.stdin.startswith((PIPE, HEREDOC)):
        return [command.streams.stdin or resolve(command.folder, command.argv[-1])]
    return []


def _as_filter(command: Command) -> Filter:
    if command.argv[0] == "echo":
        return ("cat",)
    return command.argv if command.streams.stdin else command.argv[:-1]
