"""Takes the content of a worktree: its commit's tree, and the id of each file that `git status` lists."""

import os
import posixpath
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from checks.paths import is_within
from verifier.git.command import git
from verifier.git.ids import MAX_HASHED_BYTES, read_file_id
from verifier.values import EXECUTABLE, PLAIN, SUBMODULE, Content

MAX_UNTRACKED_FILES = 20_000  # past these, the most crowded folders are not watched
MAX_HASHED_UNTRACKED_FILES = 500  # past these, their files go by size and times
STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "-uall", "--no-renames")
# By a record's first letter: how many fields come before its path, and which of them is the mode on the disk.
LAYOUTS = {"1": (8, 5), "u": (10, 6)}
SETTINGS_THAT_MATTER = r"^(filter\..*\.(clean|process)|core\.filemode)$"


class Status(NamedTuple):
    commit: str
    modes: dict[str, str]  # of each tracked file that differs from the commit
    untracked: list[str]
    trusts_modes: bool


def take_snapshot(root: str) -> Content:
    status = _read_status(root)
    unwatched = _find_crowded_folders(status.untracked, MAX_UNTRACKED_FILES)
    untracked = [path for path in status.untracked if not is_in_any(path, unwatched)]
    unhashed = _find_crowded_folders(untracked, MAX_HASHED_UNTRACKED_FILES)
    overlay = {}
    for path in untracked:
        max_bytes = 0 if is_in_any(path, unhashed) else MAX_HASHED_BYTES
        overlay[path] = read_file_id(f"{root}/{path}", "" if status.trusts_modes else PLAIN, max_bytes)
    for path, mode in status.modes.items():
        if mode == SUBMODULE and os.path.exists(f"{root}/{path}/.git"):
            inner = take_snapshot(f"{root}/{path}")
            overlay[path] = f"{SUBMODULE} {inner.tree}"
            overlay |= {f"{path}/{name}": file_id for name, file_id in inner.overlay.items()}
            unwatched += [posixpath.join(path, folder) for folder in inner.unwatched]
        elif mode != SUBMODULE:
            overlay[path] = read_file_id(f"{root}/{path}", mode if mode in (PLAIN, EXECUTABLE) else "")
    return Content(status.commit, overlay, tuple(unwatched))


def is_in_any(path: str, folders: Collection[str]) -> bool:
    return any(not folder or is_within(path, folder) for folder in folders)


def _read_status(root: str) -> Status:
    records = git(root, "config", "-z", "--show-scope", "--get-regexp", SETTINGS_THAT_MATTER, statuses=(0, 1))
    settings = list(zip(records[::2], records[1::2], strict=True))
    trusts_modes = all(setting != "core.filemode\nfalse" for _, setting in settings)
    commit = ""
    modes = {}
    untracked = []
    for record in git(root, *STATUS, "--ignore-submodules=none", settings=_switch_off_own_filters(settings)):
        if record.startswith("# branch.oid "):
            commit = record.split()[-1].replace("(initial)", "")
        elif record[0] in LAYOUTS:
            field_count, mode_field = LAYOUTS[record[0]]
            fields = record.split(" ", field_count)
            modes[fields[-1]] = fields[mode_field]
        elif record[0] == "?" and not record.endswith("/"):  # else it is a nested repository
            untracked.append(record[2:])
    return Status(commit, modes, untracked, trusts_modes)


def _switch_off_own_filters(settings: Collection[tuple[str, str]]) -> list[str]:
    """`git status` runs a file's filter where its times have changed. Only the person's global ones may run."""
    overrides = []
    for scope, setting in settings:
        name = setting.partition("\n")[0]
        if name.startswith("filter.") and scope in ("local", "worktree"):
            overrides += [f"{name}=", f"{name.rpartition('.')[0]}.required=false"]
    return overrides


def _find_crowded_folders(paths: list[str], limit: int) -> list[str]:
    """Return folders without which no more than `limit` paths are left. The root is the empty one."""
    crowded = []
    while len(paths) > limit:
        crowded.append(_find_most_crowded_folder(paths))
        paths = [path for path in paths if not is_in_any(path, crowded)]
    return crowded


def _find_most_crowded_folder(paths: list[str]) -> str:
    """Return the deepest folder that holds most of the paths, or else the fullest one at the top."""
    prefix = ""
    while True:
        inside = (path.removeprefix(prefix) for path in paths if path.startswith(prefix))
        counts = Counter(name.partition("/")[0] if "/" in name else "" for name in inside)
        ((child, count),) = counts.most_common(1)
        if not child or (prefix and count <= len(paths) / 2):
            return prefix.removesuffix("/")
        prefix += f"{child}/"
