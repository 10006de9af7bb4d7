"""What every folder may use."""

from collections.abc import Mapping
from typing import Any, NamedTuple

Json = dict[str, Any]

MAIN = ""  # the agent that the person talks to
PERSON = ""  # the session of what is done outside any

# A file's id is its mode and git's name for its blob, as in "100644 e69de29…".
ABSENT = "absent"
PLAIN, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"

MAX_READ_BYTES = 500_000  # a larger file's text is not compared
MAX_COMPARED_FILES = 5_000  # nor are those of the changed files past these
MAX_OUTPUT_CHARACTERS = 400_000  # of a command's output, the end is kept

MAX_STOP_SUITE_S = 30  # a suite that takes less is owed whole at each stop
MAX_PUSH_SUITE_S = 600  # the whole of one that takes more is left to CI


class Content(NamedTuple):
    """What a worktree or a commit holds. Paths are relative to the repository."""

    tree: str  # any name that git has for one; empty before the first commit
    overlay: Mapping[str, str] = {}  # the id of each file that may differ from the tree
    unwatched: tuple[str, ...] = ()  # folders with too many untracked files, which are left out


class Difference(NamedTuple):
    """Two ids of one file."""

    before: str
    after: str


def make_up_id(label: str, mode: str = PLAIN) -> str:
    """Return an id for a state of a file whose bytes were not read."""
    return f"{mode} ?{label}"


def is_made_up(file_id: str) -> bool:
    return blob_of(file_id).startswith("?")


def mode_of(file_id: str) -> str:
    return file_id.partition(" ")[0]


def blob_of(file_id: str) -> str:
    return file_id.partition(" ")[2]
