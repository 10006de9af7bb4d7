"""A subject's changed files with their whole texts, as a proof or a review needs them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from checks.ecosystems.file_kinds import is_source
from checks.model import Edit, Project, Step
from checks.paths import relative
from checks.projects.discovery import Projects
from checks.proof.changes import is_product
from checks.proof.model import Changed
from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.git.contents import digest_of
from verifier.git.history import History
from verifier.judge.timeline import Work, between
from verifier.judge.verdict import Stop
from verifier.subjects.gate import Gate
from verifier.values import ABSENT, MAX_READ_BYTES


class ChangedFiles:
    def __init__(self, gate: Gate, stop: Stop) -> None:
        self.gate, self.owed = gate, gate.owed(stop)
        self.paths = sorted(path for path in self.owed.changed if not self.owed.is_ignored(path))

    def proof_steps(self) -> list[Step]:
        """One for each project whose source changed, whether or not the policy asks for it."""
        steps = []
        for path in self.paths:
            projects = self.owed.projects_of(path)
            if (project := projects.of(path)) and is_product(path, project):
                asked = (step for step in project.steps if step.is_proof)
                steps.append(next(asked, projects.proof_step(project.root, project.type)))
        return list(dict.fromkeys(steps))

    def project_of(self, step: Step) -> tuple[Project, Projects]:
        holders = (self.owed.projects_of(path) for path in self.paths)
        projects = next((each for each in holders if each.tree.root == step.folder), None)
        projects = projects or self.gate.workspace.projects(step.folder)
        return projects.nearest(step.project, step.type) or Project(step.project, step.type, ()), projects

    def baseline(self, step: Step) -> str:
        """Two proofs of the same content are of the same change if this is the same."""
        projects = {path: self.owed.projects_of(path).of(path) for path in self.paths if is_source(path)}
        own = (path for path, each in projects.items() if each and (each.root, each.type) == (step.project, step.type))
        return digest_of(repr([(relative(path, step.project), self._old_digest(path)) for path in own]).encode())

    def of_this_turn(self) -> dict[str, str]:
        """Each with the digest of what it held before. Also those that are ignored, or that a subagent has settled."""
        timeline = self.owed.timeline
        in_turn = [path for path in self.owed.differing(timeline.at_prompt) if timeline.work[path]]
        return self._olds(in_turn, timeline.at_prompt) | self._olds(self.owed.changed, timeline.settled)

    def read(self, root: str) -> Changed:
        """Those of one worktree, as they are on the disk now."""
        paths = [path for path in self.paths if self.owed.projects_of(path).tree.root == root]
        return self.read_since(self._olds(paths, self.owed.timeline.settled))

    def _olds(self, paths: Sequence[str], then: Work) -> dict[str, str]:
        return {path: between(then.get(path, ()), self.owed.timeline.work[path])[0].before for path in sorted(paths)}

    def read_since(self, olds: Mapping[str, str]) -> Changed:
        edits, lost = [], []
        for path, old in olds.items():
            before, file = self.text(path, old), Path(path)
            if (before is None and old != ABSENT) or (file.is_file() and file.stat().st_size > MAX_READ_BYTES):
                lost.append(path)
            else:
                edits.append(Edit(path, before, _decoded(file.read_bytes()) if file.is_file() else None))
        return Changed(tuple(edits), tuple(lost))

    def _old_digest(self, path: str) -> str:
        timeline = self.owed.timeline
        return between(timeline.settled.get(path, ()), timeline.work[path])[0].before

    def text(self, path: str, digest: str) -> str | None:
        """The ledger keeps only source and configuration. Git may have the rest."""
        text = self.gate.workspace.text(digest)
        if text is not None or digest == ABSENT or not (repository := worktrees.repository_of(path)):
            return text
        with suppress(VerifierError):  # there is no commit yet, or the base is not this submodule's
            content = History(repository).content(self.gate.subject.base or "HEAD", path)
            return _decoded(content) if digest_of(content) == digest else None
        return None


def _decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape")
