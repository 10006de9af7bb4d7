"""The parts of a git command."""

from collections.abc import Sequence
from typing import NamedTuple

from checks.options import Options, parse
from checks.paths import resolve

# Each subcommand's flags that take a value.
VALUED = {
    "add": "--chmod --pathspec-from-file",
    "checkout": "-b -B --orphan",
    "cherry-pick": "-m --mainline --strategy -X --strategy-option",
    "commit": "-m --message -F --file -C -c --author --date --fixup --squash -t --template --trailer --cleanup",
    "merge": "-m --message -F --file -s --strategy -X --strategy-option",
    "push": "-o --push-option --repo --receive-pack --exec",
    "rebase": "--onto -x --exec -s --strategy -X --strategy-option",
    "restore": "-s --source",
    "stash": "-m --message",
    "switch": "-c -C --create --orphan",
    "tag": "-m --message -F --file -u --local-user",
}


class GitCommand(NamedTuple):
    subcommand: str
    options: Options
    folder: str  # where it works
    settings: list[str]  # those of `git -c`


def parse_git(args: Sequence[str], folder: str) -> GitCommand:
    own = parse(args, "-C -c --git-dir --work-tree", words=1)
    subcommand = "".join(own.words)
    options = parse(own.rest, VALUED.get(subcommand, ""))
    return GitCommand(subcommand, options, resolve(folder, own.last("-C", ".")), own.values("-c"))
