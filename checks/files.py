"""What a file is, by its name alone. Paths are relative to the project's or the repository's root."""

import posixpath
import re

from checks.ecosystems import ECOSYSTEMS

_BY_SUFFIX = {suffix: ecosystem for ecosystem in reversed(ECOSYSTEMS) for suffix in ecosystem.suffixes}


def type_of(path: str) -> str:
    """The type of project that `path` is a source file of, or an empty string."""
    ecosystem = _BY_SUFFIX.get(posixpath.splitext(path)[1])
    return ecosystem.type if ecosystem else ""


def is_source(path: str) -> bool:
    return bool(type_of(path))


def is_test(path: str) -> bool:
    ecosystem = _BY_SUFFIX.get(posixpath.splitext(path)[1])
    return ecosystem is not None and any(re.search(pattern, path) for pattern in ecosystem.test_files)
