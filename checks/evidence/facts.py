"""What a call's exit status and output say about how its commands ended, the surest first."""

from collections import Counter
from collections.abc import Iterator

from checks.commands.scan import Found
from checks.commands.script import Command
from checks.evidence import runners
from checks.evidence.commits import find_made_commit
from checks.evidence.filters import View
from checks.evidence.observations import Observer
from checks.evidence.output import matches
from checks.evidence.output_split import QUIET
from checks.model import LINT, TYPECHECK
from checks.shell.statuses import DID_FAIL, NOT_RUN, RAN, SUCCEEDED, Fact

# These succeed, unless they complain.
DEPENDABLE = (QUIET - {"test", ":", "true"}) | frozenset("echo printf pwd head tail cat tee sort wc".split())


def list_facts(observer: Observer) -> Iterator[Fact]:
    split = observer.split
    if observer.ended and not _may_be_forgiven(observer):
        yield Fact(observer.scan.script.node, DID_FAIL if observer.call.status else SUCCEEDED)
    else:
        yield Fact(observer.scan.script.node, RAN)
    failing = [section.found for section in observer.sections if section.report.ends_badly and not section.shares_text]
    yield from (_failure_of(found) for found in failing if not has_last_word(found))
    yield from (fact for fact in split.facts if observer.ended or fact.states != NOT_RUN)
    yield from (_failure_of(found) for found in failing if has_last_word(found))
    if observer.ended and (commit := find_made_commit(observer.scan.script, observer.call.output)):
        yield Fact(commit.node, SUCCEEDED)
    for command in split.commands:
        if command.argv and command.argv[0] in DEPENDABLE and not split.complains(command):
            yield Fact(command.node, SUCCEEDED | NOT_RUN)
    for command, runner in observer.runners:
        yield from _list_runners_facts(command, runner, observer)

    readings = Counter((section.found.check.tool, section.text) for section in observer.sections)
    # Many tools word a finding alike, so one whose own summary shows is believed first.
    for section in sorted(observer.sections, key=lambda section: not section.report.summary):
        check, command = section.found[:2]
        is_its_own = readings[check.tool, section.text] == 1 and (check.reader or not section.shares_text)
        if is_its_own and section.report.shows_a_run():
            yield Fact(command.node, RAN)
        if section.report.ends_badly and check.trusts_status:
            yield Fact(command.node, DID_FAIL | NOT_RUN)


def has_last_word(found: Found) -> bool:
    """A linter's exit status says which of its findings matter. A wrapper that may end it could pass on another."""
    return found.check.step in (LINT, TYPECHECK) and not found.command.may_be_killed


def _failure_of(found: Found) -> Fact:
    return Fact(found.command.node, DID_FAIL if found.check.trusts_status else RAN)


def _may_be_forgiven(observer: Observer) -> bool:
    """The host goes by the line's last program, whichever command gave the status."""
    argv = observer.scan.script.commands[-1].argv
    return observer.call.status == 0 and not {argv[0], " ".join(argv[:2])}.isdisjoint(observer.call.forgiven)


def _list_runners_facts(command: Command, runner: runners.Runner, observer: Observer) -> Iterator[Fact]:
    split = observer.split
    start, end = span = split.span(command)
    text = split.text(start, end)
    peers = [inner for inner, other in observer.runners if other is runner and split.span(inner) == span]
    marks = matches((runner.failed,), text)
    if any(len(peers) == 1 or runners.names_a_task_of(mark, command) for mark in marks):
        yield Fact(command.node, DID_FAIL)
    elif len(matches((runner.passed,), text)) >= len(peers) and not marks:
        yield Fact(command.node, SUCCEEDED)
    elif all(any(runners.names_a_task_of(mark, peer) for peer in peers) for mark in marks):
        ways = [split.shown(command, route) for route in command.streams[:2]]
        is_end_shown = all(way and way.by is command and View(way.filters, end - start).keeps_the_end() for way in ways)
        would_say = runner.always_says and set(runner.silenced_by.split()).isdisjoint(command.argv)
        ended_well = text.strip() and observer.ran_to_its_end(command) and not runners.trouble_in(text)
        has_started = marks or any(section.report.shows_a_run() for section in observer.sections)
        is_in_doubt = command.node in observer.suspects or matches((runners.ANY_ERROR,), text)
        if would_say and is_end_shown and ended_well and (has_started or not is_in_doubt):
            yield Fact(command.node, SUCCEEDED | NOT_RUN)
