"""pre-commit's hooks."""

import posixpath
import shlex
from collections.abc import Sequence
from typing import Any

from checks.options import parse
from checks.tasks.definitions import entries, nearest_file, string, strings, table
from checks.tasks.model import Task
from checks.tree import Tree

# A published hook is defined in its own repository. Most are named after their program; these are not.
ENTRIES = {
    "ruff": "ruff check",
    "ruff-check": "ruff check",
    "ruff-format": "ruff format",
    "biome-check": "biome check",
    "biome-ci": "biome ci",
    "golangci-lint": "golangci-lint run",
    "golangci-lint-full": "golangci-lint run",
    "go-vet": "go vet ./...",
    "clippy": "cargo clippy",
    "cargo-check": "cargo check",
    "prettier": "prettier --write",
}


def expand(argv: Sequence[str], folder: str, tree: Tree) -> tuple[Task, ...] | None:
    options = parse(argv[1:], "-c --config --hook-stage --from-ref --to-ref --color", lists="--files")
    if options.words[:1] not in ((), ("run",)) or options.has("-h --help -V --version"):
        return ()
    path = nearest_file(folder, [".pre-commit-config.yaml"], tree)
    if not path:
        return (Task("lint", folder, None),)
    stage = options.last("--hook-stage", "pre-commit").removeprefix("pre-")
    document = tree.yaml(path)
    hooks = [table(hook) for repo in entries(document.get("repos")) for hook in entries(table(repo).get("hooks"))]
    return tuple(
        Task(
            string(hook.get("id")),
            posixpath.dirname(path),
            (_line(hook, options.values("--files")),),
            source=path,
            title=string(hook.get("name")) or string(hook.get("id")),
            hides_output=True,
        )
        for hook in hooks
        if options.words[1:] in ((), (hook.get("id"),))
        if stage in " ".join(strings(hook.get("stages") or document.get("default_stages")) or [stage])
    )


def _line(hook: dict[str, Any], files: list[str]) -> str:
    name = string(hook.get("id"))
    entry = string(hook.get("entry")) or ENTRIES.get(name, shlex.quote(name))
    words = strings(hook.get("args")) + (files if hook.get("pass_filenames", True) else [])
    return ":" if hook.get("language") in ("fail", "pygrep") else f"{entry.strip()} {shlex.join(words)}"
