"""The texts that a policy comes from."""

import json
import os
from typing import NamedTuple

from verifier.git.contents import digest_of
from verifier.git.history import History

FILE_NAME = "verifier.toml"
PYPROJECT = "pyproject.toml"
MAX_BYTES = 200_000


class Texts(NamedTuple):
    repository: dict[str, str]  # by the file's name
    defaults: str  # the person's own
    defaults_path: str
    missing: bool  # `VERIFIER_CONFIG` names no file
    mode: str  # `VERIFIER_MODE`

    def is_empty(self) -> bool:
        return not (self.repository or self.defaults or self.missing or self.mode)

    def digest(self) -> str:
        """Of the files alone, which an agent may come to write."""
        return digest_of(json.dumps([self.repository, self.defaults]).encode())


def read_from_worktree(root: str) -> Texts:
    return _with_defaults(read(f"{root}/{FILE_NAME}"), read(f"{root}/{PYPROJECT}"))


def read_from_commit(root: str, commit: str) -> Texts:
    history = History(root)
    own = _decoded(history.content(commit, f"{root}/{FILE_NAME}"))
    pyproject = _decoded(history.content(commit, f"{root}/{PYPROJECT}"))
    return _with_defaults(own, pyproject)


def defaults_path() -> str:
    home = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or os.path.expanduser("~/.config")
    return os.path.expanduser(os.environ.get("VERIFIER_CONFIG") or f"{home}/verifier/config.toml")


def read(path: str) -> str:
    """One byte past the limit is read, so that a file beyond it can be told from one at it."""
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return _decoded(file.read(MAX_BYTES + 1))


def _decoded(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def _with_defaults(own: str, pyproject: str) -> Texts:
    files = {FILE_NAME: own, PYPROJECT: pyproject if "verifier" in pyproject else ""}
    path = defaults_path()
    return Texts(
        repository={name: text for name, text in files.items() if text},
        defaults=read(path),
        defaults_path=path,
        missing=bool(os.environ.get("VERIFIER_CONFIG")) and not os.path.isfile(path),
        mode=os.environ.get("VERIFIER_MODE", ""),
    )
