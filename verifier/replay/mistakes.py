"""Makes a case of a verdict, and judges a case again."""

import posixpath
from collections.abc import Sequence

from checks.edits.difference import steps_affected
from checks.model import Project
from checks.paths import is_within
from checks.projects.discovery import Projects
from checks.tree import AbsentTree
from verifier import __version__
from verifier.attribute.workspace import Workspace
from verifier.entries import Cause, Change, Entry, PushEntry
from verifier.judge.owed import edit_of
from verifier.judge.timeline import OwnEdit
from verifier.judge.verdict import Stop, Verdict, judge
from verifier.ledger import queries
from verifier.ledger.cases import Case
from verifier.ledger.database import Ledger
from verifier.ledger.queries import Logged
from verifier.policy.values import Policy, policy_from
from verifier.replay.past_code import PastCode
from verifier.subjects.subject import Subject

MAX_ENTRIES = 300
MAX_TEST_FILES = 300
SETTINGS = ("mode", "scope", "gates", "max_blocks", "ignore")


def case_of(logged: Logged, why: str, ledger: Ledger, root: str) -> Case:
    policy = Subject.of_session(root, logged.session).policy(ledger)
    workspace = Workspace(ledger, root, policy)
    earlier = [each for each in queries.of_session(ledger, logged.session) if each.time < logged.entry.time]
    entries = [_without_its_text(each, workspace) for each in earlier[-MAX_ENTRIES:]]
    changes = {each.path: each for each in entries if isinstance(each, Change)}
    projects: dict[Project, list[str]] = {}  # each with its tests
    for change in changes.values():
        found = workspace.projects(change.root)
        for project in filter(None, [found.of(change.path), *found.around(posixpath.dirname(change.path))]):
            projects[project] = found.test_files(project.root, project.type)
    tests = [test for each in projects.values() for test in each][:MAX_TEST_FILES]
    return Case(
        version=__version__,
        why=why,
        verdict=logged.report,
        root=root,
        policy={name: getattr(policy, name) for name in SETTINGS},
        projects=tuple(projects),
        files=tuple(sorted({*changes, *tests})),
        entries=(*entries, logged.entry),
    )


def judge_again(case: Case) -> Verdict:
    """Without texts, near tests go by their names, and findings are not made again."""
    *entries, given = case.entries
    policy = policy_from(case.policy)
    code = CaseCode(policy, case, dict(given.contents) if isinstance(given, PushEntry) else {})
    return judge(entries, Stop(case.root, case.root, given.agent), policy.at_a_stop(), code)


def _without_its_text(entry: Entry, workspace: Workspace) -> Entry:
    """An edit of comments or layout is put down to a tool, so that it still owes nothing."""
    if not isinstance(entry, Change) or not entry.cause.is_own:
        return entry
    edit = edit_of(entry.path, OwnEdit(entry.before, entry.after), workspace)
    return entry._replace(cause=Cause.TOOL) if edit and not steps_affected(edit) else entry


class CaseTree(AbsentTree):
    def __init__(self, root: str, paths: Sequence[str]) -> None:
        super().__init__(root)
        self._paths = paths

    def names(self, folder: str) -> tuple[str, ...]:
        return tuple(sorted({path.removeprefix(f"{folder}/").partition("/")[0] for path in self.files(folder)}))

    def files(self, folder: str) -> list[str]:
        return [path for path in self._paths if path.startswith(f"{folder}/")]


class CaseProjects(Projects):
    def __init__(self, root: str, case: Case) -> None:
        super().__init__(CaseTree(root, case.files))
        self._recorded = sorted(case.projects, key=lambda project: -len(project.root))

    def at(self, folder: str) -> list[Project]:
        return [project for project in self._recorded if project.root == folder]

    def nearest(self, folder: str, type: str) -> Project | None:
        return next((each for each in self._recorded if each.type == type and is_within(folder, each.root)), None)

    def _root_for(self, folder: str, type: str) -> str:
        project = self.nearest(folder, type)
        return project.root if project else ""


class CaseCode(PastCode):
    def __init__(self, policy: Policy, case: Case, committed: dict[str, str]) -> None:
        super().__init__(policy)
        self._case, self._committed = case, committed

    def projects(self, root: str) -> Projects:
        return self._projects.setdefault(root, CaseProjects(root, self._case))

    def present(self, path: str) -> str | None:
        return self._committed.get(path)
