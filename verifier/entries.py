"""The lines of the ledger's history, which is all that the judge knows of a session.

Their order is the ledger's. Their times are for people to read, since a clock can be set back.
"""

from enum import StrEnum
from typing import NamedTuple

from checks.model import Commit, Run
from verifier.values import MAIN


class Cause(StrEnum):
    """What changed a file in one of the agent's calls. Only the first two are the agent's own work."""

    EDIT_TOOL = "edit tool"
    SHELL = "shell"
    TOOL = "tool"  # a formatter, or a check's own writes
    GIT = "git"

    @property
    def is_own(self) -> bool:
        return self in (Cause.EDIT_TOOL, Cause.SHELL)


class Ruling(StrEnum):
    VERIFIED = "verified"
    IN_PART = "verified in part"
    BLOCKED = "blocked"
    RELEASED = "released"
    WARNED = "warned"
    AUDITED = "would have blocked"
    WAIVED = "waived"
    DEFERRED = "deferred"  # work in the background may yet pass the steps
    CARRIED = "carried"  # it is owed since an earlier prompt, or is left to the parent

    @property
    def settles(self) -> bool:
        return self not in (Ruling.BLOCKED, Ruling.DEFERRED, Ruling.CARRIED)


class Prompt(NamedTuple):
    time: float
    agent: str = MAIN
    is_waived: bool = False
    shows_a_pass: bool = False  # the person pasted the output of their own run
    waived_steps: tuple[str, ...] = ()  # by this prompt, or for the session by an earlier one
    weakenings: tuple[str, ...] = ()  # what it asks for, such as "delete" for a test or "bypass" for a hook


class Change(NamedTuple):
    time: float
    agent: str
    root: str  # the worktree
    path: str  # from there
    before: str  # ids
    after: str
    cause: Cause = Cause.EDIT_TOOL
    repository: str = ""  # empty for the ledger's own
    is_ignored: bool = False  # by git, so that it is no part of any content


class RunEntry(NamedTuple):
    time: float
    agent: str
    run: Run  # with paths from `root`
    call: str = ""
    root: str = ""  # the worktree that it ran in
    content: str = ""  # the ledger's name for what it saw; empty where no hook looked
    repository: str = ""
    seconds: float = 0.0  # that its call took
    lacks_edits: bool = False  # it saw some content without the agent's edits, as under a stash or in an old image
    left_behind: tuple[str, ...] = ()  # the untracked files that the checks of its call wrote


class CommitEntry(NamedTuple):
    time: float
    agent: str
    outcome: Commit
    failures: tuple[str, ...] = ()  # what the hooks' checks named


class Todo(NamedTuple):
    """An item of the agent's own list of tasks."""

    id: str
    title: str = ""  # empty where only its state changed
    is_pending: bool = False  # it has not been begun


class TodoEntry(NamedTuple):
    time: float
    agent: str
    todos: tuple[Todo, ...]
    is_whole: bool = False  # so that any other item is gone


class StopEntry(NamedTuple):
    """What later verdicts need to know of an earlier one."""

    time: float
    agent: str
    ruling: Ruling
    parent: str = MAIN
    paths: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    excused: tuple[str, ...] = ()  # the steps that a `Not verified:` line has released in this session


class PushEntry(NamedTuple):
    """A verdict on a commit, a push or a pull request."""

    time: float
    agent: str
    ruling: Ruling
    gate: str
    base: str = ""  # the ledger's names for what the remote had, and for what was to leave
    content: str = ""


Entry = Prompt | Change | RunEntry | CommitEntry | TodoEntry | StopEntry | PushEntry
