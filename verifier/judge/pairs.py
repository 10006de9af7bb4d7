"""A further check blocks a stop only where the work is half of a pair that it guards."""

import posixpath

from checks.ci import filters
from checks.file_table import is_lock_file
from checks.model import Step
from checks.paths import relative, shown
from checks.projects import pairs
from checks.steps.further_checks import GENERATED, LOCK, MIGRATIONS
from verifier.entries import Cause
from verifier.judge.owed import Owed


def find_missing_half(step: Step, owed: Owed) -> str:
    """Say what the work lacks, or return an empty string."""
    if step.kind not in (LOCK, GENERATED, MIGRATIONS):
        return ""
    for path in owed.steps[step]:
        name = shown(path, owed.root)
        if step.kind == LOCK and (lock_file := _find_stale_lock_file(path, step, owed)):
            return f"the dependencies in {name} changed, and {lock_file} did not"
        if step.kind == GENERATED and _was_edited_by_hand(path, step, owed):
            return f"{name} is generated, and was edited by hand"
        if step.kind == MIGRATIONS and _lacks_a_migration(path, owed):
            return f"the fields in {name} changed, and no migration did"
    return ""


def _find_stale_lock_file(path: str, step: Step, owed: Owed) -> str:
    """Whoever renewed a lock file, the pair is whole."""
    if not any(map(pairs.changes_dependencies, owed.edits(path))):
        return ""
    names = [name for name in owed.projects_of(path).tree.names(step.folder) if is_lock_file(name)]
    lock_files = [name for name in names if filters.admits(step.inputs, relative(f"{step.folder}/{name}", owed.root))]
    written = {posixpath.basename(placed.change.path) for placed in owed.timeline.changes}
    is_seen = owed.head.find_ids([f"{step.folder}/{name}" for name in lock_files])  # replay sees no package manager
    return lock_files[0] if is_seen and written.isdisjoint(lock_files) else ""


def _was_edited_by_hand(path: str, step: Step, owed: Owed) -> bool:
    """A generator is run in the shell, and only after its source has changed."""
    if path not in owed.work.changes or not any(pairs.is_generated(edit.before or "") for edit in owed.edits(path)):
        return False
    return owed.work.changes[path][-1].change.cause is Cause.EDIT_TOOL or owed.changed == [path]


def _lacks_a_migration(path: str, owed: Owed) -> bool:
    return any(map(pairs.changes_a_model, owed.edits(path))) and not any(map(pairs.is_migration, owed.changed))
