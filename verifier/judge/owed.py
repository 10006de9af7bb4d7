"""What the agent's work owes, and which runs have seen it."""

import functools
from collections.abc import Iterator, Sequence
from typing import Protocol

from checks.ecosystems.file_kinds import is_source, matches
from checks.edits.difference import steps_affected
from checks.model import STEPS, TEST, Edit, Step
from checks.paths import is_within, relative
from checks.projects.dependents import Dependents
from checks.projects.discovery import Projects
from checks.projects.near_tests import NearTests
from checks.projects.owed_steps import owed_steps
from checks.projects.scratch import was_scratch
from checks.projects.submodules import projects_holding
from verifier.judge.timeline import OwnEdit, OwnEdits, Timeline, Work, between
from verifier.policy.values import Policy
from verifier.values import ABSENT, is_unread


class Code(Protocol):
    """All that the judge may ask about files."""

    def projects(self, root: str) -> Projects: ...

    def text(self, digest: str) -> str | None:
        """None where it was not kept."""

    def present(self, path: str) -> str | None:
        """The digest of what the file holds now; None where that cannot be known."""

    def has_worktree(self, root: str) -> bool: ...

    def is_protected(self, path: str, root: str) -> bool: ...

    def changes_policy(self, path: str, root: str, edits: Sequence[Edit]) -> bool: ...


def edit_of(path: str, own_edit: OwnEdit, code: Code) -> Edit | None:
    """None where a text was not kept."""
    before, after = (code.text(digest) for digest in own_edit)
    is_known = (before is not None or own_edit.before == ABSENT) and (after is not None or own_edit.after == ABSENT)
    return Edit(path, before, after) if is_known else None


class Owed:
    def __init__(self, timeline: Timeline, code: Code, policy: Policy) -> None:
        self.timeline, self.code, self.policy = timeline, code, policy
        self._affected = functools.cache(self._find_affected)
        self._owed = functools.cache(self._find_owed)
        self._worked_on_in = functools.cache(lambda folder: [path for path in timeline.work if is_within(path, folder)])
        self._has_worktree = functools.cache(code.has_worktree)
        self._near_tests = functools.cache(NearTests)
        self._dependents = functools.cache(Dependents)
        self.changed = [path for path in self.differing(timeline.settled) if self._is_outstanding(path)]
        self.steps: dict[Step, list[str]] = {}  # each with the files that owe it
        for path in self.changed:
            for step in self.owed_since(timeline.settled, path):
                if not step.is_proof or self._needs_proof(path):
                    self.steps.setdefault(step, []).append(path)

    @property
    def paths(self) -> list[str]:
        return sorted({path for paths in self.steps.values() for path in paths})

    def root_of(self, path: str) -> str:
        return self.timeline.changes[path].root

    def projects_of(self, path: str) -> Projects:
        return projects_holding(path, self.code.projects(self.root_of(path)))

    def near_tests(self, path: str, step: Step) -> NearTests:
        return self._near_tests(self.projects_of(path), step)

    def dependents(self, path: str) -> Dependents:
        return self._dependents(self.projects_of(path))

    def dependent_steps(self, path: str) -> list[Step]:
        """The test steps of other projects that the policy's scope asks for."""
        return self.dependents(path).steps(path) if self.policy.scope == "related" else []

    def related_tests(self, path: str, step: Step) -> list[str]:
        if step in self.dependent_steps(path):
            return self.dependents(path).tests(path, step)
        return self.near_tests(path, step).related(path)

    def differing(self, then: Work) -> list[str]:
        return [path for path, now in self.timeline.work.items() if then.get(path, ()) != now]

    def owed_since(self, then: Work, path: str, now: Work | None = None) -> list[Step]:
        own_edits = between(then.get(path, ()), (self.timeline.work if now is None else now).get(path, ()))
        if not own_edits or self.is_ignored(path):
            return []
        return self._owed(path, tuple(own_edits))

    def outdating(self, then: Work, step: Step, now: Work | None = None) -> Iterator[str]:
        """The files whose change since `then` matters to the step."""
        present = self.timeline.work if now is None else now
        paths = self.timeline.work if self.policy.scope == "related" else self._worked_on_in(step.project)
        differing = (path for path in paths if then.get(path, ()) != present.get(path, ()))
        return (path for path in differing if step in self.owed_since(then, path, now))

    def is_of_this_turn(self) -> bool:
        return any(self.owed_since(self.timeline.at_prompt, path) for path in self.changed)

    def is_ignored(self, path: str) -> bool:
        root = self.root_of(path)
        is_named = bool(self.policy.ignore) and matches(self.policy.ignore, relative(path, root))
        return is_named or not self._has_worktree(root)

    def is_deleted(self, path: str) -> bool:
        return (self.code.present(path) or self.timeline.changes[path].after) == ABSENT

    def was_scratch(self, path: str) -> bool:
        """The agent made the file and deleted it again, and nothing uses it."""
        last = self.timeline.changes.get(path)
        if not last or last.after != ABSENT or not last.cause.is_own or self.timeline.work[path]:
            return False
        changed = [other for other, own_edits in self.timeline.work.items() if own_edits]
        return was_scratch(self.projects_of(path), path, self.code.text(last.before) or "", changed)

    def edits(self, path: str) -> list[Edit]:
        """The agent's unsettled edits to a file, as far as their texts were kept. In source, comments are none."""
        own_edits = between(self.timeline.settled.get(path, ()), self.timeline.work[path])
        if is_source(path):
            own_edits = [own_edit for own_edit in own_edits if self._affected(path, own_edit)]
        return [edit for own_edit in own_edits if (edit := edit_of(path, own_edit, self.code))]

    def is_past_limits(self, path: str) -> bool:
        """True for a source file whose change counts as one to its code only because it was not read."""
        own_edits = between(self.timeline.settled.get(path, ()), self.timeline.work.get(path, ()))
        unknown = (each for each in own_edits if ABSENT not in each and not edit_of(path, each, self.code))
        return is_source(path) and any(is_unread(digest) for each in unknown for digest in each)

    def _needs_proof(self, path: str) -> bool:
        """A change to a test makes a proof stale, but asks for none."""
        from checks.proof.changes import needs_proof

        return not self.is_deleted(path) and needs_proof(path, self.projects_of(path))

    def _is_outstanding(self, path: str) -> bool:
        """Undoing owes nothing, unless it takes one part out of work that was settled as a whole."""
        if self.timeline.work[path]:
            return True
        others = (other for other, own_edits in self.timeline.work.items() if own_edits)
        return self.timeline.changes[path].cause.is_own and any(self.owed_since({}, other) for other in others)

    def _find_affected(self, path: str, own_edit: OwnEdit) -> frozenset[str]:
        if own_edit.before == own_edit.after:
            return frozenset()
        edit = edit_of(path, own_edit, self.code)
        return steps_affected(edit) if edit else frozenset(STEPS)

    def _find_owed(self, path: str, own_edits: OwnEdits) -> list[Step]:
        """Two own edits may cancel out, as when a formatter came between an edit and its undoing."""
        net = OwnEdit(own_edits[0].before, own_edits[-1].after)
        affected = frozenset[str]().union(*(self._affected(path, own_edit) for own_edit in own_edits))
        if affected and not self._affected(path, net).issuperset(STEPS):
            affected &= self._affected(path, net)
        if not affected or (net.after == ABSENT and self.was_scratch(path)):
            return []
        steps = owed_steps(self.projects_of(path), path, affected, edit_of(path, net, self.code))
        return list(dict.fromkeys([*steps, *self.dependent_steps(path)])) if TEST in affected else steps
