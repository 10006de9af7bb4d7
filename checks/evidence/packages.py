"""Shares the output of a run over a workspace out among its packages, which may run in any order."""

import re
from collections import defaultdict

from checks.commands.script import Command
from checks.evidence.output import CUT
from checks.paths import relative
from checks.tasks.workspaces import manifest, package_name, workspace_root
from checks.tree import Tree

# As turbo, pnpm, bun, lerna and yarn start each line. pnpm shortens a long folder to `...` and its end.
_PREFIX = re.compile(r"\[?(?P<label>[@\w./-]++)\]?(?:[: ][a-z][\w:-]*)?:(?: |$)")
# As npm, nx and lerna head a package's output. npm leaves out the name of a package that has no version.
_BANNER = re.compile(r"> (?:nx run )?(?P<label>@?[\w./-]++)(?:(?P<version>@\d\S*) [\w:-]+|:[\w:-]+)(?: |$)")


class Packages:
    def __init__(self, commands: list[Command], tree: Tree) -> None:
        # By the node of each command in a run over several packages: its package, and the runner.
        self.folders: dict[int, str] = {}
        self.runners: dict[int, Command] = {}
        self._labels: dict[str, str] = {}  # each package's folder, by the names under which it is shown
        self._all_have_banners = True
        for runner in commands:
            tasks = [inner for inner in runner.inner or () if inner.task and inner.task.source.endswith(".json")]
            if not runner.argv or len({task.folder for task in tasks}) < 2:
                continue
            root = workspace_root(runner.folder, tree) or runner.folder
            for task in tasks:
                nodes = [command.node for command in task.and_inner()]
                self.folders |= dict.fromkeys(nodes, task.folder)
                self.runners |= dict.fromkeys(nodes, runner)
                self._labels[package_name(task.folder, tree)] = self._labels[relative(task.folder, root)] = task.folder
                self._all_have_banners &= {"name", "version"} <= manifest(task.folder, tree).keys()

    def labelled(self, lines: list[str]) -> tuple[dict[str, str], bool]:
        """Return what each package printed, by its folder, and whether banners told that and not prefixes.

        Some runners print both. A tool's own line may look like a prefix, but most of them will not.
        """
        prefixed = self._split_by_prefix(lines)
        headed = self._split_by_banner(lines) if self._all_have_banners else {}
        by_banner = sum(map(len, headed.values())) > 2 * sum(map(len, prefixed.values()))
        return {folder: "\n".join(own) for folder, own in (headed if by_banner else prefixed).items()}, by_banner

    def _split_by_prefix(self, lines: list[str]) -> dict[str, list[str]]:
        """A package's tasks may run side by side too, so each one's lines are put together."""
        sections = defaultdict(list)
        for prefix in sorted(filter(None, map(_PREFIX.match, lines)), key=lambda match: match[0].strip()):
            label = prefix["label"]
            if label.startswith("..."):
                label = next((known for known in self._labels if known.endswith(label[3:])), label)
            if label in self._labels:
                sections[self._labels[label]].append(prefix.string[prefix.end() :])
        return sections

    def _split_by_banner(self, lines: list[str]) -> dict[str, list[str]]:
        sections = defaultdict(list)
        folder = ""
        for line in lines:
            if line == CUT:
                folder = ""
            elif banner := _BANNER.match(line):
                folder = self._labels.get(banner["label"], "" if banner["version"] else folder)
            if folder:
                sections[folder].append(line)
        return sections
