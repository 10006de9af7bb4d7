"""Which repositories a call names. Its words are not parsed, since the recorder must work without the parser."""

import os
import re

from verifier.git import worktrees
from verifier.ledger.calls import CallRecord

MAX_WORDS = 200
MAX_FOLDERS = 10  # from which a later word of the line may start
WORD = r"""'([^'\n]{1,500})'|"([^"\n]{1,500})"|([^\s"'`;&|<>(),=]+)"""


def find_named_roots(call: CallRecord, session_root: str) -> list[str]:
    """Return the worktrees of the paths in a call. The home folder counts only for a session that began there."""
    paths = [call.path] if call.path else _find_named_paths(call.command, call.folder)
    roots = dict.fromkeys(worktrees.worktree_of(worktrees.real(path)) for path in paths)
    home = worktrees.real(os.path.expanduser("~"))
    return [root for root in roots if root and (root != home or root == session_root)]


def _find_named_paths(command: str, folder: str) -> list[str]:
    folders = [folder]
    paths = [folder]
    for word in _split_words(command.replace("\0", ""))[:MAX_WORDS]:
        for start in folders[:MAX_FOLDERS]:
            path = os.path.join(start, os.path.expanduser(word))
            if os.path.isdir(path):
                folders.append(path)
            elif "/" not in word or not os.path.isdir(os.path.dirname(path)) or _is_program(path):
                continue
            paths.append(path)
    return paths


def _split_words(command: str) -> list[str]:
    """A quotation may be one path, or a script that holds several."""
    words = []
    for single, double, bare in re.findall(WORD, command):
        words += [bare] if bare else [single or double, *_split_words(single or double)]
    return list(dict.fromkeys(words))


def _is_program(path: str) -> bool:
    """Homebrew and pyenv are repositories themselves."""
    return os.path.basename(os.path.dirname(path)) in ("bin", "shims") and os.access(path, os.X_OK)
