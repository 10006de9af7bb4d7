"""What a push carries besides the agents' own edits. It is named, and never refused."""

import posixpath
from collections.abc import Mapping, Sequence

from checks.evidence.credit import own_run
from checks.model import Gate, Outcome, Step
from verifier.entries import Entry, RunEntry
from verifier.judge.owed import Owed
from verifier.judge.step_status import StepStatus, find_status
from verifier.judge.work import PlacedRun
from verifier.subjects.all_changes import find_owed_by_all_changes
from verifier.subjects.heads import GitHead
from verifier.values import Content, Difference


def find_statuses_of_all_changes(entries: Sequence[Entry], head: GitHead, base: Content) -> list[StepStatus]:
    """Return the state of each step whose inputs differ from the remote's, whoever changed them."""
    differences = head.find_differences(base)
    runs = [entry for entry in entries if isinstance(entry, RunEntry)]
    owed = find_owed_by_all_changes(differences, runs, head, Gate.PUSH)
    unread = {path: ids for path, ids in differences.items() if path not in owed.paths}
    owed.steps = _find_steps_that_open(unread, owed) | owed.steps
    return [find_status(step, owed)._replace(is_held=False) for step in owed.steps if not step.is_proof]


def _find_steps_that_open(differences: Mapping[str, Difference], owed: Owed) -> dict[Step, list[str]]:
    """A file that owes no step may still be one that a test opens by its name."""
    folders = {posixpath.dirname(path) for path in differences}
    steps = {step for folder in folders for project in owed.head.projects.around(folder) for step in project.steps}
    opened = {}
    for step in steps:
        on_the_remote = PlacedRun(own_run(step, Outcome.PASSED), position=0, differences=differences)
        if paths := list(owed.find_changed_inputs(on_the_remote, step)):
            opened[step] = paths
    return opened
