"""Finds each check's own section of a call's output, or of the files that it wrote, and reads it."""

from functools import cached_property

from checks.commands.scan import Found, Scan
from checks.commands.script import Command
from checks.ecosystems.tool import Reader
from checks.evidence import files, runners
from checks.evidence.filters import GREPS, NO_MATCH, View
from checks.evidence.output import Report, clean, read_output
from checks.evidence.output_split import OutputSplit
from checks.evidence.readers import readers_for
from checks.evidence.sections import Section, Sections
from checks.model import CommandLine
from checks.shell.prefixes import program_of
from checks.shell.statuses import DID_FAIL, SUCCEEDED, Fact

KILLED = (124, 130, 137, 143)
WHOLE = View((), 0)


class Observer:
    def __init__(self, call: CommandLine, scan: Scan) -> None:
        self.call = call
        self.scan = scan
        self.tree = scan.tree
        self.ended = call.status is not None and call.status not in KILLED
        self.split = OutputSplit(scan.script.every_command(), clean(call.output))
        self.runners = [(command, runner) for command in self.split.commands if (runner := runners.runner_of(command))]
        # Under pre-commit, the name on the line that reports each command's hook.
        self._titles = {
            inner.node: hook.task.title
            for hook in self.split.commands
            if hook.task and hook.task.title
            for inner in hook.and_inner()
        }
        in_output = Sections(scan, self.split, call.status)
        sections = [self._read(self._find_log(found) or in_output.find(found)) for found in scan.found]
        self.sections = [_unless_anothers(section, sections) for section in sections]

    @cached_property
    def suspects(self) -> set[int]:
        """The nodes whose failure would have given the call its status, if that is not zero."""
        script = self.scan.script
        states = script.circuit.solve([Fact(script.node, SUCCEEDED)]) if self.call.status else []
        return {node for node, possible in enumerate(states) if possible.isdisjoint(DID_FAIL)}

    @property
    def status_shows_a_fault(self) -> bool:
        """That of a closing `grep` only says that it printed nothing."""
        may_be_greps = self.call.status == NO_MATCH and self.scan.script.commands[-1].argv[0] in GREPS
        return bool(self.call.status) and not may_be_greps

    def ran_to_its_end(self, command: Command) -> bool:
        return self.ended and not command.may_be_killed and not (self.split.is_cut and self.call.status)

    def _find_log(self, found: Found) -> Section | None:
        """Return the file that the check's output went to, unless the call shows all of that anyway."""
        command = found.command
        stdout = command.streams.stdout
        logs = [outlet.file for outlet in stdout if not outlet.filters and files.written_by(self.call, outlet.file)]
        shown = self.split.shown(command, stdout)
        if not logs or (shown and shown.filters in ((), (("cat",),))):
            return None
        others = (other.command for other in self.scan.found if other.command is not command)
        is_shared = any(other.streams.stdout == stdout for other in others)
        stderr = WHOLE if command.streams.stderr == stdout else None
        return Section(found, files.read_log(logs[0]), WHOLE, stderr, shares_text=is_shared, is_alone=not is_shared)

    def _read(self, section: Section) -> Section:
        """Read the tool's own words. Where they say too little, go by the runner's, or by a JUnit report."""
        check, command = section.found[:2]
        if section.stdout or section.stderr:
            section = self._read_text(section)
        report = section.report
        title = self._titles.get(command.node)
        if title and not report.failed and (reported := runners.report_on(title, self.split.lines)):
            return section._replace(report=reported, reader=Reader(), stdout=WHOLE, trouble="")
        if check.reports and not (report.passed or report.failures):
            written = files.read_reports(check, self.call)
            if written.failed or (written.shows_a_run() and not report.shows_a_run() and self.ended):
                return section._replace(report=written, reader=Reader())
        return section

    def _read_text(self, section: Section) -> Section:
        check, readers = readers_for(section.found.check, section.text, self.tree)
        readings = [(read_output(check, reader, section.text, self.tree), reader) for reader in readers]
        report, reader = max(readings, key=lambda reading: _rank(reading[0]))
        if len(readers) > 1:  # a guess at the tool: trust only what it says outright
            report = report._replace(broken=False)
            reader = reader if report.shows_a_run() else Reader()
        if report.passed and not (section.stdout or section.is_alone):
            report = Report()
        trouble = "" if report.passed or report.failed else _find_trouble(section)
        return section._replace(report=report, reader=reader, trouble=trouble)


def _rank(report: Report) -> tuple[int, ...]:
    return report.failed, len(report.failures), report.passed, report.empty


def _find_trouble(section: Section) -> str:
    command = section.found.command
    words = (*section.found.typed.split()[:1], *command.typed.split()[:3], *command.argv[:1])
    names = [program_of(word) for word in words]
    for line in runners.trouble_in(section.text):
        if section.is_alone or not command.argv or any(name in line for name in names):
            return line
    return ""


def _unless_anothers(section: Section, sections: list[Section]) -> Section:
    """`go vet` words its findings as `go build` does, but without the line that would head the compiler's."""
    if section.report.failures and section.reader.failed and not section.report.summary:
        others = (other for other in sections if not other.reader.failed and other.text == section.text)
        if any(other.report.failures == section.report.failures for other in others):
            return section._replace(report=Report())
    return section
