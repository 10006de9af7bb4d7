"""`verify commits`: the gate without an agent, for CI and for git's pre-push hook."""

import contextlib
import os
import sys
from argparse import Namespace

from checks.model import Gate
from verifier.cli import github, terminal
from verifier.cli.asking import Asking
from verifier.cli.running import run_all
from verifier.cli.statuses import MISSING, VERIFIED
from verifier.git import outgoing
from verifier.git.command import LOCATIONS
from verifier.git.history import History
from verifier.judge.step_status import State
from verifier.judge.verdict import Verdict
from verifier.report import closing, text
from verifier.report.data import as_json
from verifier.report.findings import finding_text, merged
from verifier.report.quoting import label
from verifier.subjects.subject import Subject


def run(arguments: Namespace, root: str) -> int:
    _leave_the_hooks_environment()
    is_action = github.is_running_us() and "PRE_COMMIT" not in os.environ and not arguments.json
    asking = Asking(root, commits=_subject(root, arguments.base, is_action)._replace(gate=Gate.PUSH))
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


def _subject(root: str, base: str | None, is_action: bool) -> Subject:
    history = History(root)
    if is_action:
        return Subject.of_commits(root, github.base(history, base))
    head = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    base = base or os.environ.get("PRE_COMMIT_FROM_REF")
    is_first_push = not base and "PRE_COMMIT_REMOTE_NAME" in os.environ
    return Subject.of_commits(root, "" if is_first_push else base or outgoing.base_branch(history), head)


def _leave_the_hooks_environment() -> None:
    """The steps need the project's Python, not the one that pre-commit made for us; and their own repositories."""
    for name in LOCATIONS:
        os.environ.pop(name, None)
    if "PRE_COMMIT" in os.environ and os.path.basename(sys.prefix).startswith("py_env-"):
        folders = os.environ["PATH"].split(os.pathsep)
        os.environ["PATH"] = os.pathsep.join(folder for folder in folders if not folder.startswith(sys.prefix))
        os.environ.pop("VIRTUAL_ENV", None)


def _show(verdict: Verdict) -> None:
    root = verdict.stop.root
    for finding in merged(verdict.findings):
        terminal.say(f"{finding.kind}: {finding_text(finding, root)}")
    for status in verdict.missing:
        if status.state not in (State.STALE, State.NOT_RUN):
            terminal.say(f"{label(status.step, root)}: {text.why(status, root)}")
    terminal.say(closing.of_commits(verdict))
