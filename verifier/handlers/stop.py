"""A stop. Most can owe nothing, and end here without loading the judge."""

from verifier.hosts.base import Answer, Host, Stopping
from verifier.ledger.database import Ledger
from verifier.ledger.memos import Memos
from verifier.policy import sources
from verifier.policy.values import Policy
from verifier.record.catch_up import CatchUp
from verifier.record.recorder import Recorder
from verifier.values import MAIN

MAX_UNREAD_CALLS = 50  # more are read now, so that they do not pile up for a later stop
MAX_TOLD_PROBLEMS = 10


def on_stop(event: Stopping, host: Host, recorder: Recorder) -> Answer:
    catch_up = CatchUp(recorder, host)
    catch_up.with_transcript(event.transcript)
    catch_up.close_open_calls(event.agent)
    if event.running_tasks is not None:
        catch_up.with_tasks(event.running_tasks)
    if event.agent == MAIN and not event.final_message:
        event = event._replace(final_message=catch_up.final_message)
    policy = sources.of_session(recorder.memos, recorder.root)
    answer = Answer()
    if policy.notifies_of("verdict") or needs_the_judge(event, recorder.ledger):
        from verifier.handlers.judged_stop import judge_stop

        answer = judge_stop(event, host, recorder)
    return answer.with_notices(*_news(recorder.memos, policy)) if event.agent == MAIN else answer


def needs_the_judge(event: Stopping, ledger: Ledger) -> bool:
    """False only where nothing has changed and nothing is claimed. What a change means is the judge's to say."""
    only_subagents = event.agent != MAIN
    if (
        ledger.calls.has_unread_writes(event.session, only_subagents)
        or ledger.has_unsettled_changes(event.session, only_subagents)
        or ledger.calls.count_unread(event.session) > MAX_UNREAD_CALLS
    ):
        return True
    from checks.prose.claims import claimed_steps

    return bool(claimed_steps(event.final_message))


def _news(memos: Memos, policy: Policy) -> list[str]:
    """A fault of the recorder's and a broken policy are each told once."""
    news = [fault] if (fault := memos.fault()) else []
    if policy.problems:
        from verifier.report.quoting import printable

        news += [f"Verifier policy: {printable(problem)}" for problem in policy.problems[:MAX_TOLD_PROBLEMS]]
    if not news:
        return []
    told = memos.told()
    memos.set_told(news)
    return [each for each in news if each not in told]
