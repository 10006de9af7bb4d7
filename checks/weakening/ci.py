"""A check that was taken out of CI or a git hook, or that no longer fails there."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checks import ci
from checks.ci.model import Origin
from checks.evidence.read_call import read_call
from checks.model import CUT_MARK, CommandLine, Edit, Outcome, Run
from checks.paths import relative
from checks.projects.discovery import Projects
from checks.tree import EarlierTree, Tree
from checks.weakening.commands import filters_more, ignores_failure
from checks.weakening.model import Harm, Weakening

_HOOK_FILE = r"^\.pre-commit-config\.ya?ml$|^\.?lefthook\.ya?ml$|^\.(?:husky|githooks)/"
_ACTION = r"(?m)^[ \t-]*+uses: *+([^@\s]+)"
_ONLY_PREPARES = r"^actions/|setup|cache|toolchain"
_DOES_NOTHING = r"(?:echo|true|exit|:)(?!\S)"


class EnforcedLine(NamedTuple):
    command: str
    source: str
    is_in_ci: bool
    runs: tuple[Run, ...]  # what it would be known to have run, had it exited with zero


def find_checks_taken_out(edits: Sequence[Edit], projects: Projects) -> Iterator[Weakening]:
    tree = projects.tree
    suspects = [edit for edit in edits if _enforces_checks(relative(edit.path, tree.root))]
    if not any(edit.before for edit in suspects) or _has_gained_an_action(suspects):
        return
    texts = {edit.path: edit.before or "" for edit in reversed(suspects)}
    old = _read_lines(EarlierTree(tree, texts), projects)
    new = _read_lines(EarlierTree(tree, {edit.path: edit.after or "" for edit in suspects}), projects)
    gained = [line for line in new if line not in old and not re.match(_DOES_NOTHING, line.command)]
    tools: dict[Weakening, set[str]] = {}
    for line in old:
        if line.source not in texts or line in new:
            continue
        # A hook's check may have moved to CI, but a hook does not stand in for CI.
        present = [run for other in new if other.is_in_ci or not line.is_in_ci for run in other.runs]
        for run in line.runs:
            if harm := _find_harm(run, present, gained):
                found = Weakening(harm, line.source, "CI" if line.is_in_ci else "the hook")
                tools.setdefault(found, set()).add(run.tool)
    for found, names in tools.items():
        yield found._replace(value=", ".join(sorted(names)))


def _enforces_checks(name: str) -> bool:
    return ci.is_ci_file(name) or bool(re.search(_HOOK_FILE, name))


def _read_lines(tree: Tree, projects: Projects) -> list[EnforcedLine]:
    lines = []
    for line in ci.enforced_lines(tree):
        if line.origin is not Origin.INSTRUCTIONS:
            runs = read_call(CommandLine(line.command, line.folder, CUT_MARK, 0), tree, (), projects.wrappers).runs
            is_in_ci = ci.is_ci_file(relative(line.source, tree.root))
            lines.append(EnforcedLine(line.command, line.source, is_in_ci, tuple(run for run in runs if run.step)))
    return lines


def _has_gained_an_action(edits: Sequence[Edit]) -> bool:
    """An action or a called workflow may run anything."""
    before = {action for edit in edits for action in re.findall(_ACTION, edit.before or "")}
    after = {action for edit in edits for action in re.findall(_ACTION, edit.after or "")}
    return any(not re.search(_ONLY_PREPARES, action) for action in after - before)


def _find_harm(run: Run, present: Sequence[Run], gained: Sequence[EnforcedLine]) -> Harm | None:
    if run.outcome is not Outcome.PASSED:
        return None
    same = [other for other in present if other.tool == run.tool]
    if not same:
        return None if any(_may_replace(line, run) for line in gained) else Harm.DROPS_TOOL
    if ignores_failure(same, run):
        return Harm.IGNORES_FAILURE
    if all(filters_more(other.selection, run.selection) for other in same):
        return Harm.RUNS_LESS
    return None


def _may_replace(line: EnforcedLine, run: Run) -> bool:
    return not line.runs or any(run.step in (other.step, *other.proves) or not other.type for other in line.runs)
