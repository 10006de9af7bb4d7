"""The judge. Every hook and every command that says what is verified comes here."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from checks import file_table
from checks.evidence.credit import counts_for
from checks.model import STEPS, Run, Step
from checks.prose.claims import claims_in
from verifier.entries import Change, Entry, Prompt, Ruling, StopEntry
from verifier.judge import findings
from verifier.judge.failed_checks import FailedCheck, failed_checks
from verifier.judge.false_claims import false_claims
from verifier.judge.findings import Finding, Kind
from verifier.judge.owed import Code, Owed
from verifier.judge.red_tests import with_red_tests_expected
from verifier.judge.step_status import State, StepStatus, status_of
from verifier.judge.timeline import Timeline
from verifier.judge.unreadable import unreadable_files
from verifier.judge.workspaces import with_root_steps
from verifier.policy.values import Policy
from verifier.values import MAIN

ADMISSION = r"(?im)^[\W_\d]{0,12}not verified[*_`\s]*[:：][*_`\s]*(?P<reason>.*)"


class Stop(NamedTuple):
    root: str
    folder: str  # where the agent's shell is
    agent: str = MAIN
    parent: str = MAIN
    final_message: str = ""
    has_shell: bool = True
    running: tuple[Run, ...] = ()  # checks in the background
    awaits_subagent: bool = False
    foreign_roots: Collection[str] = ()  # worktrees that subagents had to themselves
    findings: tuple[Finding, ...] = ()  # those that only git can show


class Verdict(NamedTuple):
    ruling: Ruling
    stop: Stop
    paths: tuple[str, ...] = ()  # the changed files that owe a step
    statuses: tuple[StepStatus, ...] = ()
    findings: tuple[Finding, ...] = ()
    excused: tuple[str, ...] = ()
    uncompared: tuple[str, ...] = ()  # those of `paths` that were past a limit, and so count as code
    is_news: bool = True  # false where the person has been told already, or wants to be told nothing
    is_quiet: bool = False  # a plain pass gets no line

    @property
    def missing(self) -> list[StepStatus]:
        return [status for status in self.statuses if status.is_missing]

    @property
    def waived(self) -> list[StepStatus]:
        """The owed steps that the person asked to leave out, and that have not passed."""
        return [status for status in self.statuses if status.state is State.WAIVED]

    @property
    def open_findings(self) -> list[Finding]:
        """All but those that the person is only told of."""
        return [finding for finding in self.findings if finding.blocks]

    @property
    def excuse(self) -> str:
        """What the agent wrote after "Not verified:"."""
        admission = re.search(ADMISSION, self.stop.final_message)
        return admission["reason"].strip("*_ \r") if admission else ""

    @property
    def is_verified(self) -> bool:
        """Every owed step has passed, and no finding is open. The hooks and every command go by this."""
        return self.ruling in (Ruling.VERIFIED, Ruling.WAIVED)

    def as_entry(self, time: float) -> StopEntry:
        return StopEntry(
            time,
            self.stop.agent,
            self.ruling,
            parent=self.stop.parent,
            paths=self.paths,
            findings=tuple(finding.key for finding in self.findings),
            excused=self.excused,
        )


def judge(entries: Sequence[Entry], stop: Stop, policy: Policy, code: Code) -> Verdict:
    timeline = Timeline(answered_for(entries, stop), stop.agent, code.present)
    excused = tuple(sorted(timeline.excused))
    if timeline.prompt.is_waived or policy.mode == "off":
        return Verdict(Ruling.WAIVED, stop, excused=excused)
    owed = Owed(timeline, code, policy)
    statuses = with_red_tests_expected([status_of(step, owed) for step in sorted(owed.steps, key=_in_order)], owed)
    paths, told_of = owed.paths, []
    has_red_tests = any(status.expected for status in statuses)
    for check in failed_checks(owed):
        is_agents = check.is_agents and not has_red_tests
        if is_agents and check.step and not any(status.step == check.step for status in statuses):
            statuses.append(StepStatus(check.step, State.FAILED, check.run, failures=check.failures))
            paths = sorted({*paths, *_suspects(check, owed)})
        else:
            told_of.append(_as_finding(check, blocks=is_agents and not _is_waived(check.run.step, timeline.prompt)))
    statuses = [_unless_waived(_unless_running(status, stop), timeline.prompt) for status in statuses]
    statuses = with_root_steps(statuses, owed)
    found = (
        *_false_claims(stop, statuses, owed),
        *findings.trespasses(owed),
        *findings.weakened(owed),
        *findings.old_failures_nearby(statuses, owed),
        *findings.untested(owed),
        *unreadable_files(owed),
        *told_of,
        *stop.findings,
    )
    verdict = Verdict(Ruling.VERIFIED, stop, tuple(paths), tuple(statuses), findings=found, excused=excused)
    if verdict.missing:
        verdict = verdict._replace(uncompared=tuple(filter(owed.is_past_limits, paths)))
    is_quiet = policy.quiet or stop.agent != MAIN
    return _rule(verdict._replace(is_news=policy.mode != "audit", is_quiet=is_quiet), owed, policy)


def _rule(verdict: Verdict, owed: Owed, policy: Policy) -> Verdict:
    stop, timeline = verdict.stop, owed.timeline
    untold = [each for each in verdict.open_findings if each.kind is Kind.CLAIM or each.key not in timeline.told]
    if not verdict.missing and not untold:
        if any(status.state is State.RUNNING for status in verdict.statuses):
            return verdict._replace(ruling=Ruling.DEFERRED)
        return verdict._replace(ruling=Ruling.WAIVED if verdict.waived else Ruling.VERIFIED)
    if stop.awaits_subagent:
        return verdict._replace(ruling=Ruling.DEFERRED)
    is_left_to_parent = stop.agent != MAIN and not stop.has_shell
    if is_left_to_parent or _is_owed_from_earlier(verdict, untold, owed):
        return verdict._replace(ruling=Ruling.CARRIED, is_news=verdict.is_news and not timeline.knows_what_is_owed)
    if policy.mode in ("audit", "warn"):
        return verdict._replace(ruling=Ruling.AUDITED if policy.mode == "audit" else Ruling.WARNED)
    if re.search(ADMISSION, stop.final_message) and _may_be_excused(verdict, untold, timeline):
        excused = {*verdict.excused, *(_key(status.step) for status in verdict.missing)}
        return verdict._replace(ruling=Ruling.RELEASED, excused=tuple(sorted(excused)))
    is_released = not stop.has_shell or timeline.blocks >= policy.max_blocks
    return verdict._replace(ruling=Ruling.RELEASED if is_released else Ruling.BLOCKED)


def _is_owed_from_earlier(verdict: Verdict, untold: Sequence[Finding], owed: Owed) -> bool:
    if verdict.stop.agent != MAIN or owed.is_of_this_turn() or any(each.kind is Kind.CLAIM for each in untold):
        return False
    is_only_owed_steps = not untold and all(status.step in owed.steps for status in verdict.missing)
    return is_only_owed_steps or not set(owed.changed) & set(owed.differing(owed.timeline.at_prompt))


def _may_be_excused(verdict: Verdict, untold: Sequence[Finding], timeline: Timeline) -> bool:
    was_tried = all(status.was_tried or _key(status.step) in timeline.excused for status in verdict.missing)
    return timeline.blocks > 0 or (was_tried and not untold)


def _false_claims(stop: Stop, statuses: Sequence[StepStatus], owed: Owed) -> Iterable[Finding]:
    if (stop.agent != MAIN and not stop.has_shell) or not (claims := claims_in(stop.final_message)):
        return ()
    if owed.timeline.prompt.shows_a_pass and not owed.is_of_this_turn():
        return ()
    projects = owed.code.projects(stop.root)
    steps = [*owed.steps, *(step for project in projects.around(stop.folder) for step in project.steps)]
    steps = steps or [step for project in projects.all() for step in project.steps]
    return false_claims(claims, steps, statuses, owed, projects)


def _suspects(check: FailedCheck, owed: Owed) -> list[str]:
    named = [failure.path for failure in check.failures if failure.path in owed.changed]
    return named or [path for path in owed.changed if not file_table.is_inert(path)] or owed.changed


def _as_finding(check: FailedCheck, blocks: bool) -> Finding:
    path = next((failure.path for failure in check.failures if failure.path), "")
    return Finding(Kind.FAILED_CHECK, path, check.run.command, run=check.run, blocks=blocks)


def _is_waived(name: str, prompt: Prompt) -> bool:
    """To waive all that can be named is to waive the policy's own steps too."""
    return name in prompt.waived_steps or set(STEPS) <= set(prompt.waived_steps)


