"""Each check's section of a call's output, and how much of what it printed that section may lack."""

import itertools
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from checks.commands.scan import Found, Scan
from checks.commands.script import Command
from checks.ecosystems.file_kinds import is_source
from checks.ecosystems.tool import Reader
from checks.evidence.filters import UNCOUNTED, View
from checks.evidence.output import CUT, Report, matches, without_prefixes
from checks.evidence.output_split import OutputSplit, Span, files_read
from checks.evidence.packages import Packages
from checks.evidence.runners import runs_in_turn
from checks.model import TEST
from checks.shell.routes import CUT_BY_HOST, NOT_SHOWN, Filter
from checks.shell.statuses import DID_FAIL, RAN, Fact
from checks.shell.words import CAPTURED

CUT_AT_THE_START: Filter = ("tail",)


class Section(NamedTuple):
    """What the output holds of one check. The last three are what was read in it."""

    found: Found
    text: str = ""
    stdout: View | None = None  # None where the stream does not show
    stderr: View | None = None
    shares_text: bool = False  # with another check
    has_twin: bool = False  # that check is a run of the same tool
    is_alone: bool = False  # nothing else could have printed the text
    is_labelled: bool = False  # a workspace's runner said that the text is its package's
    report: Report = Report()
    reader: Reader = Reader()
    trouble: str = ""  # the line which says that it could not start

    @property
    def is_whole(self) -> bool:
        return bool(self.stdout and self.stderr and self.stdout.is_whole() and self.stderr.is_whole())

    def shows(self, *patterns: str) -> bool:
        return bool(matches(patterns, self.text))


