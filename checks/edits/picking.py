"""Whether a narrowed run ran a test."""

import re

from checks.ecosystems import BY_TYPE
from checks.ecosystems.file_kinds import type_of
from checks.model import Selection
from checks.syntax.cases import Case


def picks_file(selection: Selection, path: str, project: str) -> bool:
    """True where it ran the whole file, whatever tests that holds."""
    if not selection.includes(path, project):
        return False
    if not selection.partial:
        return True
    return bool(selection.tests) and not (selection.skips or selection.names or _addresses_in(selection, path))


def picks(selection: Selection, path: str, project: str, case: Case, in_part: bool = False) -> bool:
    """With `in_part`, one parameter or subtest of the test will do."""
    if picks_file(selection, path, project):
        return True
    addresses = _addresses_in(selection, path)
    ecosystem = BY_TYPE[type_of(path)]
    if selection.skips or not (addresses or (selection.names and selection.includes(path, project))):
        return False
    if addresses and not any(_is_addressed(address, case, in_part) for address in addresses):
        return False
    patterns = selection.names
    if in_part and ecosystem.subtest:
        patterns = tuple(re.sub(ecosystem.subtest, "", pattern) for pattern in patterns)
    return not patterns or any(ecosystem.name_filter(pattern, (path, *case.address)) for pattern in patterns)


def _addresses_in(selection: Selection, path: str) -> list[str]:
    return [test.removeprefix(f"{path}::") for test in selection.tests if test.startswith(f"{path}::")]


def _is_addressed(address: str, case: Case, in_part: bool) -> bool:
    if address.isdecimal():
        return int(address) in case.lines or int(address) in case.group_lines
    parts = (address.partition("[")[0] if in_part else address).split("::")
    return tuple(parts) == case.address[: len(parts)]
