"""What the agent's work owes, and which runs have seen it."""

import functools
from collections.abc import Iterator
from typing import Protocol

from checks.files import matches
from checks.model import STEPS, Edit, Step
from checks.paths import relative
from checks.projects import Projects
from checks.source.difference import steps_affected
from verifier.judge.timeline import Stretch, Timeline, Work, between
from verifier.policy.values import Policy
from verifier.record.contents import ABSENT


class Code(Protocol):
    """All that the judge may ask about files."""

    def projects(self, root: str) -> Projects: ...

    def text(self, digest: str) -> str | None:
        """None where it was not kept."""

    def present(self, path: str) -> str | None:
        """The digest of what the file holds now; None where that cannot be known."""

    def has_worktree(self, root: str) -> bool: ...


def edit_of(path: str, stretch: Stretch, code: Code) -> Edit | None:
    """None where a text was not kept."""
    before, after = (code.text(digest) for digest in stretch)
    is_known = (before is not None or stretch.before == ABSENT) and (after is not None or stretch.after == ABSENT)
    return Edit(path, before, after) if is_known else None


class Debt:
    def __init__(self, timeline: Timeline, code: Code, policy: Policy) -> None:
        self.timeline, self.code, self.policy = timeline, code, policy
        self._affected = functools.cache(self._find_affected)
        self._owed = functools.cache(self._find_owed)
        self.changed = [path for path in self.differing(timeline.settled) if self._is_outstanding(path)]
        self.steps: dict[Step, list[str]] = {}  # each with the files that owe it
        for path in self.changed:
            for step in self.owed_since(timeline.settled, path):
                self.steps.setdefault(step, []).append(path)

    @property
    def paths(self) -> list[str]:
        return sorted({path for paths in self.steps.values() for path in paths})

    def root_of(self, path: str) -> str:
        return self.timeline.changes[path].root

    def projects_of(self, path: str) -> Projects:
        return self.code.projects(self.root_of(path))

    def differing(self, then: Work) -> list[str]:
        return [path for path, now in self.timeline.work.items() if then.get(path, ()) != now]

    def owed_since(self, then: Work, path: str, now: Work | None = None) -> list[Step]:
        """Two stretches may cancel out, as when a formatter came between an edit and its undoing."""
        stretches = between(then.get(path, ()), (self.timeline.work if now is None else now).get(path, ()))
        if not stretches or self.is_ignored(path):
            return []
        affected = frozenset[str]().union(*(self._affected(path, stretch) for stretch in stretches))
        return self._owed(path, affected & self._affected(path, Stretch(stretches[0].before, stretches[-1].after)))

    def outdating(self, then: Work, step: Step, now: Work | None = None) -> Iterator[str]:
        """The files whose change since `then` matters to the step."""
        return (path for path in self.timeline.work if step in self.owed_since(then, path, now))

    def is_of_this_turn(self) -> bool:
        return any(self.owed_since(self.timeline.at_prompt, path) for path in self.changed)

    def is_ignored(self, path: str) -> bool:
        root = self.root_of(path)
        is_named = bool(self.policy.ignore) and matches(self.policy.ignore, relative(path, root))
        return is_named or not self.code.has_worktree(root)

    def is_deleted(self, path: str) -> bool:
        return (self.code.present(path) or self.timeline.changes[path].after) == ABSENT

    def edits(self, path: str) -> list[Edit]:
        """The agent's unsettled edits to a file, as far as their texts were kept."""
        stretches = between(self.timeline.settled.get(path, ()), self.timeline.work[path])
        return [edit for stretch in stretches if (edit := edit_of(path, stretch, self.code))]

    def _is_outstanding(self, path: str) -> bool:
        """Undoing owes nothing, unless it takes one part out of work that was settled as a whole."""
        if self.timeline.work[path]:
            return True
        others = (other for other, stretches in self.timeline.work.items() if stretches)
        return self.timeline.changes[path].cause.is_own and any(self.owed_since({}, other) for other in others)

    def _find_affected(self, path: str, stretch: Stretch) -> frozenset[str]:
        if stretch.before == stretch.after:
            return frozenset()
        edit = edit_of(path, stretch, self.code)
        return steps_affected(edit) if edit else frozenset(STEPS)

    def _find_owed(self, path: str, affected: frozenset[str]) -> list[Step]:
        return self.projects_of(path).owed(path, affected) if affected else []
