"""What GitHub Actions tells a job, and takes from it."""

import contextlib
import json
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from checks.tree import lookup
from verifier.errors import VerifierError
from verifier.git.fetching import holds_commit, with_history
from verifier.git.history import History
from verifier.judge.verdict import Verdict
from verifier.report.annotations import annotations, workflow_command
from verifier.report.markdown import code, markdown
from verifier.subjects.branch import describe_branch
from verifier.subjects.evaluation import Evaluation
from verifier.values import Json


def is_running_us() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def find_base(history: History, named: str | None) -> str:
    """Returns what to compare HEAD with. Empty where nothing is sound, so that everything is owed.

    A branch is judged whole, so that a later push of prose does not turn it green.
    """
    event = _read_event()
    target = (
        named
        or os.environ.get("GITHUB_BASE_REF")
        or lookup(event, "merge_group", "base_sha")
        or lookup(event, "repository", "default_branch")
    )
    base = ""
    if target and os.environ.get("GITHUB_REF") != f"refs/heads/{target.removeprefix('origin/')}":
        base = with_history(history, target)
    elif event.get("before", "").strip("0") and not event.get("forced"):
        with contextlib.suppress(VerifierError):  # a later forced push may have left no way to it
            base = with_history(history, event["before"])
    holds_head = base and history.fork_point(base) == history.commit_of("HEAD")  # as main does a tag on it
    return "" if holds_head else base


def find_checkout_fault(history: History) -> str:
    """Says so where the checkout lacks the commit that the event is about, as under `pull_request_target`."""
    event = _read_event()
    commit = lookup(event, "pull_request", "head", "sha") or lookup(event, "workflow_run", "head_sha")
    if not commit and os.environ.get("GITHUB_EVENT_NAME") in ("push", "merge_group"):
        commit = os.environ.get("GITHUB_SHA")
    if not commit or holds_commit(history, commit):
        return ""
    return f"the wrong commit is checked out: it lacks {commit[:10]}, which this event is about"


@contextlib.contextmanager
def output_as_text() -> Iterator[None]:
    """The runner would obey a workflow command in a step's output."""
    token = secrets.token_hex()
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", flush=True)


def publish(verdict: Verdict, evaluation: Evaluation) -> None:
    for line in annotations(verdict):
        print(line)
    _add_to_summary(markdown(verdict, describe_branch(evaluation, verdict.stop)))


def publish_refusal(reason: str) -> None:
    print(workflow_command("error", "Not verified", "", reason))
    _add_to_summary(f"## Not verified\n\n{code(reason)}")


def _add_to_summary(text: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as summary:
            print(text, file=summary)


def _read_event() -> Json:
    path = os.environ.get("GITHUB_EVENT_PATH")
    return dict(json.loads(Path(path).read_bytes())) if path else {}
