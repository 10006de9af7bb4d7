"""What every runner's reader needs: finding its file, reading odd shapes, and writing shell."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import Any

from checks.paths import folders_up, resolve
from checks.tasks.model import Invocation, Task
from checks.tree import Tree


def file_in(folder: str, names: Iterable[str], tree: Tree) -> str:
    """The first of these files that exists, or ""."""
    return next((path for name in names if tree.exists(path := posixpath.join(folder, name))), "")


def nearest_file(folder: str, names: Sequence[str], tree: Tree) -> str:
    return next((path for above in upwards(folder, tree) if (path := file_in(above, names, tree))), "")


def find_file(call: Invocation, flags: str, names: Sequence[str]) -> str:
    """Return the file that one of the flags names, or else the nearest with one of the usual names."""
    named = call.options.last(flags)
    return resolve(call.folder, named) if named else nearest_file(call.folder, names, call.tree)


def upwards(folder: str, tree: Tree) -> list[str]:
    return folders_up(folder, tree.root) or [folder]


def table(value: object) -> dict[str, Any]:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def entries(value: object) -> list[Any]:
    """For a setting that takes one value or a list."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def strings(value: object) -> list[str]:
    return [item for item in entries(value) if isinstance(item, str)]


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def split(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:
        return []


def with_arguments(line: str, arguments: Sequence[str]) -> str:
    return f"{line.rstrip()} {shlex.join(arguments)}" if arguments else line


def ignoring_failure(line: str) -> str:
    return f"(\n{line}\n) || true" if set(line) & set("#&;\n") else f"{line} || true"


def unreadable(name: str, folder: str, arguments: Sequence[str] = ()) -> Task:
    return Task(name, folder, None, arguments=tuple(arguments))


def command_task(words: Sequence[str], folder: str) -> Task:
    """For a runner that was given a program, and not a task's name."""
    return Task("", folder, (shlex.join(words),))


def shell_settings(shell: Sequence[str]) -> str:
    """A `set` line for those flags of a shell's command line that bear on exit statuses."""
    flags = []
    if any(word == "errexit" or re.fullmatch(r"-[a-df-z]*e[a-z]*", word) for word in shell):
        flags.append("-e")
    if "pipefail" in shell:
        flags.append("-o pipefail")
    return f"set {' '.join(flags)}\n" if flags else ""
