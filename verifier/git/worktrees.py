"""Where a path lies among git's worktrees, found without starting git where that can be done."""

import os
import zlib

from verifier.git.command import git

REFTABLE_BRANCH = ".invalid"  # what HEAD names where the real refs are in a binary table


def real(path: str) -> str:
    return os.path.realpath(path).replace(os.sep, "/")


def repository_of(path: str) -> str:
    """The nearest checkout that holds `path`, which may be a submodule; empty outside git."""
    while not os.path.exists(f"{git_folder(path)}/HEAD"):
        if path == os.path.dirname(path):
            return ""
        path = os.path.dirname(path)
    return path


def worktree_of(path: str) -> str:
    """A submodule is part of the worktree around it."""
    root = repository_of(path)
    while root and "/modules/" in git_folder(root).partition("/.git")[2] and not is_linked(root):
        if not (outer := repository_of(os.path.dirname(root))):
            break
        root = outer
    return root


def root_of(folder: str) -> str:
    """Outside git, the folder stands in for a worktree."""
    return worktree_of(real(folder)) or real(folder)


def git_folder(root: str) -> str:
    pointer = _line(f"{root}/.git").removeprefix("gitdir: ")
    return real(os.path.join(root, pointer)) if pointer else f"{root}/.git"


def common_folder(root: str) -> str:
    own = git_folder(root)
    return real(os.path.join(own, _line(f"{own}/commondir")))


def is_linked(root: str) -> bool:
    return os.path.exists(f"{git_folder(root)}/commondir")


def branch_of(root: str) -> str:
    branch = _line(f"{git_folder(root)}/HEAD").partition("ref: refs/heads/")[2]
    return "".join(git(root, "branch", "--show-current")).strip() if branch == REFTABLE_BRANCH else branch


def state_folder(root: str) -> str:
    """Where the ledger lives. Once it has left a read-only `.git`, those who may write there follow it too."""
    if not os.path.exists(f"{git_folder(root)}/HEAD"):
        return _in_user_state(os.path.basename(root), root)
    common = common_folder(root)
    outside = folder_outside(common)
    return outside if os.path.isdir(outside) else f"{common}/verifier"


def name_repository(root: str, ledger_folder: str) -> str:
    """Return a name that all worktrees of a repository share. The ledger's own has the empty one, and so may move."""
    folder = state_folder(root)
    return "" if folder == ledger_folder else folder


def folder_outside(common: str) -> str:
    """The ledger's place for a repository whose common folder cannot be written."""
    return _in_user_state(os.path.basename(common.removesuffix("/.git")), common)


def _in_user_state(name: str, path: str) -> str:
    return f"{user_state_folder()}/{name}-{zlib.crc32(os.fsencode(path)):08x}"


def user_state_folder() -> str:
    return f"{os.environ.get('XDG_STATE_HOME') or os.path.expanduser('~/.local/state')}/verifier"


def _line(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.readline().rstrip(b"\r\n"))
