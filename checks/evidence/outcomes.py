"""Weighs a call's exit status and output, and gives each of its checks an outcome."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from checks.evidence import files, runners
from checks.evidence.filters import View
from checks.evidence.output import Report, clean, matches, read_output, without_prefixes
from checks.evidence.readers import readers_for
from checks.evidence.screen import QUIET, Screen, Shown, files_read
from checks.model import Call, Outcome
from checks.shell.prefixes import program_of
from checks.shell.script import Command, Script
from checks.shell.statuses import DID_FAIL, FAILED, NOT_RUN, OK, RAN, SKIPPED, SUCCEEDED, Fact, States
from checks.survey import Found
from checks.tools import Reader
from checks.tree import Tree

KILLED = (124, 130, 137, 143)
# These succeed, unless they complain.
DEPENDABLE = (QUIET - {"test", ":", "true"}) | {
    "echo",
    "printf",
    "pwd",
    "head",
    "tail",
    "cat",
    "tee",
    "sort",
    "wc",
}


class Observed(NamedTuple):
    """What the output holds of one check."""

    report: Report = Report()
    reader: Reader = Reader()
    text: str = ""
    stdout: View | None = None
    stderr: View | None = None
    trouble: str = ""
    shares_text: bool = False  # with another check
    is_alone: bool = False  # nothing else could have printed the text


class Ending(NamedTuple):
    outcome: Outcome
    evidence: str
    report: Report = Report()
    all_failures_named: bool = False


class Witness:
    def __init__(self, call: Call, script: Script, found: list[Found], tree: Tree) -> None:
        self.call, self.script, self.found, self.tree = call, script, found, tree
        self.screen = Screen(script.every_command(), clean(call.output))
        self.ended = call.status is not None and call.status not in KILLED
        self.observed = [self._observe(each) for each in found]
        self.states = script.circuit.solve(list(self._facts()))

    def succeeded(self, command: Command) -> bool:
        return self.states[command.gate] == {OK}

    def ending(self, number: int) -> Ending | None:
        """None for a check that did not run."""
        found, seen = self.found[number], self.observed[number]
        states, report = self._states_of(found), seen.report
        succeeded = states == {OK} and found.check.trusts_status
        if states == NOT_RUN or (SKIPPED in states and self._is_doubtful() and not report.shows_a_run()):
            return None
        if report.failed and not (succeeded and (report.ends_well or seen.shares_text)):
            return Ending(Outcome.FAILED, report.summary or "failed", report, self._names_all(seen))
        if report.broken or (seen.trouble and not report.passed and not (succeeded and seen.shares_text)):
            return Ending(Outcome.UNKNOWN, f"it did not run: {report.summary or seen.trouble[:80]}")
        if report.empty and (seen.reader.closes or (seen.stdout and seen.stdout.is_whole())):
            return Ending(Outcome.UNKNOWN, "it found nothing to check")
        if states == {FAILED}:
            return Ending(Outcome.FAILED, "a non-zero exit status")
        if succeeded or self._passed_by_output(found, seen):
            return Ending(
                Outcome.PASSED,
                report.summary if report.passed else "exit status 0" if succeeded else "no errors",
            )
        return Ending(Outcome.UNKNOWN, self._what_hid_it(found, seen))

    def _states_of(self, found: Found) -> States:
        """A task that is named after the step has done what it should, whichever branches it took."""
        states = self.states[found.command.gate]
        if found.named_task and self.succeeded(found.named_task) and states == {OK, SKIPPED}:
            return frozenset({OK})
        return states

    def _is_doubtful(self) -> bool:
        return bool(self.call.status) or any(seen.report.failed for seen in self.observed)

    def _observe(self, found: Found) -> Observed:
        command, screen = found.command, self.screen
        out, err = (
            screen.shown(command, command.streams.stdout),
            screen.shown(command, command.streams.stderr),
        )
        logs = [o.file for o in command.streams.stdout if not o.filters and files.written_by(self.call, o.file)]
        if logs and not (out and out.filters in ((), (("cat",),))):
            whole = View((), 0)
            merged = command.streams.stdout == command.streams.stderr
            seen = Observed(text=files.read_log(logs[0]), stdout=whole, stderr=whole if merged else None)
            seen = seen._replace(is_alone=not any(self._shares_log(found, each) for each in self.found))
            seen = self._read(found, seen._replace(shares_text=not seen.is_alone))
        else:
            seen = self._read(found, self._share(found, out, err)) if out or err else Observed()
        if found.check.reports and not (seen.report.passed or seen.report.failures):
            report = files.read_reports(found.check, self.call)
            if report.failed or (report.passed and not seen.report.shows_a_run() and self.ended):
                return seen._replace(report=report, reader=Reader())
        return seen

    def _shares_log(self, one: Found, other: Found) -> bool:
        return one.command is not other.command and one.command.streams.stdout == other.command.streams.stdout

    def _share(self, found: Found, out: Shown | None, err: Shown | None) -> Observed:
        screen = self.screen
        start, end = span = screen.span(out.by if out else found.command)
        text = without_prefixes(screen.text(start, end))
        others = [each for each in self.found if self._speaks_in(each, span) and each.command is not found.command]
        twins = [
            each for each in self.found if each is found or (each in others and each.check.tool == found.check.tool)
        ]
        if len(twins) > 1 and found.check.reader and found.check.reader.closes:
            parts = _split(found.check.reader, text)
            if len(parts) == len(twins):
                text, others = parts[twins.index(found)], [each for each in others if each not in twins]
            elif not matches(found.check.reader.failed, text) and not (
                out and View(out.filters, end - start).keeps_the_end()
            ):
                text = ""
        cut = (("tail",) if self.call.status == 0 else ("the client",),) * screen.is_cut
        lines = 10**9 if cut else end - start
        stdout, stderr = (way and View(way.filters + cut, lines) for way in (out, err))
        own = list(found.command.and_inner()) + ([out.by] if out else [])
        strangers = [each for each in screen.speakers(span) if each not in own]
        if not out or (stdout and not stdout.keeps_the_end() and any(any(files_read(each)) for each in strangers)):
            stdout = None  # any summary here could be from an older log
        return Observed(text=text, stdout=stdout, stderr=stderr, shares_text=bool(others), is_alone=not strangers)

    def _speaks_in(self, found: Found, span: tuple[int, int]) -> bool:
        way = self.screen.shown(found.command, found.command.streams.stdout)
        return way is not None and self.screen.span(way.by) == span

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

    def _facts(self) -> Iterator[Fact]:
        yield Fact(self.script.gate, (DID_FAIL if self.call.status else SUCCEEDED) if self.ended else RAN)
        for found, seen in zip(self.found, self.observed, strict=True):
            if seen.report.failed and not seen.report.ends_well and not seen.shares_text:
                yield Fact(found.command.gate, DID_FAIL if found.check.trusts_status else RAN)
        yield from (fact for fact in self.screen.facts if self.ended or fact.states != NOT_RUN)
        for command in self.screen.commands:
            if command.argv[:1] and command.argv[0] in DEPENDABLE:
                yield Fact(command.gate, DID_FAIL if self._complains(command) else SUCCEEDED | NOT_RUN)
            elif runner := runners.runner_of(command):
                yield from self._runner_facts(command, runner)
        yield from self._facts_from_reports()

    def _facts_from_reports(self) -> Iterator[Fact]:
        pairs = list(zip(self.found, self.observed, strict=True))
        for found, seen in pairs:
            twins = any(f is not found and f.check.tool == found.check.tool and s.text == seen.text for f, s in pairs)
            if seen.report.shows_a_run() and not twins and (found.check.reader or not seen.shares_text):
                yield Fact(found.command.gate, RAN)
            if seen.report.failed and not seen.report.ends_well and found.check.trusts_status:
                yield Fact(found.command.gate, DID_FAIL | NOT_RUN)
        for span in {self.screen.span(command) for command in self.screen.commands}:
            speakers, text = self.screen.speakers(span), self.screen.text(*span)
            if len(speakers) == 1 and not runners.is_only_noise(text, "\0") and self.call.status == 0:
                if not runners.trouble_in(text) and not any(
                    c.argv[0] in DEPENDABLE and self._complains(c) for c in self.screen.commands if c.argv
                ):
                    yield Fact(speakers[0].gate, RAN)

    def _complains(self, command: Command) -> bool:
        program, operand = command.argv[0], command.argv[-1]
        lines = (line for line in self.screen.lines if operand in line or program in ("cd", "pushd"))
        named = rf"(?:^|[: ]){re.escape(program)}:(?:\d+:)? |sh: .*{re.escape(operand[:200])}: No such file"
        return any(
            re.search(named, line) and re.search(r"(?i)no such|can't|cannot|denied|not a dir", line) for line in lines
        )

    def _runner_facts(self, command: Command, runner: runners.Runner) -> Iterator[Fact]:
        span = self.screen.span(command)
        text = self.screen.text(*span)
        peers = [c for c in self.screen.commands if runners.runner_of(c) is runner and self.screen.span(c) == span]
        marks = matches((runner.failed,), text)
        if any(len(peers) == 1 or runners.names_a_task_of(mark, command) for mark in marks):
            yield Fact(command.gate, DID_FAIL)
        elif runner.passed and len(matches((runner.passed,), text)) >= len(peers) and not marks:
            yield Fact(command.gate, SUCCEEDED)
        elif all(any(runners.names_a_task_of(mark, peer) for peer in peers) for mark in marks):
            ways = [self.screen.shown(command, route) for route in command.streams[:2]]
            shows_its_end = all(
                way and way.by is command and View(way.filters, span[1] - span[0]).keeps_the_end() for way in ways
            )
            speaks = runner.always_says and not set(runner.silenced_by.split()) & set(command.argv)
            if (
                speaks
                and shows_its_end
                and text.strip()
                and self._ran_to_its_end(command)
                and not runners.trouble_in(text)
            ):
                yield Fact(command.gate, SUCCEEDED | NOT_RUN)

    def _ran_to_its_end(self, command: Command) -> bool:
        return self.ended and not command.may_be_killed and not (self.screen.is_cut and self.call.status)

    def _passed_by_output(self, found: Found, seen: Observed) -> bool:
        if seen.report.passed and seen.reader.closes:
            return bool(found.check.reader) or not (seen.stdout and seen.stdout.may_cut_the_end())
        marks = seen.reader.marks
        view = seen.stderr if marks and marks.on_stderr else seen.stdout
        if not marks or not view or not all(view.lets_through(s, varies=not marks.clean_end) for s in marks.samples):
            return False
        if marks.clean_end and (seen.report.passed or seen.report.empty):
            return self.ended and not (found.command.may_be_killed and not view.is_whole() and not seen.report.passed)
        if not self._ran_to_its_end(found.command) or SKIPPED in self._states_of(found) or not seen.stderr:
            return False
        if marks.clean_end and view.keeps_the_end():
            ends = matches((marks.clean_end,), seen.text)
            return bool(ends) and (not seen.is_alone or runners.is_only_noise(seen.text[ends[-1].end() :], "\0"))
        return not seen.is_alone or runners.is_only_noise(seen.text, found.command.typed)

    def _names_all(self, seen: Observed) -> bool:
        report = seen.report
        if report.stopped or not report.failures:
            return False
        if report.total is not None:
            return len(report.failures) >= report.total
        return bool(seen.stdout and seen.stdout.is_whole() and seen.stderr and self.ended)

    def _what_hid_it(self, found: Found, seen: Observed) -> str:
        if not self.ended:
            return "it was not seen to end"
        if not found.check.trusts_status:
            return "it was told to exit with zero"
        if lossy := seen.stdout.lossy() if seen.stdout else []:
            return f"{' | '.join(each[0] for each in lossy)} hid the result"
        return "its exit status was hidden" if seen.stdout else "its output and exit status were hidden"


def _split(reader: Reader, text: str) -> list[str]:
    """One part for each run of the same tool, up to its summary. Summary lines close together are one."""
    ends = [match.end() for match in matches(reader.passed + reader.failed + reader.warned + reader.empty, text)]
    starts = [0, *ends]
    return [text[start:end] for start, end in zip(starts, ends, strict=False)]
