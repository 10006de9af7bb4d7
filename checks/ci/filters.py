"""Path filters as regular expressions, which are matched from the start of a path from the repository's root."""

import re
from collections.abc import Iterable, Mapping

# In GitHub's filters, `?` and `+` repeat the character before them.
GITHUB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}
GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}


def from_globs(globs: Iterable[str], dialect: Mapping[str, str] = GLOB) -> str:
    """The last glob that matches a path decides. One that starts with `!` leaves it out."""
    pattern = ""
    for glob in globs:
        translated = _translate(glob.removeprefix("!").removeprefix("./"), dialect)
        if glob.startswith("!"):
            pattern = f"(?!{translated})(?:{pattern})"
        else:
            pattern = f"{pattern}|{translated}" if pattern else translated
    return pattern


def all_of(*patterns: str) -> str:
    return "".join(f"(?={pattern})" for pattern in patterns if pattern)


def any_of(*patterns: str) -> str:
    return "|".join(dict.fromkeys(patterns)) if all(patterns) else ""


def admits(pattern: str, name: str) -> bool:
    """Tell whether the pattern lets a path through. One that cannot be read leaves nothing out."""
    try:
        return bool(re.match(pattern, name))
    except (re.error, RecursionError, OverflowError):
        return True


def _translate(glob: str, dialect: Mapping[str, str]) -> str:
    tokens = re.findall(r"\*\*/|\*\*|\[[\w-]+\]|.", glob)
    parts = [token if len(token) > 1 and token[0] == "[" else dialect.get(token, re.escape(token)) for token in tokens]
    return "".join(parts) + "$"
