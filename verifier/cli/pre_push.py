"""What git's pre-push hook is told, directly or through pre-commit."""

import os
import sys
from collections.abc import Iterable

from verifier.errors import VerifierError
from verifier.git import outgoing
from verifier.git.command import LOCATIONS
from verifier.git.history import History
from verifier.report.text import MAX_NAMES, listing
from verifier.subjects.subject import Subject


def is_pre_commit() -> bool:
    return "PRE_COMMIT_REMOTE_NAME" in os.environ or "PRE_COMMIT_TO_REF" in os.environ


def read_pushed_refs(history: History, lines: Iterable[str]) -> dict[str, Subject]:
    """Returns the new commits of each ref that git lists on the hook's input. A deleted ref has none."""
    subjects = {}
    for line in filter(str.strip, lines):
        try:
            _, name, remote_ref, remote_name = line.rsplit(maxsplit=3)
        except ValueError:
            raise VerifierError("--pre-push reads the lines that git gives a pre-push hook") from None
        if head := history.commit_of(name):
            on_remote = ["--remotes", *filter(None, [history.commit_of(remote_name)])]
            base = outgoing.find_outgoing(history, head, on_remote).base
            subjects[remote_ref] = Subject.of_commits(history.root, base, head)
    return subjects


def find_pre_commits_subject(root: str, base: str | None) -> Subject:
    """Without a base it is a first push, which owes everything."""
    head = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    return Subject.of_commits(root, base or os.environ.get("PRE_COMMIT_FROM_REF", ""), head)


def describe_unjudged_refs(history: History, head: str) -> str:
    """pre-commit hands on only a push's first ref, so any other that is unpushed may be leaving too."""
    unpushed = set(history.line("rev-list", "--branches", "--tags", "--not", "--remotes", head, "--").split())
    refs = history.line("for-each-ref", "--format=%(refname:short) %(objectname) %(*objectname)")
    names = [name for name, *commits in map(str.split, refs.splitlines()) if unpushed.intersection(commits)]
    if not names:
        return ""
    return f"Not judged, if pushed too: {listing(names, MAX_NAMES)}. pre-commit hands on only a push's first ref."


def leave_the_hooks_environment() -> None:
    """The steps need the project's Python, not the one that pre-commit made for us; and their own repositories."""
    for name in LOCATIONS:
        os.environ.pop(name, None)
    if "PRE_COMMIT" in os.environ and os.path.basename(sys.prefix).startswith("py_env-"):
        folders = os.environ["PATH"].split(os.pathsep)
        os.environ["PATH"] = os.pathsep.join(folder for folder in folders if not folder.startswith(sys.prefix))
        os.environ.pop("VIRTUAL_ENV", None)
