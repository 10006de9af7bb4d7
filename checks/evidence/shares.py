"""Each check's share of a call's output, and how much of what it printed that share may lack."""

from collections import defaultdict
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from checks.commands.scan import Found
from checks.commands.script import Command, Script
from checks.ecosystems.file_kinds import is_source
from checks.ecosystems.tool import Reader
from checks.evidence.filters import UNCOUNTED, View
from checks.evidence.output import CUT, matches, without_prefixes
from checks.evidence.output_split import OutputSplit, Shown, Span, files_read
from checks.evidence.packages import Packages
from checks.evidence.runners import runner_of
from checks.model import TEST, CommandLine
from checks.shell.routes import CUT_BY_HOST, NOT_SHOWN, Filter
from checks.shell.statuses import DID_FAIL, RAN, Fact
from checks.shell.words import CAPTURED
from checks.tree import Tree

CUT_AT_THE_START: Filter = ("tail",)
MAX_ALTERNATIVES = 10  # runs of one tool that may stand in different branches; each costs a pass over the line


class Share(NamedTuple):
    text: str = ""
    stdout: View | None = None
    stderr: View | None = None
    shares_text: bool = False  # with another check
    has_twin: bool = False  # that check is a run of the same tool
    is_alone: bool = False  # nothing else could have printed the text
    is_labelled: bool = False  # a workspace's runner said that the text is its package's


