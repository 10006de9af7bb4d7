"""Simple regular expressions as globs. One from a command line is never run, since it could take any time."""

import re
from fnmatch import fnmatchcase

_CLASSES = {"[[:space:]]": " ", r"\s": " ", "[[:digit:]]": "[0-9]", r"\d": "[0-9]", r"\t": " ", "\t": " "}


def is_found(pattern: str, text: str) -> bool:
    """Search the text. A pattern that says more than a glob can is found only where it stands there as it is."""
    return pattern in text or any(glob and fnmatchcase(text, glob) for glob in as_globs(pattern))


def as_globs(pattern: str) -> list[str | None]:
    """Return a glob for each alternative, or None for one that says more than a glob can."""
    return [_as_glob(choice) for choice in split_alternatives(pattern)]


def split_alternatives(pattern: str) -> list[str]:
    """Return `ab` and `ac` for `ab|ac`, and for `a(b|c)`."""
    if group := re.fullmatch(r"([^()|]*)\(([^()]*)\)([^()|]*)", pattern):
        return [group[1] + choice + group[3] for choice in group[2].split("|")]
    return re.split(r"(?<!\\)\|", pattern)


def _as_glob(pattern: str) -> str | None:
    for written, meant in _CLASSES.items():
        pattern = pattern.replace(written, meant)
    pattern = re.sub(r"(?:\.| |\\w|\[0-9\])[*+]", "\0", pattern)
    if re.search(r"(?<!\\)[()*+?{]|\\[A-Za-z]", pattern):
        return None
    start = "" if pattern.startswith("^") else "*"
    end = "" if pattern.endswith("$") else "*"
    plain = re.sub(r"\\(.)|\.", lambda match: f"[{match[1]}]" if match[1] else "?", pattern.strip("^$"))
    return start + plain.replace("\0", "*") + end
