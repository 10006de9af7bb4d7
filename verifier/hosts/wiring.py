"""Our entries in a host's table of hooks, which has groups of hooks by event."""

import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from checks.tree import lookup
from verifier.values import Json

START_TIMEOUT_S, CALL_TIMEOUT_S, STOP_TIMEOUT_S = 120, 30, 600
_CALLS_US = r"\bverify hook(?: --host \w+(?: \|\| (?:true|exit 1))?)?$"
# What `verify init` writes. The person's own hook may call us too, in any other form.
_WRITTEN_BY_US = rf"""(?:\[ ! -e "[^"]*/verifier/[^"]*" \] \|\| )?PATH="\$PATH:(?:[^"\\]|\\.)*" {_CALLS_US}"""


class Wire(NamedTuple):
    """One event that we need to hear of."""

    event: str
    timeout_s: int = CALL_TIMEOUT_S
    matcher: str = ""
    launched_as: str = ""  # the launcher goes by Claude Code's names

    def group(self, hook: Json) -> Json:
        return {"matcher": self.matcher, "hooks": [hook]} if self.matcher else {"hooks": [hook]}


class Entry(NamedTuple):
    group: int
    place: int  # in its group
    command: str


def our_entries(settings: Json, event: str) -> Iterator[Entry]:
    groups = lookup(settings, "hooks", event)
    for number, group in enumerate(groups if isinstance(groups, list) else []):
        for place, hook in enumerate(_hooks_of(group)):
            if re.search(_CALLS_US, str(lookup(hook, "command"))):
                yield Entry(number, place, hook["command"])


def without_our_entries(settings: Json) -> Json:
    """A table or list that held only ours goes with them."""
    left = copy.deepcopy(settings)
    for event in [event for event in settings.get("hooks", {}) if any(our_entries(settings, event))]:
        groups = left["hooks"][event]
        for group in [group for group in groups if any(map(_is_ours, _hooks_of(group)))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            groups[:] = [each for each in groups if each is not group or group["hooks"]]
        if not groups:
            del left["hooks"][event]
    if settings.get("hooks") and not left["hooks"]:
        del left["hooks"]
    return left


def _hooks_of(group: object) -> list[Json]:
    hooks = lookup(group, "hooks")
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: object) -> bool:
    return bool(re.match(_WRITTEN_BY_US, str(lookup(hook, "command"))))
