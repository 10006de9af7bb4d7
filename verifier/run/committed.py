"""Finds the committed files that steps wrote over, and puts back those that only a tool writes."""

from pathlib import Path

from checks.ecosystems.file_kinds import is_test_support
from checks.file_table import is_in_a_report
from verifier.git.command import BlobReader
from verifier.git.comparison import Worktree
from verifier.values import ABSENT, PLAIN, Content, blob_of, mode_of

# The names under which tools leave their reports and caches. People commit them by accident.
REPORTS = """
    *.pyc *.tsbuildinfo .coverage .eslintcache .phpunit.result.cache clover.xml cover.out coverage-final.json
    coverage-summary.json coverage.lcov coverage.out coverage.xml junit.xml lcov.info
""".split()


def put_back_reports(root: str, before: Content) -> list[str]:
    """Return the other files that were as committed, and no longer are. The person may have made those changes."""
    worktree = Worktree(root)
    if worktree.present.tree != before.tree:
        return []
    differences = worktree.compare(before, worktree.present)
    committed = {name: old for name, (old, _) in differences.items() if name not in before.overlay and old != ABSENT}
    if not committed:
        return []
    blobs = BlobReader(root)
    others = []
    for name, old in committed.items():
        path = Path(root, name)
        is_plain = mode_of(old) == PLAIN and not path.is_symlink()
        if is_plain and _is_report(name) and (text := blobs.read(blob_of(old))) is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
        else:
            others.append(name)
    return others


def _is_report(name: str) -> bool:
    """Among the tests, such a file may be a sample for them to read."""
    return is_in_a_report(name) or (any(map(Path(name).match, REPORTS)) and not is_test_support(name))
