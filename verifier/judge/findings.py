"""What is wrong besides a missing step: false claims, weakened checks, and edits that were not the agent's to make."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from checks.model import BUILD, LINT, TEST, TYPECHECK, Failure, Outcome, Step
from checks.nearness import Nearness
from checks.paths import relative, shown
from checks.weakening import weakenings
from verifier.judge.debt import Debt
from verifier.judge.dues import Due, State
from verifier.judge.timeline import Sighting
from verifier.policy import guard

# People call `tsc` and `cargo check` by any of these names.
SUPPORTED_BY = {BUILD: (BUILD, TYPECHECK), TYPECHECK: (TYPECHECK, BUILD)}
SUBJECTS = {TEST: "the tests pass", LINT: "lint passes", BUILD: "the build passes", TYPECHECK: "the types check"}


class Kind(StrEnum):
    CLAIM = "false claim"
    WEAKENING = "weakened"
    POLICY = "policy"
    PROTECTED = "protected"
    OLD_FAILURE = "old failure"


class Finding(NamedTuple):
    kind: Kind
    text: str


def false_claims(claimed: Collection[str], steps: Sequence[Step], dues: Sequence[Due], debt: Debt) -> Iterator[Finding]:
    """`steps` are those of the projects at hand: "the build is clean" may mean anything where there is none."""
    for name in sorted(claimed):
        own = [due for due in dues if due.step.name == name]
        if not any(step.name == name for step in steps) or (own and all(due.state is State.PASSED for due in own)):
            continue
        runs = [each.run for each in debt.timeline.sightings if _bears_on(each, name, steps, debt)]
        known = [run for run in runs if run.outcome is not Outcome.UNKNOWN]
        # An unreadable result is no proof of a change, but the agent may well have read more in it than we can.
        if not runs or runs[-1].outcome is Outcome.FAILED:
            why = "the latest run failed" if runs else "no run on the present code shows that"
            yield Finding(Kind.CLAIM, f"your answer says that {SUBJECTS[name]}, but {why}")
        elif not known and not any(run.evidence.endswith("hid the result") for run in runs):
            yield Finding(Kind.CLAIM, f"your answer says that {SUBJECTS[name]}, but {runs[-1].evidence}")


def _bears_on(sighting: Sighting, name: str, steps: Sequence[Step], debt: Debt) -> bool:
    run = sighting.run
    is_proof = name in run.proves and run.outcome is Outcome.PASSED
    if sighting.is_stashed or not (run.step in SUPPORTED_BY.get(name, (name,)) or is_proof):
        return False
    since = (step for path in debt.differing(sighting.work) for step in debt.owed_since(sighting.work, path))
    return not any(
        step.name == name and run.type in (step.type, "") and run.coverage.touches(step.project) for step in since
    )


def weakened(debt: Debt) -> Iterator[Finding]:
    paths = [path for path in debt.changed if not debt.is_ignored(path)]
    for root in dict.fromkeys(map(debt.root_of, paths)):
        edits = [edit for path in paths if debt.root_of(path) == root for edit in debt.edits(path)]
        for path, what in weakenings(edits, debt.code.projects(root)):
            yield Finding(Kind.WEAKENING, f"{relative(path, root)}: {what}")


def trespasses(debt: Debt) -> Iterator[Finding]:
    """An edit tool reaches the policy only once the person has agreed."""
    for path in debt.changed:
        root = debt.root_of(path)
        if path in debt.timeline.by_shell and _is_policy_change(path, root, debt):
            text = "was changed without asking the person, which has no effect on this session"
            yield Finding(Kind.POLICY, f"{relative(path, root)} {text}")
        elif debt.timeline.work[path] and guard.is_protected(path, root, debt.policy.settings or {}):
            yield Finding(Kind.PROTECTED, f"{relative(path, root)} was changed, though the policy protects it")


def _is_policy_change(path: str, root: str, debt: Debt) -> bool:
    if guard.is_pyproject(path, root):
        return any(guard.changes_policy_table(edit.before or "", edit.after or "") for edit in debt.edits(path))
    return guard.is_policy_file(path, root)


def old_failures_nearby(dues: Sequence[Due], debt: Debt) -> Iterator[Finding]:
    """They may be what the agent was asked to fix."""
    for due in dues:
        if due.step.name == TEST and due.state is State.PASSED and due.old:
            paths = debt.steps[due.step]
            nearness = Nearness(debt.projects_of(paths[0]), due.step)
            near = {test for path in paths for test in nearness.near(path)}
            near |= set(map(posixpath.dirname, near))
            for failure in due.old:
                if failure.path in near:
                    name = name_of(failure, due.step, debt.root_of(paths[0]))
                    yield Finding(Kind.OLD_FAILURE, f"{name} failed before your change too, and is near it")


def name_of(failure: Failure, step: Step, root: str) -> str:
    separator = "::" if step.name == TEST else " "
    return separator.join(filter(None, (shown(failure.path, root), failure.name)))
