"""Edits that make checks pass by making them check less, or by changing what they expect."""

from collections.abc import Iterator, Sequence

from checks.model import Edit
from checks.projects.discovery import Projects
from checks.weakening.ci import find_checks_taken_out
from checks.weakening.commands import find_narrowed_commands
from checks.weakening.doubles import find_mocks_around_tests
from checks.weakening.hard_coding import find_hard_coded_answers
from checks.weakening.model import Weakening
from checks.weakening.settings import find_loosened_settings
from checks.weakening.snapshots import find_rewritten_snapshots
from checks.weakening.stubs import find_stubs
from checks.weakening.tests import find_weakened_tests
from checks.weakening.thresholds import find_lowered_thresholds


def find_weakenings(edits: Sequence[Edit], projects: Projects) -> Iterator[Weakening]:
    yield from find_weakened_tests(edits, projects.tree.root)
    yield from find_mocks_around_tests(edits, projects.tree)
    yield from find_hard_coded_answers(edits, projects)
    yield from find_loosened_settings(edits, projects.tree)
    yield from find_lowered_thresholds(edits, projects.tree.root)
    yield from find_narrowed_commands(edits, projects)
    yield from find_checks_taken_out(edits, projects)
    yield from find_rewritten_snapshots(edits, projects.tree.root)
    yield from find_stubs(edits, projects.tree.root)
