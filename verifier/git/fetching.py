"""Makes up for what a shallow, partial or sparse clone lacks, as CI makes them."""

import os

from verifier.errors import VerifierError
from verifier.git.command import NO_LAZY_FETCH
from verifier.git.history import History

DEPTHS = ("--depth=50", "--depth=1000", "--unshallow")
TIMEOUT_S = 600


def with_history(history: History, base: str) -> str:
    """`base` is a branch of origin, or any name of a commit. Returns a name for it that holds here."""
    for name in (f"origin/{base}", base):
        if _shares_history(history, name):
            return name
    head = history.commit_of("HEAD")
    for depth in DEPTHS:
        is_shallow = history.line("rev-parse", "--is-shallow-repository") == "true"
        options = ["--no-tags", "--no-recurse-submodules", *([depth] if is_shallow else [])]
        wanted = [base.removeprefix("origin/"), *([head] if is_shallow else [])]
        history.records("fetch", *options, "--end-of-options", "origin", *wanted, timeout_s=TIMEOUT_S)
        if _shares_history(history, "FETCH_HEAD"):
            return history.commit_of("FETCH_HEAD")
    raise VerifierError(f"{base} shares no history with HEAD; name another base")


def fetch_changed_files(history: History, base: str, head: str) -> list[str]:
    """Returns the paths that differ. A partial clone fetches them at once, and later whatever else it lacks."""
    os.environ[NO_LAZY_FETCH] = "0"
    if not base:
        return history.records("ls-tree", "-r", "-z", "--name-only", head, timeout_s=TIMEOUT_S)
    options = ("--numstat", "-z", "--no-renames", "--no-ext-diff", "--no-textconv")
    counts = history.records("diff", *options, base, head, "--", timeout_s=TIMEOUT_S)
    return [line.split("\t", 2)[2] for line in counts]


def find_sparse_files(history: History) -> set[str]:
    """Returns the tracked files that a sparse checkout leaves off the disk."""
    listed = history.records("ls-files", "-t", "-z", timeout_s=TIMEOUT_S)
    skipped = (line.removeprefix("S ") for line in listed if line.startswith("S "))
    return {path for path in skipped if not os.path.lexists(f"{history.root}/{path}")}


def holds_commit(history: History, commit: str) -> bool:
    """Whether HEAD is that commit, or is built on it. A shallow clone knows a merge's parents only by their names."""
    header = history.line("cat-file", "commit", "HEAD").partition("\n\n")[0]
    if commit == history.commit_of("HEAD") or f"parent {commit}" in header.splitlines():
        return True
    return _shares_history(history, commit) and history.fork_point(commit) == commit


def _shares_history(history: History, ref: str) -> bool:
    try:
        return bool(history.fork_point(ref))
    except VerifierError:
        return False
