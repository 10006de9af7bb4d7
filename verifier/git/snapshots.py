"""What a worktree holds, told by its commit and by the files that differ from it."""

from __future__ import annotations

import json
import os
import time
from typing import NamedTuple

from checks.file_table import is_kept
from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.git.command import git
from verifier.git.contents import digest_of, digest_of_file
from verifier.values import MAX_COMPARED_FILES, MAX_READ_BYTES, is_unread

MAX_DIRTY_FILES = 20_000
MAX_READ_FILES = 500  # past these, only a file whose text can be compared with a committed one is read
LARGE_INDEX_BYTES = 2_000_000  # about 20,000 files
FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Status(NamedTuple):
    """What `git status` said. The fields are stored under these names."""

    time: float
    heads: dict[str, str]
    dirty: list[str]
    untracked: list[str]  # those of `dirty` that git does not know


class Snapshot(NamedTuple):
    heads: dict[str, str]  # the commit of the worktree and of each dirty submodule; empty before the first
    files: dict[str, str]  # each dirty path's digest

    def moved(self, old_root: str, new_root: str) -> Snapshot:
        """The same content in another worktree."""
        return Snapshot(
            heads={new_root + path.removeprefix(old_root): head for path, head in self.heads.items()},
            files={new_root + path.removeprefix(old_root): digest for path, digest in self.files.items()},
        )


def of_commit(root: str, commit: str) -> Snapshot:
    return Snapshot(heads={root: commit}, files={})


def is_large(root: str) -> bool:
    index = f"{worktrees.git_folder(root)}/index"
    return os.path.isfile(index) and os.path.getsize(index) > LARGE_INDEX_BYTES


def take(root: str, kept: dict[str, bytes], earlier: Snapshot | None = None) -> Snapshot:
    return of_status(status_of(root, earlier), kept, earlier)


def status_of(root: str, earlier: Snapshot | None = None) -> Status:
    heads: dict[str, str] = {}
    now, submodules = time.time(), earlier.heads if earlier else {}
    checkouts = [root, *(each for each in submodules if os.path.exists(f"{each}/.git"))]
    untracked: list[str] = []
    dirty = [path for checkout in checkouts for path in _dirty_paths(checkout, heads, untracked)]
    if len(dirty) > MAX_DIRTY_FILES:
        raise VerifierError(f"{root} has more than {MAX_DIRTY_FILES:,} changed or untracked files; ignore some in git")
    return Status(time=now, heads=heads, dirty=dirty, untracked=untracked)


def of_status(status: Status, kept: dict[str, bytes], earlier: Snapshot | None = None) -> Snapshot:
    """What was dirty in `earlier` is looked at again in the same way, so that committing it is plainly no change."""
    files: dict[str, str] = {}
    before, untracked = earlier.files if earlier else {}, set(status.untracked)
    for path in dict.fromkeys([*before, *status.dirty]):
        if len(files) < MAX_READ_FILES:
            is_read = True
        elif path in before:
            is_read = not is_unread(before[path])
        else:
            is_read = len(files) < MAX_COMPARED_FILES and path not in untracked and is_kept(path)
        files[path] = digest_of_file(path, kept, MAX_READ_BYTES if is_read else 0)
    return Snapshot(heads=status.heads, files=files)


def fingerprint_of(snapshot: Snapshot, kept: dict[str, bytes]) -> str:
    """A short name for the snapshot, under which it is put in `kept`. Empty where a large one was not all read."""
    if len(snapshot.files) > MAX_READ_FILES and any(map(is_unread, snapshot.files.values())):
        return ""
    content = json.dumps(snapshot._asdict(), sort_keys=True).encode()
    fingerprint = digest_of(content)
    kept[fingerprint] = content
    return fingerprint


def _dirty_paths(root: str, heads: dict[str, str], untracked: list[str]) -> list[str]:
    """Adds to `heads` and `untracked`."""
    if root in heads:
        return []
    paths = []
    for record in git(root, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "-uall", "--no-renames"):
        if record.startswith("# branch.oid "):
            heads[root] = record.split()[-1].replace("(initial)", "")
        elif record[0] in FIELDS_BEFORE_PATH:
            *fields, name = record.split(" ", FIELDS_BEFORE_PATH[record[0]])
            is_submodule = len(fields) > 2 and fields[2].startswith("S")
            if is_submodule and os.path.exists(f"{root}/{name}/.git"):
                paths += _dirty_paths(f"{root}/{name}", heads, untracked)
            elif not name.endswith("/"):  # a nested repository
                paths.append(f"{root}/{name}")
                if record[0] == "?":
                    untracked.append(paths[-1])
    return paths
