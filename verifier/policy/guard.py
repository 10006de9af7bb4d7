"""What the agent may not simply do: edit the policy, or get past what `[protect]` sets."""

import os
import re
import tomllib
from fnmatch import fnmatchcase

from verifier.git import worktrees
from verifier.policy import secret_files, texts
from verifier.policy.values import Protection

TEMPORARY_FOLDERS = ("/tmp", "/var/tmp")
TEMPORARY_VARIABLES = ("TMPDIR", "TEMP", "TMP")
KB = 1024
SNIFFED_BYTES = 8_000  # git looks as far for a zero byte, to tell text from the rest
UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
READ_ONLY_WHOLE = (".pdf", ".ipynb")  # a tool for reading takes no range of lines in these


def is_policy_file(path: str, root: str) -> bool:
    """Also the file that the policy's name links to, and its name in another case."""
    files = (f"{root}/{texts.FILE_NAME}", texts.defaults_path())
    return any(path.lower() in (file.lower(), worktrees.real(file).lower()) for file in files)


def policy_places(root: str) -> set[str]:
    """In lower case, every path that `changes_policy` may hold true for."""
    files = (f"{root}/{texts.FILE_NAME}", f"{root}/{texts.PYPROJECT}", texts.defaults_path())
    return {name.lower() for file in files for name in (file, worktrees.real(file))}


def is_pyproject(path: str, root: str) -> bool:
    return path == worktrees.real(f"{root}/{texts.PYPROJECT}")


def changes_policy(path: str, root: str, edits: list[tuple[str, str]]) -> bool:
    """Each edit is the file's text before and after."""
    if is_pyproject(path, root):
        return any(changes_policy_table(before, after) for before, after in edits)
    return is_policy_file(path, root)


def changes_policy_table(before: str, after: str) -> bool:
    """For two texts of pyproject.toml."""
    return "verifier" in before + after and _policy_table(before) != _policy_table(after)


def _policy_table(text: str) -> object:
    try:
        tools = tomllib.loads(text.removeprefix("\ufeff")).get("tool")
    except tomllib.TOMLDecodeError:  # halfway through a series of edits
        tables = re.findall(r"(?ms)^\[tool\.verifier\b.*?(?=^\[|\Z)", text)
        return _policy_table("".join(tables)) if "".join(tables) != text else text
    return tools.get("verifier") if isinstance(tools, dict) else None


def is_protected(path: str, root: str, protect: Protection) -> bool:
    return _last_match(path, root, protect) is True and not _is_exempt(root, protect)


def is_secret(path: str, root: str, protect: Protection, new_text: str) -> bool:
    """A pattern such as `!tests/keys/` among the protected paths frees a secret too."""
    if not protect.secrets or _last_match(path, root, protect) is False:
        return False
    return secret_files.is_secret(path, new_text)


def is_outside(path: str, folders: list[str]) -> bool:
    """Of these folders, and of the temporary ones."""
    temporary = [*TEMPORARY_FOLDERS, *(os.environ.get(name, "") for name in TEMPORARY_VARIABLES)]
    return not any(path.startswith(f"{worktrees.real(folder)}/") for folder in (*folders, *temporary) if folder)


def is_too_large(path: str, protect: Protection) -> bool:
    """Only text, since nothing else can be read by the range."""
    if not (protect.max_read_kb and os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    if os.path.getsize(path) <= protect.max_read_kb * KB or path.lower().endswith(READ_ONLY_WHOLE):
        return False
    with open(path, "rb") as file:
        head = file.read(SNIFFED_BYTES)
    return b"\0" not in head or head.startswith(UTF_16_MARKS)


def needs_confirming(tool: str, protect: Protection) -> bool:
    """In any case, since one server's `delete_file` is another's `DeleteFile`."""
    return any(fnmatchcase(tool.lower(), glob.lower()) for glob in protect.confirm)


def _last_match(path: str, root: str, protect: Protection) -> bool | None:
    """Whether the last pattern that matches protects the path or frees it. Case is ignored, as macOS does."""
    if not path.lower().startswith(f"{root}/".lower()):
        return None
    for pattern, protects in reversed(protect.patterns):
        if re.search(pattern, path[len(root) + 1 :], re.IGNORECASE):
            return protects
    return None


def _is_exempt(root: str, protect: Protection) -> bool:
    by_worktree = any(fnmatchcase(os.path.basename(root), glob) for glob in protect.exempt_worktrees)
    return by_worktree or any(fnmatchcase(worktrees.branch_of(root), glob) for glob in protect.exempt_branches)
