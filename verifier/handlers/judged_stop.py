"""A stop that may owe something: from the host's event to the judge, and its verdict back."""

import time

from checks.model import Step
from verifier.entries import Ruling
from verifier.handlers.deadline import deadline
from verifier.handlers.finishing import reviewed, tidy_up
from verifier.hosts.base import Answer, Host, Stopping
from verifier.judge.step_status import State
from verifier.judge.verdict import Stop, Verdict
from verifier.ledger import queries
from verifier.ledger.calls import BACKGROUND, CallRecord
from verifier.record.recorder import Recorder
from verifier.subjects.gate import Gate
from verifier.subjects.subject import Subject
from verifier.values import MAIN


def judge_stop(event: Stopping, host: Host, recorder: Recorder) -> Answer:
    with deadline():
        gate, agent = Gate(recorder.ledger, Subject.of_session(recorder.root, recorder.session)), host.agent_of(event)
        stop = Stop(
            root=gate.workspace.root_of(event.folder) or recorder.root,
            folder=event.folder,
            agent=event.agent,
            parent=agent.parent,
            final_message=event.final_message,
            has_shell=agent.has_shell or (gate.policy.mode == "run" and event.agent == MAIN),  # we run the steps
            awaits_subagent=event.awaits_subagent and event.agent == MAIN,  # a subagent finds itself in that list
        )
        verdict = gate.verdict(stop, _background(event, recorder))
    runs_steps, of_formatting = gate.policy.mode == "run" and verdict.ruling is Ruling.BLOCKED, ""
    if runs_steps:
        of_formatting = tidy_up(verdict, gate)  # a step may check the layout
        with deadline(gate.policy.run_timeout):
            verdict = _after_running_steps(verdict, gate)
    verdict, of_review = reviewed(verdict, gate, host.name, started=event.time)
    if not runs_steps and verdict.ruling is not Ruling.BLOCKED:
        of_formatting = tidy_up(verdict, gate)
    report = gate.record(verdict)
    answer = Answer(decision="block" if report["reason"] else "none", reason=report["reason"], notice=report["notice"])
    answer = answer.with_notices(of_formatting, of_review)
    if gate.policy.notifies_of("verdict"):
        from verifier.run.notify import notify

        message = {"session": recorder.session, "root": stop.root, **report}
        return answer.with_notices(notify(gate.policy.notify, message, recorder.root))
    return answer


def _background(event: Stopping, recorder: Recorder) -> list[CallRecord]:
    """The commands that the main agent may be waiting for, whether or not a hook saw them start."""
    if event.agent != MAIN:
        return []
    recorded = {call.task_id: call for call in recorder.ledger.calls.unread(BACKGROUND, recorder.session)}
    unseen = CallRecord(id="", session=recorder.session, agent=MAIN, tool="", folder=event.folder, started=0)
    tasks = [task for task in event.running_tasks or () if task.command]
    return [recorded.get(task.id) or unseen._replace(command=task.command) for task in tasks]


def _after_running_steps(verdict: Verdict, gate: Gate) -> Verdict:
    """For mode "run", which blocks only on failure."""
    from verifier.run.step_runner import step_runner
    from verifier.run.steps import Result

    def keep(_: Step, result: Result) -> None:
        gate.ledger.keep(result.kept)
        queries.add(gate.ledger, gate.subject.session, result.entries)

    end = time.monotonic() + gate.policy.run_timeout
    steps = [status.step for status in verdict.missing if status.state is not State.FAILED]
    with step_runner(gate, verdict.stop, steps) as runner:
        runner.run_all(lambda step: min(runner.timeout_of(step), end - time.monotonic()), keep)
    verdict = gate.verdict(verdict.stop)
    has_failed = verdict.open_findings or any(status.state is State.FAILED for status in verdict.statuses)
    return verdict._replace(ruling=Ruling.RELEASED) if verdict.missing and not has_failed else verdict
