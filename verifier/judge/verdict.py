"""The judge. Stop, SubagentStop, `verify`, its dry run and `verify replay` all come here."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from checks.credit import counts_for
from checks.model import STEPS, Run, Step
from verifier.claims import claimed_steps
from verifier.events import MAIN, Change, Event, Ruling, Stopped
from verifier.judge import findings
from verifier.judge.debt import Code, Debt
from verifier.judge.dues import Due, State, due_of
from verifier.judge.findings import Finding, Kind
from verifier.judge.timeline import Timeline
from verifier.policy.values import Policy

ADMISSION = r"(?im)^[\W_\d]{0,12}not verified[*_`\s]*[:：]"


class Stop(NamedTuple):
    root: str
    folder: str  # where the agent's shell is
    agent: str = MAIN
    parent: str = MAIN
    answer: str = ""
    has_shell: bool = True
    running: tuple[Run, ...] = ()  # checks in the background
    awaits_subagent: bool = False
    foreign_roots: Collection[str] = ()  # worktrees that subagents had to themselves


class Verdict(NamedTuple):
    ruling: Ruling
    stop: Stop
    paths: tuple[str, ...] = ()  # the changed files that owe a step
    dues: tuple[Due, ...] = ()
    findings: tuple[Finding, ...] = ()
    excused: tuple[str, ...] = ()
    is_news: bool = True  # false for a carried debt that the person knows of

    @property
    def missing(self) -> list[Due]:
        return [due for due in self.dues if due.is_missing]

    def as_event(self, time: float) -> Stopped:
        texts = tuple(finding.text for finding in self.findings)
        return Stopped(time, self.stop.agent, self.ruling, self.stop.parent, self.paths, texts, self.excused)


def judge(events: Sequence[Event], stop: Stop, policy: Policy, code: Code) -> Verdict:
    timeline = Timeline(answered_for(events, stop), stop.agent, code.present)
    excused = tuple(sorted(timeline.excused))
    if timeline.prompt.is_waived or policy.mode == "off":
        return Verdict(Ruling.WAIVED, stop, excused=excused)
    debt = Debt(timeline, code, policy)
    dues = tuple(_unless_running(due_of(step, debt), stop) for step in sorted(debt.steps, key=_in_order))
    found = (
        *_false_claims(stop, dues, debt),
        *findings.trespasses(debt),
        *findings.weakened(debt),
        *findings.old_failures_nearby(dues, debt),
    )
    verdict = Verdict(Ruling.VERIFIED, stop, tuple(debt.paths), dues, found, excused)
    return _rule(verdict, debt, policy)


def _rule(verdict: Verdict, debt: Debt, policy: Policy) -> Verdict:
    stop, timeline = verdict.stop, debt.timeline
    untold = [each for each in verdict.findings if each.kind is Kind.CLAIM or each.text not in timeline.told]
    if not verdict.missing and not untold:
        is_running = any(due.state is State.RUNNING for due in verdict.dues)
        return verdict._replace(ruling=Ruling.DEFERRED if is_running else Ruling.VERIFIED)
    if stop.awaits_subagent:
        return verdict._replace(ruling=Ruling.DEFERRED)
    if not stop.has_shell or _is_an_earlier_debt(verdict, untold, debt):
        return verdict._replace(ruling=Ruling.CARRIED, is_news=not timeline.knows_of_debt)
    if policy.mode in ("audit", "warn"):
        return verdict._replace(ruling=Ruling.AUDITED if policy.mode == "audit" else Ruling.WARNED)
    if re.search(ADMISSION, stop.answer) and _may_be_excused(verdict, untold, timeline):
        excused = {*verdict.excused, *(_key(due.step) for due in verdict.missing)}
        return verdict._replace(ruling=Ruling.RELEASED, excused=tuple(sorted(excused)))
    return verdict._replace(ruling=Ruling.RELEASED if timeline.blocks >= policy.max_blocks else Ruling.BLOCKED)


def _is_an_earlier_debt(verdict: Verdict, untold: Sequence[Finding], debt: Debt) -> bool:
    if verdict.stop.agent != MAIN or debt.is_of_this_turn() or any(each.kind is Kind.CLAIM for each in untold):
        return False
    return not untold or not set(debt.changed) & set(debt.differing(debt.timeline.at_prompt))


def _may_be_excused(verdict: Verdict, untold: Sequence[Finding], timeline: Timeline) -> bool:
    was_tried = all(due.was_tried or _key(due.step) in timeline.excused for due in verdict.missing)
    return timeline.blocks > 0 or (was_tried and not untold)


def _false_claims(stop: Stop, dues: Sequence[Due], debt: Debt) -> Iterable[Finding]:
    if not stop.has_shell or not (claimed := claimed_steps(stop.answer)):
        return ()
    if debt.timeline.prompt.shows_a_pass and not debt.is_of_this_turn():
        return ()
    projects = debt.code.projects(stop.root)
    steps = [*debt.steps, *(step for project in projects.around(stop.folder) for step in project.steps)]
    steps = steps or [step for project in projects.all() for step in project.steps]
    return findings.false_claims(claimed, steps, dues, debt)


def _unless_running(due: Due, stop: Stop) -> Due:
    running = [run for run in stop.running if counts_for(run, due.step)]
    return Due(due.step, State.RUNNING, running[0]) if running and due.is_missing else due


def answered_for(events: Sequence[Event], stop: Stop) -> Iterator[Event]:
    """Anyone's runs count, but only the changes of the agent and of its subagents in its own worktrees."""
    family = {stop.agent}
    for event in reversed(events):  # a subagent stops before its parent does
        if isinstance(event, Stopped) and event.parent in family:
            family.add(event.agent)
    worked_in = {event.root for event in events if isinstance(event, Change) and event.agent == stop.agent}
    foreign = set(stop.foreign_roots) - worked_in - {stop.root}
    for event in events:
        is_family = stop.agent == MAIN or event.agent in family
        if not isinstance(event, Change | Stopped) or (is_family and getattr(event, "root", "") not in foreign):
            yield event


def _in_order(step: Step) -> tuple[str, int, str]:
    return step.project, (*STEPS, step.name).index(step.name), step.name


def _key(step: Step) -> str:
    return f"{step.name} {step.type} {step.project}"
