"""The hooks that pre-commit runs. It has their tools in its own environments, but some of them rewrite files."""

import shlex

from checks.ci import filters
from checks.ci.model import Line
from checks.paths import relative
from checks.steps.duties import Duty, find_duties
from checks.steps.further_checks import HOOKS, READING_HOOKS
from checks.steps.inspection import Inspection, Part
from checks.steps.installed import as_installed, is_installed, missing_program
from checks.tree import Tree

MANAGERS = ("pre-commit", "prek")
TAKE_NO_FOLDER = ("clang-format", "rustfmt", "shellcheck", "actionlint", "hadolint")


class ManagedHooks:
    def __init__(self, lines: list[Line], tree: Tree) -> None:
        self.tree = tree
        self._lines = [line for line in lines if line.hook]
        self._reading: list[Line] = []
        self._manager = next((name for name in MANAGERS if self._lines and is_installed(name, tree.root, tree)), "")

    def take(self, line: Line, inspection: Inspection) -> list[Duty] | None:
        """The duties of a hook that the manager may run, or None. Further checks wait for `remaining_duties`."""
        only_reads = not inspection.objection or (READING_HOOKS.match(line.hook) and not inspection.harm)
        has_a_namesake = sum(other.hook == line.hook for other in self._lines) > 1
        if not self._manager or not only_reads or has_a_namesake:
            return None
        managed = line._replace(command=self._command(shlex.quote(line.hook)))
        duties = [duty for duty in find_duties(managed, inspection, inspection.must_pass()) if duty.found]
        if not duties:
            self._reading.append(line)
        return duties

    def remaining_duties(self) -> list[Duty]:
        """Return one duty for all the further checks."""
        if not self._reading:
            return []
        reading = {line.hook for line in self._reading}
        skipped = ",".join(dict.fromkeys(line.hook for line in self._lines if line.hook not in reading))
        setting = f"SKIP={shlex.quote(skipped)} " if skipped else ""
        inputs = filters.any_of(*(line.inputs for line in self._reading))
        return [Duty(self._reading[0]._replace(command=setting + self._command(), inputs=inputs), HOOKS)]

    def obstacle(self, line: Line, checks: list[Part]) -> str:
        """Why a hook cannot run without the manager, which would supply its tool and its files."""
        if not line.hook:
            return ""
        if program := missing_program(checks[0].command, self.tree):
            return f"{program} is not installed"
        is_given_all = checks[0].command.argv[-1:] == (".",)
        if is_given_all and any(self._needs_its_files(line, part) for part in checks):
            return "only pre-commit knows its files"
        return ""

    def _needs_its_files(self, line: Line, part: Part) -> bool:
        if not part.further:
            return part.is_unknown
        if part.command.argv[0] in TAKE_NO_FOLDER:
            return True
        names = [relative(path, self.tree.root) for path in self.tree.files(self.tree.root)] if line.inputs else []
        return any(
            filters.admits(part.further.inputs, name) and not filters.admits(line.inputs, name) for name in names
        )

    def _command(self, *hook: str) -> str:
        return as_installed(" ".join([self._manager, "run", *hook, "--all-files"]), self.tree.root, self.tree)
