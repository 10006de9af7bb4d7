"""What a call's exit status and output say about how its commands ended, the surest first."""

from collections import Counter
from collections.abc import Iterator

from checks.commands.scan import Found
from checks.commands.script import Command
from checks.evidence import runners
from checks.evidence.filters import View
from checks.evidence.observations import Observed, Observer
from checks.evidence.output import matches
from checks.evidence.output_split import QUIET, OutputSplit
from checks.model import LINT, TYPECHECK
from checks.shell.statuses import DID_FAIL, NOT_RUN, RAN, SUCCEEDED, Fact

MAX_OPERAND_CHARACTERS = 200
# These succeed, unless they complain.
DEPENDABLE = (QUIET - {"test", ":", "true"}) | frozenset("echo printf pwd head tail cat tee sort wc".split())


def facts_of(observer: Observer) -> Iterator[Fact]:
    node, split = observer.script.node, observer.split
    if observer.ended and not _may_be_forgiven(observer):
        yield Fact(node, DID_FAIL if observer.call.status else SUCCEEDED)
    else:
        yield Fact(node, RAN)
    failing = [found for found, seen in zip(observer.found, observer.observed, strict=True) if _shows_failure(seen)]
    yield from (_failure_of(found) for found in failing if not has_last_word(found))
    yield from (fact for fact in split.facts if observer.ended or fact.states != NOT_RUN)
    yield from (_failure_of(found) for found in failing if has_last_word(found))
    for command in split.commands:
        if _is_dependable(command):
            yield Fact(command.node, DID_FAIL if _complains(command, split) else SUCCEEDED | NOT_RUN)
        elif runner := runners.runner_of(command):
            yield from _from_runner(command, runner, observer)
    yield from _from_reports(observer)
    if observer.call.status == 0:
        yield from _from_lone_speakers(split)


def has_last_word(found: Found) -> bool:
    """A linter's exit status says which of its findings matter. A wrapper that may end it could pass on another."""
    return found.check.step in (LINT, TYPECHECK) and not found.command.may_be_killed


def _shows_failure(seen: Observed) -> bool:
    return seen.report.failed and not seen.report.ends_well and not seen.shares_text


def _failure_of(found: Found) -> Fact:
    return Fact(found.command.node, DID_FAIL if found.check.trusts_status else RAN)


def _may_be_forgiven(observer: Observer) -> bool:
    """The host goes by the line's last program, whichever command gave the status."""
    call, last = observer.call, observer.script.commands[-1]
    return call.status == 0 and not {last.argv[0], " ".join(last.argv[:2])}.isdisjoint(call.forgiven)


def _from_reports(observer: Observer) -> Iterator[Fact]:
    pairs = list(zip(observer.found, observer.observed, strict=True))
    readers = Counter((found.check.tool, seen.text) for found, seen in pairs)
    for found, seen in pairs:
        twins = readers[found.check.tool, seen.text] > 1
        if seen.report.shows_a_run() and not twins and (found.check.reader or not seen.shares_text):
            yield Fact(found.command.node, RAN)
        if seen.report.failed and not seen.report.ends_well and found.check.trusts_status:
            yield Fact(found.command.node, DID_FAIL | NOT_RUN)


def _from_lone_speakers(split: OutputSplit) -> Iterator[Fact]:
    """Text that only one command can have printed shows that it ran."""
    if any(_is_dependable(command) and _complains(command, split) for command in split.commands):
        return
    for span in {split.span(command) for command in split.commands}:
        speakers, text = split.speakers(span), split.text(*span)
        if len(speakers) == 1 and not runners.is_only_noise(text) and not runners.trouble_in(text):
            yield Fact(speakers[0].node, RAN)


def _is_dependable(command: Command) -> bool:
    return bool(command.argv) and command.argv[0] in DEPENDABLE


def _complains(command: Command, split: OutputSplit) -> bool:
    program, operand = command.argv[0], command.argv[-1][:MAX_OPERAND_CHARACTERS]
    own = split.complaints.get(program, ())
    by_shell = (line for line in split.complaints.get(operand.rpartition(" ")[2], ()) if "sh: " in line)
    is_own = any(operand in line or program in ("cd", "pushd") for line in own)
    return is_own or any(f"{operand}: No such" in line for line in by_shell)


def _from_runner(command: Command, runner: runners.Runner, observer: Observer) -> Iterator[Fact]:
    split = observer.split
    span = split.span(command)
    text = split.text(*span)
    peers = [inner for inner, other in observer.runners if other is runner and split.span(inner) == span]
    marks = matches((runner.failed,), text)
    if any(len(peers) == 1 or runners.names_a_task_of(mark, command) for mark in marks):
        yield Fact(command.node, DID_FAIL)
    elif runner.passed and len(matches((runner.passed,), text)) >= len(peers) and not marks:
        yield Fact(command.node, SUCCEEDED)
    elif all(any(runners.names_a_task_of(mark, peer) for peer in peers) for mark in marks):
        ways = [split.shown(command, route) for route in command.streams[:2]]
        is_end_shown = all(
            way and way.by is command and View(way.filters, span[1] - span[0]).keeps_the_end() for way in ways
        )
        would_say = runner.always_says and not set(runner.silenced_by.split()) & set(command.argv)
        if (
            would_say
            and is_end_shown
            and text.strip()
            and observer.ran_to_its_end(command)
            and not runners.trouble_in(text)
        ):
            yield Fact(command.node, SUCCEEDED | NOT_RUN)
