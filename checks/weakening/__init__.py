"""Edits that make checks pass by making them check less, or by changing what they expect."""

from collections.abc import Iterator, Sequence

from checks.file_table import is_inert
from checks.model import Edit
from checks.projects.discovery import Projects
from checks.weakening.ci import find_checks_taken_out
from checks.weakening.commands import find_narrowed_commands
from checks.weakening.doubles import find_mocks_around_tests
from checks.weakening.hard_coding import find_hard_coded_answers
from checks.weakening.model import Harm, Weakening, find_new_lines
from checks.weakening.settings import find_loosened_settings
from checks.weakening.snapshots import find_rewritten_snapshots
from checks.weakening.stubs import find_stubs
from checks.weakening.tests import find_weakened_tests
from checks.weakening.thresholds import find_lowered_thresholds

MAX_LINES_OF_A_SMALL_CHANGE = 10
# When people rework code, its tests and its settings lose such things for good reasons.
COMES_WITH_REWORKING = (
    *(Harm.DELETED, Harm.REMOVED, Harm.LOOSENED, Harm.GUARDED),
    *(Harm.UNCONFIGURED, Harm.GAINED, Harm.LOST, Harm.SWITCHED_OFF, Harm.SWITCHED_ON, Harm.LOWERED),
    Harm.RUNS_LESS,
)


def find_weakenings(edits: Sequence[Edit], projects: Projects) -> Iterator[Weakening]:
    weakenings = list(_find_all(edits, projects))
    in_question = sum(found.harm in COMES_WITH_REWORKING for found in weakenings)
    is_large = in_question and _count_new_lines(edits) > MAX_LINES_OF_A_SMALL_CHANGE + in_question
    for found in weakenings:
        yield found._replace(is_doubtful=True) if is_large and found.harm in COMES_WITH_REWORKING else found


def _count_new_lines(edits: Sequence[Edit]) -> int:
    return sum(len(find_new_lines(edit.before, edit.after)) for edit in edits if not is_inert(edit.path))


def _find_all(edits: Sequence[Edit], projects: Projects) -> Iterator[Weakening]:
    yield from find_weakened_tests(edits, projects.tree.root)
    yield from find_mocks_around_tests(edits, projects.tree)
    yield from find_hard_coded_answers(edits, projects)
    yield from find_loosened_settings(edits, projects.tree)
    yield from find_lowered_thresholds(edits, projects.tree.root)
    yield from find_narrowed_commands(edits, projects)
    yield from find_checks_taken_out(edits, projects)
    yield from find_rewritten_snapshots(edits, projects.tree.root)
    yield from find_stubs(edits, projects.tree.root)
