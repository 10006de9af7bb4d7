"""Shares the output of a run over a workspace out among its packages, which may run in any order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from checks.commands.script import Command
from checks.evidence.output import CUT
from checks.paths import relative
from checks.tasks.workspaces import manifest, package_name, workspace_root
from checks.tree import Tree

# As turbo, pnpm, bun, lerna and yarn start each line. pnpm shortens a long folder to `...` and its end.
_PREFIX = re.compile(r"\[?(?P<label>[@\w./-]++)\]?(?:[: ][a-z][\w:-]*)?:(?: |$)")
# As npm, nx and lerna head a package's output. npm leaves out the name of a package that has no version.
_BANNER = re.compile(r"> (?:nx run )?(?P<label>@?[\w./-]++)(?:(?P<version>@\d\S*) [\w:-]+|:[\w:-]+)(?: |$)")

Item = TypeVar("Item")


class Member(NamedTuple):
    """A package's part in a run over several."""

    folder: str
    runner: Command


class Labelled(NamedTuple):
    texts: dict[str, str]  # what each package printed, by its folder
    by_banner: bool  # and not by a prefix to each line


class Packages:
    def __init__(self, commands: Iterable[Command], tree: Tree) -> None:
        self._members: dict[int, Member] = {}  # by the node of each command inside
        self._folders: dict[str, str] = {}  # by label
        self._all_have_banners = True
        for runner in commands:
            tasks = [
                command for command in runner.inner or () if command.task and command.task.source.endswith(".json")
            ]
            if runner.argv and len({task.folder for task in tasks}) > 1:
                self._add(runner, tasks, tree)

    def member_of(self, command: Command) -> Member | None:
        return self._members.get(command.node)

    def folder_of(self, command: Command) -> str:
        """Empty for a command that is no part of a workspace's run."""
        return member.folder if (member := self.member_of(command)) else ""

    def grouped(self, items: Iterable[Item], command_of: Callable[[Item], Command]) -> dict[str, list[Item]]:
        groups = defaultdict(list)
        for item in items:
            groups[self.folder_of(command_of(item))].append(item)
        return groups

    def labelled(self, lines: list[str]) -> Labelled:
        """Some runners print both. A tool's own line may look like a prefix, but most of them will not."""
        prefixed, headed = self._by_prefix(lines), self._by_banner(lines)
        by_banner = sum(map(len, headed.values())) > 2 * sum(map(len, prefixed.values()))
        shares = headed if by_banner else prefixed
        return Labelled({folder: "\n".join(own) for folder, own in shares.items()}, by_banner)

    def _by_prefix(self, lines: list[str]) -> dict[str, list[str]]:
        """A package's tasks may run side by side too, so each one's lines are put together."""
        shares = defaultdict(list)
        for prefix in sorted(filter(None, map(_PREFIX.match, lines)), key=lambda match: match[0].strip()):
            if folder := self._folder_for(prefix["label"]):
                shares[folder].append(prefix.string[prefix.end() :])
        return shares

    def _by_banner(self, lines: list[str]) -> dict[str, list[str]]:
        """Nothing where a package may have run without a banner, under that of another."""
        shares = defaultdict(list)
        folder = ""
        for line in lines if self._all_have_banners else ():
            if line == CUT:
                folder = ""
            elif banner := _BANNER.match(line):
                folder = self._folders.get(banner["label"], "" if banner["version"] else folder)
            if folder:
                shares[folder].append(line)
        return shares

    def _add(self, runner: Command, tasks: list[Command], tree: Tree) -> None:
        root = workspace_root(runner.folder, tree) or runner.folder
        for task in tasks:
            self._members |= dict.fromkeys((command.node for command in task.and_inner()), Member(task.folder, runner))
            self._folders |= dict.fromkeys((package_name(task.folder, tree), relative(task.folder, root)), task.folder)
            self._all_have_banners &= {"name", "version"} <= manifest(task.folder, tree).keys()

    def _folder_for(self, label: str) -> str:
        if not label.startswith("..."):
            return self._folders.get(label, "")
        return next((folder for known, folder in self._folders.items() if known.endswith(label[3:])), "")
