"""What the person's defaults add to a stop. Each is loaded only where it is on, and its fault costs no verdict."""

import time

from verifier.deadline import deadline
from verifier.entries import Ruling
from verifier.errors import fault_notice
from verifier.judge.verdict import Verdict
from verifier.subjects.evaluation import Evaluation
from verifier.values import MAIN

LATEST_REVIEW_END_S = 550  # from the start of the hook, which a host gives 600


def format_files(verdict: Verdict, evaluation: Evaluation) -> tuple[str, bool]:
    """Format the changed files. Return a notice, and whether any may have been rewritten.

    Nothing is formatted under an agent that is still at work, whose next edit expects the text that it wrote.
    """
    stop = verdict.stop
    shares_its_files = stop.agent != MAIN and stop.root == evaluation.subject.root
    is_busy = shares_its_files or stop.awaits_subagent or verdict.ruling is Ruling.DEFERRED
    if not evaluation.policy.format or evaluation.policy.mode == "off" or is_busy:
        return "", False
    from verifier.run import formatting

    try:
        with deadline(formatting.TIME_LIMIT_S):
            return formatting.format_changed_files(evaluation, stop)
    except Exception as error:
        return fault_notice(error, evaluation.ledger.folder), True


def ask_reviewer(verdict: Verdict, evaluation: Evaluation, host_name: str, started: float) -> tuple[Verdict, str]:
    if not evaluation.policy.review:
        return verdict, ""
    from verifier.run import second_opinion

    seconds_left = max(0, started + LATEST_REVIEW_END_S - time.time())
    try:
        with deadline(second_opinion.TIME_LIMIT_S):
            return second_opinion.second_opinion(verdict, evaluation, host_name, seconds_left)
    except Exception as error:
        return verdict, fault_notice(error, evaluation.ledger.folder)
