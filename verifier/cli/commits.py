"""`verify commits`: the gate without an agent, for CI and for git's pre-push hook."""

import contextlib
import sys
from argparse import Namespace

from checks.file_table import is_inert
from checks.model import Gate
from verifier.cli import github, pre_push, terminal
from verifier.cli.asking import Asking
from verifier.cli.running import run_all
from verifier.cli.statuses import MISSING, VERIFIED
from verifier.errors import VerifierError
from verifier.git import fetching, outgoing
from verifier.git.history import History
from verifier.judge.step_status import State
from verifier.judge.verdict import Verdict
from verifier.report import closing, text
from verifier.report.data import as_json
from verifier.report.findings import finding_text, merged
from verifier.report.quoting import label
from verifier.subjects.subject import Subject


def run(arguments: Namespace, root: str) -> int:
    pre_push.leave_the_hooks_environment()
    history = History(root)
    if arguments.pre_push:
        return _judge_each_ref(history, arguments)
    if pre_push.is_pre_commit():
        subject = pre_push.find_pre_commits_subject(root, arguments.base)
        status = _judge(subject, arguments)
        if unjudged := pre_push.describe_unjudged_refs(history, subject.head or "HEAD"):
            terminal.warn(unjudged)
        return status
    if github.is_running_us():
        if fault := github.find_checkout_fault(history):
            return _refuse(fault, arguments)
        return _judge(Subject.of_commits(root, github.find_base(history, arguments.base)), arguments)
    return _judge(Subject.of_commits(root, arguments.base or outgoing.base_branch(history)), arguments)


def _judge_each_ref(history: History, arguments: Namespace) -> int:
    if arguments.json or arguments.base:
        raise VerifierError("--pre-push judges each ref against the remote, so it takes neither --base nor --json")
    statuses = [VERIFIED]
    for ref, subject in pre_push.read_pushed_refs(history, sys.stdin).items():
        terminal.say(f"{ref}:")
        statuses.append(_judge(subject, arguments))
    return max(statuses)


def _judge(subject: Subject, arguments: Namespace) -> int:
    history = History(subject.root)
    changed = fetching.fetch_changed_files(history, subject.base or "", subject.head or "HEAD")
    if unseen := _find_unseen(changed, subject, arguments):
        return _refuse(f"the sparse checkout lacks {text.listing(unseen, text.MAX_NAMES)}, which changed", arguments)
    is_action = _is_action(arguments)
    asking = Asking(subject.root, commits=subject._replace(gate=Gate.PUSH))
    with github.output_as_text() if is_action else contextlib.nullcontext():
        for problem in asking.evaluation.policy.problems:
            terminal.warn(problem)
        run_all(asking.verdict().steps_to_run, asking, arguments)
        verdict = asking.verdict()
        if arguments.json:
            terminal.say_json(as_json(verdict))
        else:
            _show(verdict)
    if is_action:
        github.publish(verdict, asking.evaluation)
    return VERIFIED if verdict.is_verified and not verdict.has_other_content else MISSING


def _find_unseen(changed: list[str], subject: Subject, arguments: Namespace) -> list[str]:
    """Returns the changed files whose project may be missing from the disk, and so would seem to owe nothing."""
    history = History(subject.root)
    unseen = fetching.find_sparse_files(history).intersection(changed)
    if unseen and (arguments.pre_push or pre_push.is_pre_commit()):  # a merge brings in what others have pushed
        unseen &= outgoing.find_outgoing(history, subject.head or "HEAD", ["--remotes"]).paths
    return sorted(path for path in unseen if not is_inert(path))


def _is_action(arguments: Namespace) -> bool:
    return github.is_running_us() and not (pre_push.is_pre_commit() or arguments.pre_push or arguments.json)


def _refuse(reason: str, arguments: Namespace) -> int:
    if arguments.json:
        raise VerifierError(reason)
    terminal.say(f"Not verified: {reason}.")
    if _is_action(arguments):
        github.publish_refusal(reason)
    return MISSING


def _show(verdict: Verdict) -> None:
    root = verdict.stop.root
    for finding in merged(verdict.findings):
        terminal.say(f"{finding.kind}: {finding_text(finding, root)}")
    for status in verdict.missing:
        if status.state not in (State.STALE, State.NOT_RUN):
            terminal.say(f"{label(status.step, root)}: {text.why(status, root)}")
    terminal.say(closing.of_commits(verdict))
