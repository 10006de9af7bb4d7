"""Our entries in a host's table of hooks, which has groups of hooks by event."""

import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from checks.tree import lookup
from verifier.values import Json

START_TIMEOUT_S = 120
CALL_TIMEOUT_S = 30
STOP_TIMEOUT_S = 600
# sh takes "`# <#`" for a command that is all comment. PowerShell takes all from "<#" to "#>" for a comment.
_SH_FOLLOWS = "echo `# <#` >/dev/null; "
_POWERSHELL_FOLLOWS = "; exit #> | Out-Null; "
_CALLS_US = r"\bverify hook(?: --host \w+(?: \|\| (?:true|exit 1))?)?$"
# What `verify init` writes for sh. The person's own hook may call us too, in any other form.
_WRITTEN_BY_US = rf"""(?:\[ ! -e "[^"]*/verifier/[^"]*" \] \|\| )?PATH="\$PATH:(?:[^"\\]|\\.)*" {_CALLS_US}"""


class HookSpec(NamedTuple):
    """One event that we need to hear of."""

    event: str
    timeout_s: int = CALL_TIMEOUT_S
    matcher: str = ""
    launched_as: str = ""  # the launcher goes by Claude Code's names
    guard: str = ""  # for sh, before the command: it skips that in a session whose policy has no use for the event

    def group(self, hook: Json) -> Json:
        return {"matcher": self.matcher, "hooks": [hook]} if self.matcher else {"hooks": [hook]}


class Command(NamedTuple):
    """A hook's command, for each shell that a host may give it to."""

    sh: str
    powershell: str
    cmd: str

    def for_sh_and_powershell(self) -> str:
        """One line, of which each of the two runs only its own part."""
        return f"{_SH_FOLLOWS}{self.sh}{_POWERSHELL_FOLLOWS}{self.powershell}"


class Entry(NamedTuple):
    group: int
    place: int  # in its group
    command: str  # for sh


def our_entries(settings: Json, event: str) -> Iterator[Entry]:
    """Those that call `verify hook`, whoever wrote them."""
    groups = lookup(settings, "hooks", event)
    for number, group in enumerate(groups if isinstance(groups, list) else []):
        for place, hook in enumerate(_list_hooks(group)):
            if re.search(_CALLS_US, command := _sh_command(hook)):
                yield Entry(number, place, command)


def without_our_entries(settings: Json) -> Json:
    """Takes out what `verify init` wrote. A table or list that held nothing else goes with it."""
    left = copy.deepcopy(settings)
    for event in [event for event in settings.get("hooks", {}) if any(our_entries(settings, event))]:
        groups = left["hooks"][event]
        for group in [group for group in groups if any(map(_is_ours, _list_hooks(group)))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
        if not groups:
            del left["hooks"][event]
    if settings.get("hooks") and not left["hooks"]:
        del left["hooks"]
    return left


def _list_hooks(group: object) -> list[Json]:
    hooks = lookup(group, "hooks")
    return hooks if isinstance(hooks, list) else []


def _sh_command(hook: object) -> str:
    return str(lookup(hook, "command")).removeprefix(_SH_FOLLOWS).partition(_POWERSHELL_FOLLOWS)[0]


def _is_ours(hook: object) -> bool:
    return bool(re.match(_WRITTEN_BY_US, _sh_command(hook)))
