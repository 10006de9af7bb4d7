"""Runs a step's own command, for `verify` and for mode "run"."""

import tempfile
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from checks.evidence.credit import counts_for, own_run
from checks.evidence.read_call import read_call
from checks.model import BUILD, LINT, TEST, TYPECHECK, Basis, Call, Outcome, Run, Step
from checks.paths import relative
from checks.projects.discovery import Projects
from checks.projects.owed_steps import owed_steps
from checks.proof.model import Proof
from verifier import process
from verifier.attribute.workspace import Workspace
from verifier.entries import RunEntry
from verifier.git import snapshots, worktrees
from verifier.git.contents import changed_at, read_end
from verifier.git.snapshots import Snapshot
from verifier.ledger.queries import OWN_CALL

CHEAPEST_FIRST = (LINT, TYPECHECK, BUILD, TEST)
WORST_FIRST = (Outcome.FAILED, Outcome.UNKNOWN, Outcome.PASSED)


class Result(NamedTuple):
    entries: list[RunEntry]
    output: str
    kept: dict[str, bytes]  # what the entries' fingerprint stands for
    proof: Proof | None = None
    seconds: float = 0.0

    def deciding_for(self, step: Step) -> Run:
        runs = [each.run for each in self.entries if counts_for(each.run, step)]
        not_reached = own_run(step, Outcome.UNKNOWN, basis=Basis.NOT_REACHED)
        return min(runs, key=lambda run: WORST_FIRST.index(run.outcome), default=not_reached)


def in_order(steps: Iterable[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: (*CHEAPEST_FIRST, step.name).index(step.name))


def record(step: Step, workspace: Workspace, agent: str, act: Callable[[], tuple[Call, list[Run]]]) -> Result:
    """Has `act` run the step, and ties its runs to the content that they saw."""
    root = workspace.root_of(step.project)
    projects, is_in_git = workspace.projects(root), bool(worktrees.repository_of(root))
    kept: dict[str, bytes] = {}
    before = snapshots.take(root, kept) if is_in_git else None
    call, runs = act()
    after = snapshots.take(root, kept, before) if is_in_git else None
    if call.status is None:
        runs = [run.as_unknown(basis=Basis.OUT_OF_TIME) for run in runs]
    elif changed := _code_among(_changed_meanwhile(step, call, before, after, projects), step, projects):
        runs = [run.as_unknown(relative(changed, root), basis=Basis.CHANGED_MEANWHILE) for run in runs]
    fingerprint = snapshots.fingerprint_of(after, kept) if after else ""
    entries = [RunEntry(call.started, agent, run, OWN_CALL, root=root, fingerprint=fingerprint) for run in runs]
    return Result(entries, call.output, kept)


def execute(step: Step, keep_waiting: Callable[[], bool]) -> Call:
    started = time.time()
    with tempfile.NamedTemporaryFile(prefix="verify-") as log:
        status = process.run(step.command, step.folder, None, log, keep_waiting)
        return Call(step.command, step.folder, read_end(log.name), status, started=started, ended=time.time())


def runs_of(step: Step, call: Call, workspace: Workspace) -> list[Run]:
    projects = workspace.projects(workspace.root_of(step.project))
    others = [each for each in workspace.steps_at([step.project]) if each != step]
    runs = list(read_call(call, projects.tree, [step, *others], workspace.wrappers).runs)
    if any(counts_for(run, step) for run in runs):
        return runs
    if call.status:
        return [*runs, own_run(step, Outcome.FAILED, basis=Basis.NONZERO_STATUS)]
    return [*runs, own_run(step, Outcome.PASSED, basis=Basis.ZERO_STATUS)]


def _changed_meanwhile(
    step: Step, call: Call, before: Snapshot | None, after: Snapshot | None, projects: Projects
) -> list[str]:
    """What a compile newly writes into a folder that nobody ignored is the step's own."""
    if before and after:
        paths = before.files if step.name == BUILD else after.files
        return [path for path in paths if before.files.get(path) != after.files[path]]
    if step.name == BUILD:
        return []
    return [path for path in projects.tree.files(step.project) if changed_at(path) >= call.started]


def _code_among(paths: Iterable[str], step: Step, projects: Projects) -> str:
    """Only code counts: a step may well leave reports and other data behind."""
    return next((path for path in sorted(paths) if projects.of(path) and step in owed_steps(projects, path)), "")
