"""What a push carries besides the agents' own edits. It is named, and never refused."""

from collections.abc import Sequence

from checks.model import Gate
from verifier.entries import Entry, RunEntry
from verifier.judge.step_status import StepStatus, find_status
from verifier.subjects.all_changes import find_owed_by_all_changes
from verifier.subjects.heads import GitHead
from verifier.values import Content


def find_statuses_of_all_changes(entries: Sequence[Entry], head: GitHead, base: Content) -> list[StepStatus]:
    """Return the state of each step whose inputs differ from the remote's, whoever changed them."""
    differences = head.find_differences(base)
    runs = [entry for entry in entries if isinstance(entry, RunEntry)]
    owed = find_owed_by_all_changes(differences, runs, head, Gate.PUSH)
    return [find_status(step, owed)._replace(is_held=False) for step in owed.steps if not step.is_proof]
