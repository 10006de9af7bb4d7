"""Work in which every difference from a base counts, whoever made it."""

from collections.abc import Iterable, Mapping

from checks.model import Gate
from checks.paths import relative
from verifier.entries import Cause, Change, Entry
from verifier.judge.owed import Owed
from verifier.judge.timeline import Timeline
from verifier.judge.work import Work
from verifier.subjects.heads import FolderHead
from verifier.subjects.recent_runs import without_distant_runs
from verifier.values import MAIN, Difference


def find_owed_by_all_changes(
    differences: Mapping[str, Difference], history: Iterable[Entry], head: FolderHead, gate: Gate
) -> Owed:
    """Take each difference for one change, for which any run in `history` may speak."""
    entries = list(history)
    for path, (before, after) in differences.items():
        inside = relative(path, head.root)
        entries.append(Change(0, MAIN, head.root, inside, before, after, Cause.SHELL, head.repository))
    timeline = Timeline(entries, MAIN)
    timeline.runs = without_distant_runs(timeline.runs, head.files.ledger, is_thorough=True)
    return Owed(Work(timeline, head, blames_everyone=True), head.files.policy, gate)
