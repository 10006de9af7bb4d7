"""A block's reason for the agent, and where a step stands in words."""

from collections.abc import Sequence

from checks.evidence.comparison import is_met_by_own_command, list_dropped
from checks.model import LINT, Failure, OutcomeReason, Step
from checks.paths import shown
from verifier.judge.step_status import State, StepStatus
from verifier.judge.verdict import Verdict
from verifier.report.evidence import in_words
from verifier.report.findings import ADVICE, finding_text, merged, name_of
from verifier.report.quoting import command_from, prose
from verifier.secrets import masked
from verifier.values import MAIN, MAX_COMPARED_FILES, MAX_READ_BYTES

MAX_REASON_CHARACTERS = 1_499
MAX_COMMAND_CHARACTERS = 600
MAX_NAMES = 5
MAX_LINES = 40
MAX_STEP_CHARACTERS = 40
MAX_NAME_CHARACTERS = 140
FINDING_CHARACTERS_PER_NAME = 200
WAY_OUT = 'If a step cannot or should not be run, end with a line that starts "Not verified:" and says why.'


def reason(verdict: Verdict) -> str:
    """Where it is too long, it names fewer files and tests, and then lists fewer lines."""
    for names in (MAX_NAMES, 2, 1):
        lines = _lines(verdict, names)
        if len(text := _framed(verdict, lines, names)) <= MAX_REASON_CHARACTERS:
            return text
    for kept in reversed(range(min(len(lines), MAX_LINES))):
        text = _framed(verdict, [*lines[:kept], f"- and {len(lines) - kept} more"], 1)
        if len(text) <= MAX_REASON_CHARACTERS:
            break
    return text


def _lines(verdict: Verdict, names: int) -> list[str]:
    limit = FINDING_CHARACTERS_PER_NAME * names
    findings = merged(verdict.open_findings)
    found = [f"- {finding.kind}: {prose(finding_text(finding, verdict.stop.root), limit)}" for finding in findings]
    return [*step_lines(verdict, names), *found]


def step_lines(verdict: Verdict, names: int) -> list[str]:
    """One for each command that is missing."""
    stop = verdict.stop
    commands: dict[str, StepStatus] = {}
    for status in verdict.missing:
        commands.setdefault(command_from(stop.folder, status.root_step or status.to_run), status)
    return [_step_line(status, command, stop.root, names) for command, status in commands.items()]


def _step_line(status: StepStatus, command: str, root: str, names: int) -> str:
    command = command if len(command) <= MAX_COMMAND_CHARACTERS else "verify"
    return f"- {prose(status.step.name, MAX_STEP_CHARACTERS)}: `{command}` ({why(status, root, names)})"


def _framed(verdict: Verdict, lines: Sequence[str], names: int) -> str:
    advice = [ADVICE[finding.kind] for finding in verdict.open_findings]
    if verdict.missing:
        changed = listing([shown(path, verdict.stop.root) for path in verdict.paths], min(names, 3))
        opening = f"Not done: {changed} changed, and these steps have not passed since."
        if verdict.uncompared:
            opening += f" {_past_limits(verdict)}"
        advice.insert(0, "Run them, or `verify` for all at once, and fix what fails.")
    else:
        opening = "Not done: look at this first."
    answer = "answer" if verdict.stop.agent == MAIN else "report"
    closing = " ".join([*dict.fromkeys(advice), f"Then give your full {answer} again: it replaces the last."])
    if verdict.missing:
        closing += f"\n{WAY_OUT}"
    return "\n".join([opening, *lines, closing])


def _past_limits(verdict: Verdict) -> str:
    files = listing([shown(path, verdict.stop.root) for path in verdict.uncompared], 1)
    limits = f"{MAX_COMPARED_FILES:,} changed files of up to {MAX_READ_BYTES // 1000} kB"
    return f"Any change to {files} counts as code, since comments are told apart in only {limits}."


def why(status: StepStatus, root: str, names: int = MAX_NAMES) -> str:
    return ": ".join(filter(None, (status.state, evidence(status, root, names))))


def evidence(status: StepStatus, root: str, names: int = MAX_NAMES) -> str:
    paths = listing([shown(path, root) for path in status.paths], names)
    match status.state:
        case State.NOT_RUN | State.STALE:
            return _why_it_is_due(status, paths)
        case State.NARROW:
            return _left_out(status, paths, names)
        case State.FAILED if status.failures:
            return failure_names(status.failures, status.step, root, names) + _where_met(status)
        case State.FAILED if status.old and status.run and status.run.basis is OutcomeReason.HALTED:
            return prose(in_words(status.run))
        case State.FAILED if status.old:
            hint = "run it on the changed files alone" if status.step.kind == LINT else "show them all"
            return f"the failures shown are old, but the list is incomplete; {hint}"
        case State.PASSED if status.old or status.expected:
            return "but for old failures" if status.old else "but for new tests"
        case State.WAIVED:
            return "its last run failed" if status.run else ""
        case State.RUNNING:
            return "in the background"
        case _:
            return prose(in_words(status.run)) if status.run else ""


def _why_it_is_due(status: StepStatus, paths: str) -> str:
    if status.missing_half:
        return prose(status.missing_half)
    if status.state is State.STALE and status.run and status.run.in_image:
        return f"it ran in an image that was built before {paths} changed"
    if status.state is State.STALE:
        return f"{paths} changed after it ran"
    return "" if status.step.is_runnable else "`verify` leaves this one to you"


def _where_met(status: StepStatus) -> str:
    """Name the command that met a failure, where the step's own would pass it by."""
    run = status.run
    if not run or is_met_by_own_command(status.failures[-1], run, status.step):
        return ""
    return f"; only `{prose(masked(run.command), MAX_NAME_CHARACTERS)}` reaches that, so run it again too"


def _left_out(status: StepStatus, paths: str, names: int) -> str:
    if status.run and (dropped := list_dropped(status.run, status.step)):
        return f"it ran with no {listing(dropped, names)}"
    if status.paths == (status.step.project,):
        return "the whole suite is owed"
    return f"it did not cover {paths}"


def failure_names(failures: Sequence[Failure], step: Step, root: str, names: int) -> str:
    return listing([name_of(failure, step, root) for failure in failures], names)


def listing(names: Sequence[str], limit: int) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(prose(name, MAX_NAME_CHARACTERS) for name in names[:limit]) + more
