"""A subject's changed files with their whole texts, as a proof or a review needs them."""

from collections.abc import Collection, Mapping
from pathlib import Path

from checks.ecosystems.file_kinds import is_source
from checks.model import PROOF_COMMAND, Edit, Outcome, Project, Step
from checks.paths import is_within, relative
from checks.projects.discovery import Projects
from checks.proof.changes import find_projects_to_prove
from checks.proof.model import Changed
from verifier.git.contents import digest_of
from verifier.judge.owed import Owed
from verifier.judge.verdict import Stop
from verifier.subjects.evaluation import Evaluation
from verifier.values import ABSENT, MAX_READ_BYTES, PERSON

CHANGES_TO_TESTS = frozenset({"delete", "skip", "rewrite"})  # what a prompt may ask for


class ChangedFiles:
    def __init__(self, evaluation: Evaluation, stop: Stop) -> None:
        self.evaluation = evaluation
        self.worktrees = evaluation.find_owed(stop)
        self.owed = {path: owed for owed in self.worktrees for path in owed.changed}
        self.paths = sorted(path for path, owed in self.owed.items() if not owed.is_ignored(path))

    def projects_of(self, path: str) -> Projects:
        return self.owed[path].projects_of(path)

    def proof_steps(self) -> list[Step]:
        """One for each project whose source or tests changed, whether or not the policy asks for it."""
        steps = []
        for path in self.paths:
            projects = self.projects_of(path)
            for project in find_projects_to_prove(path, projects):
                asked = (step for step in project.steps if step.is_proof)
                steps.append(next(asked, projects.proof_step(project.root, project.type)))
        return list(dict.fromkeys(steps))

    def project_of(self, step: Step) -> tuple[Project, Projects]:
        holders = (projects for projects in map(self.projects_of, self.paths) if projects.tree.root == step.folder)
        projects = next(holders, None) or self.evaluation.files.projects(step.folder)
        return projects.nearest(step.project, step.type) or Project(step.project, step.type, ()), projects

    def baseline(self, step: Step) -> str:
        """Two proofs of the same content are of the same change if this is the same."""
        projects = {path: self.projects_of(path).of(path) for path in self.paths if is_source(path)}
        own = (
            path for path, found in projects.items() if found and (found.root, found.type) == (step.project, step.type)
        )
        return digest_of(repr([(relative(path, step.project), self._find_old_id(path)) for path in own]).encode())

    def is_silencing_news(self, silenced: Collection[str]) -> bool:
        """True in a session whose prompt did not ask to change tests, and whose proofs have yet to fail for these."""
        timeline = self.worktrees[0].timeline
        if self.evaluation.subject.session == PERSON or CHANGES_TO_TESTS.intersection(timeline.prompt.weakenings):
            return False
        untold = set(silenced)
        for _, entry in timeline.runs:
            if entry.run.tool == PROOF_COMMAND and entry.run.outcome is Outcome.FAILED:
                # From a sandbox only the outcome reaches the ledger, without its reason.
                untold -= set(entry.run.notes.silenced if entry.run.notes else silenced)
        return bool(untold)

    def of_this_turn(self) -> dict[str, str]:
        """Return each file with the id that it had before. Also those that are ignored, or that a subagent settled."""
        olds = {}
        for owed in self.worktrees:
            for position, change in reversed(owed.timeline.settled_changes):
                is_work = change.root == owed.root and change.cause.is_own and not change.is_ignored
                if is_work and position > owed.timeline.prompt_at:
                    olds[f"{change.root}/{change.path}"] = change.before
        return olds | {path: self._find_old_id(path) for path in sorted(self.owed)}

    def find_worktree(self, path: str) -> Owed:
        return max((owed for owed in self.worktrees if is_within(path, owed.root)), key=lambda owed: len(owed.root))

    def read(self, root: str) -> Changed:
        """Those of one worktree, as they are on the disk now."""
        paths = [path for path in self.paths if self.projects_of(path).tree.root == root]
        return self.read_since({path: self._find_old_id(path) for path in paths})

    def read_since(self, olds: Mapping[str, str]) -> Changed:
        edits = []
        lost = []
        for path, old in olds.items():
            before = self.evaluation.files.read_text(path, old)
            file = Path(path)
            if (before is None and old != ABSENT) or (file.is_file() and file.stat().st_size > MAX_READ_BYTES):
                lost.append(path)
            else:
                after = file.read_bytes().decode(errors="surrogateescape") if file.is_file() else None
                edits.append(Edit(path, before, after))
        return Changed(tuple(edits), tuple(lost))

    def _find_old_id(self, path: str) -> str:
        return self.owed[path].work.edits_at_head(path)[0].before
