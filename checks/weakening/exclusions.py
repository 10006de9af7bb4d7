"""Leaving out what was never source checks no less."""

import posixpath
import re
from collections.abc import Sequence

from checks.ecosystems import file_kinds
from checks.paths import is_within, resolve
from checks.tree import Tree

GENERATED = r"(?i)\b(?:dist|build|out|target|coverage|node_modules|vendor|venv|generated|tmp|worktrees|next|cache)\b"
PROSE_SUFFIXES = (".md", ".mdx", ".rst", ".txt")
# What a flag, a glob or a regular expression puts around a folder's name.
BEFORE_THE_NAME = r"^(?:--ignore(?:-glob)?[= ]+|['\"^/]|<rootDir>|\(\^\|/\)|\.?\*+/|\./)+"
AFTER_THE_NAME = r"(?:/\.\*|/\*++|['\"$/]){1,20}$"


def holds_no_source(pattern: str, configuration: str, types: Sequence[str], tree: Tree) -> bool:
    """`pattern` is what the file `configuration` now leaves out. It may as well be a rule's name as a path."""
    if pattern.startswith("-") and not pattern.startswith("--ignore"):  # it picks tests by name
        return False
    if re.search(GENERATED, pattern):
        return True
    name = re.sub(AFTER_THE_NAME, "", re.sub(BEFORE_THE_NAME, "", pattern)).replace("\\", "")
    folder = resolve(posixpath.dirname(configuration), name)
    if name.lower().endswith(PROSE_SUFFIXES):
        return True
    if re.match(r"\.\w[\w-]*(?:/|$)", name) and not _is_part_of_a_name(name, pattern):
        return True  # an editor's or an agent's folder
    if not is_within(folder, tree.root) or not tree.is_folder(folder):
        return False
    return not any(file_kinds.type_of(path) in types for path in tree.files(folder))


def _is_part_of_a_name(name: str, pattern: str) -> bool:
    """As a regular expression, `.spec` and `.py$` match source files."""
    return "/" not in pattern and (file_kinds.is_source(f"any{name}") or name in (".test", ".spec"))
