"""Finds each check's own part of a call's output, or of the files that it wrote, and reads it."""

from typing import NamedTuple

from checks.commands.scan import Found
from checks.commands.script import Command, Script
from checks.ecosystems.tool import Reader
from checks.evidence import files, runners
from checks.evidence.filters import View
from checks.evidence.output import Report, clean, read_output
from checks.evidence.output_split import OutputSplit
from checks.evidence.readers import readers_for
from checks.evidence.shares import Shares
from checks.model import CommandLine
from checks.shell.prefixes import program_of
from checks.tree import Tree

KILLED = (124, 130, 137, 143)


class Observed(NamedTuple):
    """What the output holds of one check: its `Share`, and what was read in it."""

    report: Report = Report()
    reader: Reader = Reader()
    text: str = ""
    stdout: View | None = None
    stderr: View | None = None
    trouble: str = ""
    shares_text: bool = False
    has_twin: bool = False
    is_alone: bool = False
    is_labelled: bool = False


class Observer:
    def __init__(self, call: CommandLine, script: Script, found: list[Found], tree: Tree) -> None:
        self.call, self.script, self.found, self.tree = call, script, found, tree
        self.split = OutputSplit(script.every_command(), clean(call.output))
        self.shares = Shares(call, script, found, self.split, tree)
        self.runners = [(command, runner) for command in self.split.commands if (runner := runners.runner_of(command))]
        self._titled = [command for command in self.split.commands if command.task and command.task.title]
        self.ended = call.status is not None and call.status not in KILLED
        observed = [self._observe(finding) for finding in found]
        self.observed = [_unless_anothers(seen, observed) for seen in observed]

    def ran_to_its_end(self, command: Command) -> bool:
        return self.ended and not command.may_be_killed and not (self.split.is_cut and self.call.status)

    def _observe(self, found: Found) -> Observed:
        command, split = found.command, self.split
        out, err = (
            split.shown(command, command.streams.stdout),
            split.shown(command, command.streams.stderr),
        )
        logs = [o.file for o in command.streams.stdout if not o.filters and files.written_by(self.call, o.file)]
        if logs and not (out and out.filters in ((), (("cat",),))):
            whole = View((), 0)
            merged = command.streams.stdout == command.streams.stderr
            seen = Observed(text=files.read_log(logs[0]), stdout=whole, stderr=whole if merged else None)
            seen = seen._replace(is_alone=not any(self._shares_log(found, other) for other in self.found))
            seen = self._read(found, seen._replace(shares_text=not seen.is_alone))
        else:
            seen = (
                self._read(found, Observed(**self.shares.of(found, out, err)._asdict())) if out or err else Observed()
            )
        if (reported := self._reported_by_runner(command)) and not seen.report.failed:
            return seen._replace(report=reported, reader=Reader(), stdout=View((), 0), trouble="")
        if found.check.reports and not (seen.report.passed or seen.report.failures):
            report = files.read_reports(found.check, self.call)
            if report.failed or (report.shows_a_run() and not seen.report.shows_a_run() and self.ended):
                return seen._replace(report=report, reader=Reader())
        return seen

    def _reported_by_runner(self, command: Command) -> Report | None:
        around = (inner.task for inner in self._titled if inner.task and command in inner.and_inner())
        return next((runners.report_on(task.title, self.split.lines) for task in around), None)

    def _shares_log(self, one: Found, other: Found) -> bool:
        return one.command is not other.command and one.command.streams.stdout == other.command.streams.stdout

    def _read(self, found: Found, seen: Observed) -> Observed:
        check, readers = readers_for(found.check, seen.text, self.tree)
        reports = [(read_output(check, reader, seen.text, self.tree), reader) for reader in readers]
        report, reader = max(
            reports, key=lambda pair: (pair[0].failed, len(pair[0].failures), pair[0].passed, pair[0].empty)
        )
        if len(readers) > 1:  # a guess at the tool: trust only what it says outright
            report = report._replace(broken=False)
            reader = reader if report.shows_a_run() else Reader()
        if not seen.stdout and report.passed and not (seen.stderr and seen.is_alone):
            report = Report()
        troubles = runners.trouble_in(seen.text) if not report.passed and not report.failed else []
        names = [program_of(word) for word in found.command.typed.split()[:3] + list(found.command.argv[:1])]
        own = [line for line in troubles if seen.is_alone or not found.command.argv or any(n in line for n in names)]
        return seen._replace(report=report, reader=reader, trouble="".join(own[:1]))


def _unless_anothers(seen: Observed, observed: list[Observed]) -> Observed:
    """`go vet` words its findings as `go build` does, but without the line that would head the compiler's."""
    if seen.report.failures and seen.reader.failed and not seen.report.summary:
        others = (other for other in observed if not other.reader.failed and other.text == seen.text)
        if any(other.report.failures == seen.report.failures for other in others):
            return seen._replace(report=Report())
    return seen
