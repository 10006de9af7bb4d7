"""A stop: from the host's event to the judge, and its verdict back."""

import time
from collections.abc import Callable

from checks.model import Step
from verifier.deadline import deadline
from verifier.entries import Ruling
from verifier.handlers.finishing import ask_reviewer, format_files
from verifier.hosts.base import Answer, Stopping, TodosChanged
from verifier.hosts.interface import Host
from verifier.judge.step_status import State
from verifier.judge.verdict import Stop, Verdict
from verifier.ledger.calls import BACKGROUND, CallRecord
from verifier.ledger.state import SessionState
from verifier.policy.values import Policy
from verifier.record.catch_up import CatchUp
from verifier.record.recorder import Recorder
from verifier.report.quoting import printable
from verifier.subjects.evaluation import Evaluation
from verifier.subjects.subject import Subject
from verifier.values import MAIN

MAX_TOLD_PROBLEMS = 10


def handle(event: Stopping, host: Host, recorder: Recorder) -> Answer:
    event = _catch_up(event, host, recorder)
    background = _find_background(event, recorder)
    with deadline():
        evaluation = Evaluation(recorder.ledger, Subject.of_session(recorder.root, recorder.session))
        stop = _describe_stop(event, host, evaluation)
        verdict = evaluation.verdict(stop, background)
    policy = evaluation.policy
    should_run_steps = policy.mode == "run" and verdict.ruling is Ruling.BLOCKED
    formatter_notice = ""
    run_notices: list[str] = []
    if should_run_steps or verdict.ruling is not Ruling.BLOCKED:
        formatter_notice, has_formatted = format_files(verdict, evaluation)
        if has_formatted:  # the verdict must speak of the files as they are left
            with deadline():
                verdict = evaluation.verdict(stop, background)
    if should_run_steps:
        with deadline(policy.run_timeout):
            verdict = _run_missing_steps(verdict, evaluation, run_notices.append)
    verdict, review_notice = ask_reviewer(verdict, evaluation, host.name, started=event.time)
    report = evaluation.record(verdict)
    answer = Answer(decision="block" if report["reason"] else "none", reason=report["reason"], notice=report["notice"])
    answer = answer.with_notices(formatter_notice, *run_notices, review_notice)
    if policy.notifies_of("verdict"):
        from verifier.run.notify import notify

        message = {"session": recorder.session, "root": stop.root, **report}
        answer = answer.with_notices(notify(policy.notify, message, recorder.root))
    if event.agent != MAIN:
        return answer
    return answer.with_notices(event.fault, _take_fault(recorder.state), *_find_new_problems(recorder.state, policy))


def _catch_up(event: Stopping, host: Host, recorder: Recorder) -> Stopping:
    """Record what the hooks did not see. Return the event with its final message, where the host gave none."""
    catch_up = CatchUp(recorder, host)
    catch_up.with_transcript(event.transcript)
    catch_up.close_open_calls(event.agent)
    if event.todos:
        catch_up.with_todos(TodosChanged(time=event.time, todos=event.todos, is_whole=True))
    if event.running_tasks is not None:
        catch_up.with_tasks(event.running_tasks)
    if event.agent == MAIN and not event.final_message:
        return event._replace(final_message=catch_up.final_message)
    return event


def _describe_stop(event: Stopping, host: Host, evaluation: Evaluation) -> Stop:
    agent = host.agent_of(event)
    is_main = event.agent == MAIN
    return Stop(
        root=evaluation.files.root_of(event.folder) or evaluation.subject.root,
        folder=event.folder,
        agent=event.agent,
        parent=agent.parent,
        final_message=event.final_message,
        has_shell=agent.has_shell or (is_main and evaluation.policy.mode == "run"),  # we run the steps
        awaits_subagent=event.awaits_subagent and is_main,  # a subagent finds itself in that list
        has_background_work=bool(event.running_tasks or event.scheduled_prompts),
        is_planning=event.is_planning,
    )


def _find_background(event: Stopping, recorder: Recorder) -> list[CallRecord]:
    """Return the commands that the main agent may be waiting for, whether or not a hook saw them start."""
    if event.agent != MAIN:
        return []
    recorded = {call.task_id: call for call in recorder.ledger.calls.unread(BACKGROUND, recorder.session)}
    unseen = CallRecord(id="", session=recorder.session, agent=MAIN, tool="", folder=event.folder, started=0)
    tasks = [task for task in event.running_tasks or () if task.command]
    return [recorded.get(task.id) or unseen._replace(command=task.command) for task in tasks]


def _run_missing_steps(verdict: Verdict, evaluation: Evaluation, tell: Callable[[str], None]) -> Verdict:
    """For mode "run", which blocks only on failure."""
    from verifier.run.step_runner import step_runner
    from verifier.run.steps import Result, keep_result

    def keep(_: Step, result: Result) -> None:
        keep_result(result, evaluation.ledger, evaluation.subject.session)

    end = time.monotonic() + evaluation.policy.run_timeout
    steps = [status.step for status in verdict.missing if status.state is not State.FAILED or status.may_be_mended]
    steps = [step for step in steps if step.is_runnable]
    with step_runner(evaluation, verdict.stop, steps, tell) as runner:
        runner.run_all(lambda step: min(runner.timeout_of(step), end - time.monotonic()), keep)
    verdict = evaluation.verdict(verdict.stop)
    has_failed = verdict.open_findings or any(status.state is State.FAILED for status in verdict.statuses)
    is_up_to_the_agent = has_failed or any(not status.step.is_runnable for status in verdict.missing)
    return verdict._replace(ruling=Ruling.RELEASED) if verdict.missing and not is_up_to_the_agent else verdict


def _take_fault(state: SessionState) -> str:
    """Tell of what could not be seen in this turn. A fault that lasts comes again in the next."""
    if fault := state.fault():
        state.set_fault("")
    return fault


def _find_new_problems(state: SessionState, policy: Policy) -> list[str]:
    """A broken policy is told once."""
    problems = [f"Verifier policy: {printable(problem)}" for problem in policy.problems[:MAX_TOLD_PROBLEMS]]
    told = state.told()
    if problems != told:
        state.set_told(problems)
    return [problem for problem in problems if problem not in told]