class Shares:
    def __init__(self, call: CommandLine, script: Script, found: list[Found], split: OutputSplit, tree: Tree) -> None:
        self.circuit, self.split = script.circuit, split
        self.packages = Packages(split.commands, tree)
        self.cut: tuple[Filter, ...] = ()
        if split.is_cut:
            has_its_end = call.status == 0 and not split.text(0, None).rstrip().endswith(CUT)
            self.cut = (CUT_AT_THE_START if has_its_end else CUT_BY_HOST,)
        self.checks: dict[Span, list[Found]] = defaultdict(list)
        for finding in found:
            if way := split.shown(finding.command, finding.command.streams.stdout):
                self.checks[split.span(way.by)].append(finding)
        # A workspace's many checks ask the same of one span.
        self._text = cache(lambda span: without_prefixes(split.text(*span)))
        self._labelled = cache(lambda span: self.packages.labelled(split.text(*span).split("\n")))
        self._checks_by_package = cache(lambda span: self.packages.grouped(self.checks[span], attrgetter("command")))
        self._speakers_by_package = cache(lambda span: self.packages.grouped(split.speakers(span), lambda each: each))
        self._parts = cache(_parts)
        self._allows = cache(lambda *facts: self.circuit.allows(list(facts)))

    def of(self, found: Found, out: Shown | None, err: Shown | None) -> Share:
        command = found.command
        span = self.split.span(out.by if out else command)
        lines = UNCOUNTED if self.cut else span[1] - span[0]
        stdout, stderr = (way and View(way.filters + self.cut, lines) for way in (out, err))
        text = self._of_its_package(found, span, stdout)
        speakers = self.split.speakers(span) if text is None else self._speakers_beside(command, span)
        checks = self.checks[span] if text is None else self._checks_beside(command, span)
        is_labelled, is_held_back = bool(text), text == ""
        if stdout and self._may_be_pushed_out(command, stdout, speakers):
            stdout, stderr = (view and view._replace(is_followed=True) for view in (stdout, stderr))
        text = self._text(span) if text is None else without_prefixes(text)

        others = [other for other in checks if other.command is not command]
        twins = [
            other for other in checks if other is found or (other.command is not command and _is_twin(other, found))
        ]
        if (own := self._among_twins(found, twins, text, stdout)) is not None:
            text, others = own, [other for other in others if not (own and _is_twin(other, found))]
            is_held_back = not own
        if is_held_back:
            stdout, stderr = (view and _held_back(view) for view in (stdout, stderr))
        own_nodes = {inner.node for inner in (*command.and_inner(), out.by if out else command)}
        strangers = [speaker for speaker in speakers if speaker.node not in own_nodes]
        if stdout and not stdout.keeps_the_end() and self._may_show_a_log(strangers):
            stdout = None  # any summary here could be from an older log
        return Share(
            text=text,
            stdout=stdout,
            stderr=stderr,
            shares_text=bool(others),
            has_twin=any(_is_twin(other, found) for other in others),
            is_alone=not strangers,
            is_labelled=is_labelled,
        )

    def _of_its_package(self, found: Found, span: Span, stdout: View | None) -> str | None:
        """None where the output does not tell the packages apart."""
        command, reader = found.command, found.check.reader
        if not stdout or not (member := self.packages.member_of(command)):
            return None
        texts, by_banner = self._labelled(span)
        text = texts.get(member.folder, "")
        if not by_banner:
            return text if texts else None
        if command.streams.stdout != command.streams.stderr or not stdout.keeps_lines_together():
            return None
        lacks_its_summary = text and reader and found.check.step == TEST and not self._parts(reader, text)
        return None if lacks_its_summary else text  # a host may put all of stderr after the last banner

    def _checks_beside(self, command: Command, span: Span) -> list[Found]:
        """Those of its own package, and those outside the workspace's run."""
        groups = self._checks_by_package(span)
        return sorted(groups[self.packages.folder_of(command)] + groups[""], key=lambda each: each.command.node)

    def _speakers_beside(self, command: Command, span: Span) -> list[Command]:
        groups = self._speakers_by_package(span)
        return sorted(groups[self.packages.folder_of(command)] + groups[""], key=lambda each: each.node)

    def _may_be_pushed_out(self, command: Command, view: View, speakers: list[Command]) -> bool:
        """It may fail, and a later command may still fill the `tail` that they both go through."""
        if not view.cuts_the_start():
            return False
        tails = _tails_of(view)
        later = [speaker for speaker in speakers if speaker.node > command.node and _goes_through(speaker, tails)]
        if not later:
            return False
        runner = self.split.runner_around(command, later[-1])
        if runner:
            return bool((known := runner_of(runner)) and known.runs_in_turn and self.packages.member_of(later[-1]))
        member = self.packages.member_of(command)
        return self._allows(Fact((member.runner if member else command).node, DID_FAIL), Fact(later[-1].node, RAN))

    def _among_twins(self, found: Found, twins: list[Found], text: str, stdout: View | None) -> str | None:
        """Its part of what several runs of one tool printed. None where it has to take the whole."""
        reader = found.check.reader
        if len(twins) < 2 or not stdout or not reader or not reader.closes or self._runs_alone(found, twins):
            return None
        parts, shows_a_failure = self._parts(reader, text), bool(matches(reader.failed, text))
        if len(parts) == len(twins) and not (shows_a_failure and self._has_any_place(found.command)):
            return next(part for part, twin in zip(parts, twins, strict=True) if twin is found)
        if shows_a_failure:
            return None
        # A run that crashed has no summary, and must not get that of another.
        tails = _tails_of(stdout)
        is_one_missing = len(parts) < len(twins) and not all(_goes_through(twin.command, tails) for twin in twins)
        if reader.marks and not reader.marks.clean_end:  # a clean run may print nothing
            is_one_missing = False
        are_alike = all(twin.check.selection == found.check.selection for twin in twins)
        return None if stdout.keeps_the_end() and (are_alike or not is_one_missing) else ""

    def _has_any_place(self, command: Command) -> bool:
        member = self.packages.member_of(command)
        return bool(member and not ((known := runner_of(member.runner)) and known.runs_in_turn))

    def _runs_alone(self, found: Found, twins: list[Found]) -> bool:
        """True where the others stand in other branches, so that one summary is all that could be printed."""
        if self.packages.member_of(found.command) or len(twins) > MAX_ALTERNATIVES:
            return False
        ran = Fact(found.command.node, RAN)
        return not any(self._allows(ran, Fact(twin.command.node, RAN)) for twin in twins if twin is not found)

    def _may_show_a_log(self, commands: list[Command]) -> bool:
        """One of them prints a file, or a variable filled from one. What a project's tasks read is no old log."""
        if not any(any(files_read(command)) for command in commands):
            return False
        in_tasks = {command.node for task in self.split.commands if task.task for command in task.and_inner()}
        read = (file for command in self.split.commands if command.node not in in_tasks for file in files_read(command))
        return any(not file.startswith(CAPTURED) and not is_source(file) for file in read)


def _is_twin(one: Found, other: Found) -> bool:
    return one.check.tool == other.check.tool


def _held_back(view: View) -> View:
    """For a run of which nothing shows, although others of its kind do."""
    return view._replace(filters=(NOT_SHOWN,)) if view.is_whole() else view._replace(is_followed=True)


def _tails_of(view: View) -> list[Filter]:
    return [argv for argv in view.lossy() if argv[0] == "tail"]


def _goes_through(command: Command, tails: list[Filter]) -> bool:
    """By identity, since two pipelines may each end in a `tail` of the same words."""
    filters = [argv for outlet in command.streams.stdout for argv in outlet.filters]
    return any(tail is CUT_AT_THE_START or any(tail is argv for argv in filters) for tail in tails)


def _parts(reader: Reader, text: str) -> list[str]:
    """One part for each run of the same tool, up to its summary."""
    ends = [match.end() for match in matches(reader.passed + reader.failed + reader.warned + reader.empty, text)]
    starts = [0, *ends]
    return [text[start:end] for start, end in zip(starts, ends, strict=False)]
