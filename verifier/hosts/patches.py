"""The format of `apply_patch`, with which OpenAI's models edit files in Codex and in Copilot CLI."""

import re

from verifier.hosts.base import FileEdit, Replacement
from verifier.hosts.payloads import resolve_path

_FILE_HEADER = r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)$"
_MOVE = r"(?m)^\*\*\* Move to: (.+)$"


def parse_patch(patch: str, folder: str) -> tuple[FileEdit, ...]:
    _, *parts = re.split(_FILE_HEADER, patch.replace("\r\n", "\n"))
    edits: list[FileEdit] = []
    for action, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = resolve_path(folder, name.strip())
        if action == "Add":
            edits.append(FileEdit(path=path, new_text=_side(body, "+"), creates=True))
        elif action == "Delete":
            edits.append(FileEdit(path=path, deletes=True))
        else:
            move = re.search(_MOVE, body)
            edits += updated(path, body, moved_to=resolve_path(folder, move[1].strip()) if move else "")
    return tuple(edits)


def updated(path: str, hunks: str, moved_to: str) -> list[FileEdit]:
    """The hunks may be those of a unified diff too."""
    replacements = tuple(
        Replacement(old=_side(hunk, " -"), new=_side(hunk, " +"))
        for hunk in re.split(r"(?m)^@@.*$", hunks)
        if _side(hunk, "+-")
    )
    if moved_to:
        return [FileEdit(path=path, deletes=True), FileEdit(path=moved_to, replacements=replacements, creates=True)]
    return [FileEdit(path=path, replacements=replacements)]


def _side(hunk: str, signs: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.split("\n") if line and line[0] in signs)
