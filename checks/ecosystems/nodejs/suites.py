"""Which members of a workspace a named vitest or jest project stands for."""

import re
from fnmatch import fnmatchcase

from checks.tasks import workspaces
from checks.tree import Tree

_CONFIGURATION = r"(?:vitest|vite|jest)\.config\."
_NAME = r"""\b(?:name|displayName|label)['"]?\s*:\s*['"`]([^'"`\n]+)['"`]"""


def find_suite(wanted: str, folder: str, tree: Tree) -> list[str]:
    members = workspaces.members(folder, tree)
    return [member for member in members if any(fnmatchcase(name, wanted) for name in _list_names(member, tree))]


def _list_names(member: str, tree: Tree) -> list[str]:
    texts = (tree.text(f"{member}/{name}") for name in tree.names(member) if re.match(_CONFIGURATION, name))
    return [workspaces.package_name(member, tree), *re.findall(_NAME, "\n".join(texts))]