def _unless_waived(status: StepStatus, prompt: Prompt) -> StepStatus:
    """A waived step keeps its run only where that failed."""
    if not status.is_missing or not _is_waived(status.step.name, prompt):
        return status
    return (
        status._replace(state=State.WAIVED) if status.state is State.FAILED else StepStatus(status.step, State.WAIVED)
    )


def _unless_running(status: StepStatus, stop: Stop) -> StepStatus:
    running = [run for run in stop.running if counts_for(run, status.step)]
    return StepStatus(status.step, State.RUNNING, running[0]) if running and status.is_missing else status


def answered_for(entries: Sequence[Entry], stop: Stop) -> Iterator[Entry]:
    """Anyone's runs count, but only the changes of the agent and of its subagents in its own worktrees."""
    family = {stop.agent}
    for entry in reversed(entries):  # a subagent stops before its parent does
        if isinstance(entry, StopEntry) and entry.parent in family:
            family.add(entry.agent)
    worked_in = {entry.root for entry in entries if isinstance(entry, Change) and entry.agent == stop.agent}
    foreign = set(stop.foreign_roots) - worked_in - {stop.root}
    for entry in entries:
        is_family = stop.agent == MAIN or entry.agent in family
        if not isinstance(entry, Change | StopEntry) or (is_family and getattr(entry, "root", "") not in foreign):
            yield entry


def _in_order(step: Step) -> tuple[str, int, str]:
    return step.project, (*STEPS, step.name).index(step.name), step.name


def _key(step: Step) -> str:
    return f"{step.name} {step.type} {step.project}"
