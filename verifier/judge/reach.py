"""What a run reached, seen from one step: its selection can say more, or less, than it seems to."""

from checks.evidence.comparison import compare_with_step
from checks.model import TEST, OutcomeReason, Run, Selection, Step
from checks.paths import is_within, relative
from checks.projects.own_worktree import Link, link_to
from verifier.judge.owed import Owed


def as_seen_from(step: Step, run: Run, link: Link | None, owed: Owed) -> Run | None:
    """None where it ran nothing for this step."""
    if folder := _imported_elsewhere(step, run, link, owed):
        return run.as_unknown(relative(folder, owed.root), basis=OutcomeReason.OTHER_WORKTREE)
    run = compare_with_step(run, step)
    selection = run.selection._replace(imported_elsewhere=())
    if selection.since and any(own.since == selection.since for own in step.selections):
        selection = selection._replace(related_to=None)
    if selection.related_to is not None:
        selection = _related_files(selection, step, owed)
    return run._replace(selection=selection) if selection.paths else None


def link_elsewhere(step: Step, owed: Owed) -> Link | None:
    """The link through which the tests would take a changed file from another worktree."""
    for path in owed.steps[step]:
        projects = owed.projects_of(path)
        project = projects.of(path)
        link = link_to(project.root, step, projects.tree) if project else None
        if link and _is_reached_only_by_link(path, step, owed):
            return link
    return None


def _is_reached_only_by_link(path: str, step: Step, owed: Owed) -> bool:
    near_tests = owed.near_tests(path, step)
    if near_tests.is_test(path):
        return False
    if not near_tests.ecosystem.imports or step in owed.dependent_steps(path):
        return True
    return not near_tests.related(path) and owed.dependents(path).imports_itself(step)


def _imported_elsewhere(step: Step, run: Run, link: Link | None, owed: Owed) -> str:
    if step.kind != TEST:
        return ""
    for folder in run.selection.imported_elsewhere:
        if any(is_within(path, folder) for path in owed.steps[step]):
            return folder
    return link.folder if link else ""


def _related_files(selection: Selection, step: Step, owed: Owed) -> Selection:
    """A linter looked at those very files, and a test runner at the tests that import them."""
    files = list(selection.related_to or ())
    if step.kind == TEST:
        for path in set(files).intersection(owed.steps[step]):
            files += owed.related_tests(path, step) + owed.near_tests(path, step).named_after(path)
    paths = tuple(file for file in sorted(set(files)) if selection.includes(file, step.project))
    return selection._replace(paths=paths)