class Sections:
    def __init__(self, scan: Scan, split: OutputSplit, status: int | None) -> None:
        self.split = split
        self.packages = Packages(split.commands, scan.tree)
        self.cut: tuple[Filter, ...] = ()
        if split.is_cut:
            has_its_end = status == 0 and not split.text(0, None).rstrip().endswith(CUT)
            self.cut = (CUT_AT_THE_START if has_its_end else CUT_BY_HOST,)
        self.checks: dict[Span, list[Found]] = defaultdict(list)
        for found in scan.found:
            if way := split.shown(found.command, found.command.streams.stdout):
                self.checks[split.span(way.by)].append(found)
        self.prints_a_log = _prints_a_log(split.commands)
        # A workspace's many checks ask the same of one span.
        self._text = cache(lambda span: without_prefixes(split.text(*span)))
        self._labelled = cache(lambda span: self.packages.labelled(split.text(*span).split("\n")))
        self._parts = cache(_split_at_summaries)
        self._allows = cache(lambda *facts: scan.script.circuit.allows(list(facts)))

    def find(self, found: Found) -> Section:
        command = found.command
        out, err = (self.split.shown(command, route) for route in command.streams[:2])
        if not (out or err):
            return Section(found)
        printer = out.by if out else command
        span = self.split.span(printer)
        lines = UNCOUNTED if self.cut else span[1] - span[0]
        stdout, stderr = (way and View(way.filters + self.cut, lines) for way in (out, err))

        speakers = self.split.speakers(span)
        checks = self.checks[span]
        labelled = self._find_labelled_text(found, span, stdout)
        if labelled is not None:  # so only its own package, and what is outside the workspace's run, is beside it
            beside = (self.packages.folders[command.node], None)
            speakers = [speaker for speaker in speakers if self.packages.folders.get(speaker.node) in beside]
            checks = [other for other in checks if self.packages.folders.get(other.command.node) in beside]
        if stdout and self._may_be_pushed_out(command, stdout, speakers):
            stdout, stderr = (view and view._replace(is_followed=True) for view in (stdout, stderr))
        text = self._text(span) if labelled is None else without_prefixes(labelled)
        if stdout and ("uniq", "-c") in stdout.filters:
            text = re.sub(r"(?m)^ ++\d++ ", "", text)

        others = [other for other in checks if other.command is not command]
        twins = [other for other in others if other.check.tool == found.check.tool]
        own_text = self._find_own_part(found, twins, text, stdout) if twins else None
        if "" in (labelled, own_text):
            stdout, stderr = (view and _held_back(view) for view in (stdout, stderr))
        own_nodes = {inner.node for inner in (*command.and_inner(), printer)}
        strangers = [speaker for speaker in speakers if speaker.node not in own_nodes]
        if stdout and not stdout.keeps_the_end() and self.prints_a_log and any(map(files_read, strangers)):
            stdout = None  # any summary here could be from an older log
        return Section(
            found,
            text if own_text is None else own_text,
            stdout,
            stderr,
            shares_text=len(others) > (len(twins) if own_text else 0),
            has_twin=bool(twins) and not own_text,
            is_alone=not strangers,
            is_labelled=bool(labelled),
        )

    def _find_labelled_text(self, found: Found, span: Span, stdout: View | None) -> str | None:
        """Return what the check's package printed, or None where the output does not tell the packages apart."""
        command = found.command
        if not stdout or command.node not in self.packages.folders:
            return None
        texts, by_banner = self._labelled(span)
        text = texts.get(self.packages.folders[command.node], "")
        if not by_banner:
            return text if texts else None
        if command.streams.stdout != command.streams.stderr or not stdout.keeps_lines_together():
            return None
        reader = found.check.reader
        lacks_its_summary = text and reader and found.check.step == TEST and not self._parts(reader, text)
        return None if lacks_its_summary else text  # a host may put all of stderr after the last banner

    def _may_be_pushed_out(self, command: Command, view: View, speakers: list[Command]) -> bool:
        """It may fail, and a later command may still fill the `tail` that they both go through."""
        later = (speaker for speaker in reversed(speakers) if speaker.node > command.node)
        last = view.cuts_the_start() and next((speaker for speaker in later if _shares_tail(speaker, view)), None)
        if not last:
            return False
        if runner := self.split.runner_around(command, last):
            return runs_in_turn(runner) and last.node in self.packages.folders
        failing = self.packages.runners.get(command.node, command)
        return self._allows(Fact(failing.node, DID_FAIL), Fact(last.node, RAN))

    def _find_own_part(self, found: Found, twins: list[Found], text: str, stdout: View | None) -> str | None:
        """Return its part of what several runs of one tool printed, or None where it has to take the whole."""
        reader = found.check.reader
        if not stdout or not reader or not reader.closes:
            return None
        parts = self._parts(reader, text)
        shows_a_failure = matches(reader.failed, text)
        runner = self.packages.runners.get(found.command.node)
        if len(parts) == len(twins) + 1 and not (shows_a_failure and runner and not runs_in_turn(runner)):
            return parts[sum(twin.command.node < found.command.node for twin in twins)]
        if shows_a_failure:
            return None
        # A run that crashed has no summary, and must not get that of another.
        may_be_silent = reader.marks and not reader.marks.clean_end
        is_one_missing = len(parts) <= len(twins) and not all(_shares_tail(twin.command, stdout) for twin in twins)
        are_alike = all(twin.check.selection == found.check.selection for twin in twins)
        return None if stdout.keeps_the_end() and (are_alike or may_be_silent or not is_one_missing) else ""


def _prints_a_log(commands: list[Command]) -> bool:
    """Whether the line itself reads a file that is no source. What a project's tasks read is no old log."""
    in_tasks = {command.node for task in commands if task.task for command in task.and_inner()}
    read = (file for command in commands if command.node not in in_tasks for file in files_read(command))
    return any(not file.startswith(CAPTURED) and not is_source(file) for file in read)


def _held_back(view: View) -> View:
    """For a run of which nothing shows, although others of its kind do."""
    return view._replace(filters=(NOT_SHOWN,)) if view.is_whole() else view._replace(is_followed=True)


def _shares_tail(command: Command, view: View) -> bool:
    """Compare by identity, since two pipelines may each end in a `tail` of the same words."""
    filters = [CUT_AT_THE_START, *(argv for outlet in command.streams.stdout for argv in outlet.filters)]
    return any(tail is argv for tail in view.lossy() if tail[0] == "tail" for argv in filters)


def _split_at_summaries(reader: Reader, text: str) -> list[str]:
    """One failed run may say so several times, so failures in a row make one part."""
    failures = {match.end() for match in matches(reader.failed, text)}
    ends = sorted({match.end() for match in matches(reader.summaries, text)})
    ends = [end for end, following in itertools.zip_longest(ends, ends[1:]) if not {end, following} <= failures]
    return [text[start:end] for start, end in itertools.pairwise([0, *ends])]
