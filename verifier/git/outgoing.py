"""Which commits have yet to leave this machine."""

from collections.abc import Sequence
from typing import NamedTuple

from verifier.git.command import git
from verifier.git.history import History

MAX_COMMITS = 500
MAX_REMOTE_BRANCHES = 5
USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class Outgoing(NamedTuple):
    base: str  # the latest commit beneath them that the remote has; empty where it has none
    paths: frozenset[str]  # that they change


def find_outgoing(history: History, head: str, excluded: Sequence[str]) -> Outgoing:
    """Describe the commits that lead to `head` and not to any of `excluded`."""
    commits = (head, "--not", *excluded, "--")
    listed = history.line("rev-list", "--boundary", *commits).split()
    if not listed:
        return Outgoing(head, frozenset())
    boundary = [commit.removeprefix("-") for commit in listed if commit.startswith("-")]
    base = history.line("merge-base", "--independent", *boundary).split()[0] if boundary else ""
    options = ("-z", "--format=", "--name-only", "-c", "--no-renames", "--no-show-signature", f"-n{MAX_COMMITS}")
    names = history.records("log", *options, *commits)
    return Outgoing(base, frozenset(name.lstrip("\n") for name in names))


def find_unpushed_tips(history: History, pattern: str, excluded: Sequence[str]) -> list[str]:
    """Return the commits that the matching refs point to, but for those that are behind one of `excluded`."""
    tips = history.line("rev-list", "--no-walk", f"--glob={pattern}", "--").split()
    unpushed = set(history.line("rev-list", f"--glob={pattern}", "--not", *excluded, "--").split())
    return [tip for tip in tips if tip in unpushed]


def find_default_refs(history: History, remote: str) -> list[str]:
    """Return what a bare `git push` sends besides the present branch, by git's settings."""
    pattern = r"^(push\.default|remote\..*\.(push|mirror))$"
    refs = []
    for setting in git(history.root, "config", "-z", "--get-regexp", pattern, statuses=(0, 1)):
        name, _, value = setting.partition("\n")
        if setting == "push.default\nmatching":
            refs.append("refs/heads/*")
        elif setting == f"remote.{remote}.mirror\ntrue":
            refs.append("refs/*")
        elif name == f"remote.{remote}.push":
            refs.append(value.removeprefix("+").partition(":")[0] or "refs/heads/*")
    return refs


def base_branch(history: History, name: str = "") -> str:
    """Return the ref that a pull request would be merged into; empty where none is found."""
    candidates = (f"origin/{name}", name) if name else USUAL_BASES
    return next((ref for ref in candidates if history.commit_of(ref)), "")


def find_latest_on_remotes(history: History) -> list[str]:
    """Return the tips of the remote branches that moved last, as far as this clone knows."""
    options = ("--sort=-committerdate", f"--count={MAX_REMOTE_BRANCHES}", "--format=%(objectname)")
    return history.line("for-each-ref", *options, "refs/remotes").split()
