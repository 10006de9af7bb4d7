"""Manifests, Makefiles and CI files that cannot be read, so that steps may be missing."""

from collections.abc import Iterator

from checks import file_table
from checks.projects.unreadable import cause_of, unreadable_for
from verifier.judge.findings import Finding, Kind
from verifier.judge.owed import Owed


def unreadable_files(owed: Owed) -> Iterator[Finding]:
    """An agent that broke one is blocked. Of any other, the person is told."""
    changed = [path for path in owed.changed if not owed.is_ignored(path) and not file_table.is_inert(path)]
    for path, cause in unreadable_for(changed, owed.head.projects) if changed else ():
        yield Finding(Kind.UNREADABLE, path, value=cause, blocks=path in changed and not _was_broken(path, owed))


def _was_broken(path: str, owed: Owed) -> bool:
    edits = owed.edits(path)
    return bool(edits and cause_of(path, edits[0].before or ""))
