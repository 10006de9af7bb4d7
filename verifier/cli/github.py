"""What GitHub Actions tells a job, and takes from it."""

import contextlib
import json
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from checks.tree import lookup
from verifier.errors import VerifierError
from verifier.git.fetching import with_history
from verifier.git.history import History
from verifier.judge.verdict import Verdict
from verifier.report.annotations import annotations
from verifier.report.markdown import markdown
from verifier.subjects.branch import branch_of
from verifier.subjects.evaluation import Evaluation


def is_running_us() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def base(history: History, named: str | None) -> str:
    """A branch is judged whole, so that a later push of prose does not turn it green. Empty for a first push."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    event = json.loads(Path(path).read_bytes()) if path else {}
    default_branch = lookup(event, "repository", "default_branch")
    if target := named or os.environ.get("GITHUB_BASE_REF") or lookup(event, "merge_group", "base_sha"):
        return with_history(history, target)
    if default_branch and os.environ.get("GITHUB_REF") != f"refs/heads/{default_branch}":
        return with_history(history, default_branch)
    with contextlib.suppress(VerifierError):  # a forced push may have left no way to it
        if event.get("before", "").strip("0"):
            return with_history(history, event["before"])
    return ""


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
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as summary:
            print(markdown(verdict, branch_of(evaluation, verdict.stop)), file=summary)
