"""A session told straight to the judge: real files, but no git, no hooks and no tools."""

from pathlib import Path

from checks.evidence.read_call import read_call
from checks.model import CommandLine
from checks.paths import relative
from checks.projects.discovery import Projects
from checks.tree import Tree
from tests.helpers import sample, write_files
from verifier.entries import Cause, Change, Prompt, RunEntry
from verifier.judge.owed import Owed
from verifier.judge.ruling import follow_session, judge
from verifier.judge.verdict import Stop
from verifier.judge.work import Work
from verifier.policy.values import Policy
from verifier.replay.past_head import PastHead
from verifier.values import ABSENT, MAIN, PLAIN, blob_of


class Story:
    """A file's id holds its text. Runs have no content, so their order tells what they saw."""

    def __init__(self, folder, project=None, files=None):
        write_files(folder, (sample(project)["files"] if project else {}) | (files or {}))
        self.root, self.entries = str(folder), [Prompt(0)]
        self.policy, self.suite_seconds = Policy(), {}

    def write(self, name, text, cause=Cause.EDIT_TOOL):
        """None deletes the file."""
        path = f"{self.root}/{name}"
        before = self.present(path)
        if text is None:
            Path(path).unlink()
        else:
            write_files(self.root, {name: text})
        self.entries.append(Change(len(self.entries), MAIN, self.root, name, before, self.present(path), cause))

    def edit(self, name, old, new, cause=Cause.EDIT_TOOL):
        text = self.text(self.present(f"{self.root}/{name}"))
        assert old in text
        self.write(name, text.replace(old, new, 1), cause)

    def run(self, command, output="", status=0):
        runs = read_call(CommandLine(command, self.root, output, status), Tree(self.root)).runs
        assert runs
        self.entries += [RunEntry(len(self.entries), MAIN, run, root=self.root) for run in runs]

    def judge(self, policy=None, **fields):
        stop, policy = Stop(self.root, self.root, **fields), policy or Policy()
        return judge([Owed(Work(follow_session(self.entries, stop), StoryHead(self)), policy)], stop, policy)

    def stop(self):
        verdict = self.judge()
        self.entries.append(verdict.as_entry(len(self.entries)))
        return verdict

    def missing(self):
        """The state of each step that has not passed."""
        return {status.step.name: status.state for status in self.stop().missing}

    def tests_asked_for(self):
        (status,) = (status for status in self.stop().statuses if status.step.name == "test")
        assert status.state in ("passed", "too narrow")
        return [relative(path, self.root) for path in status.paths]

    def projects(self, root):
        if getattr(self, "_seen_at", None) != len(self.entries):
            self._projects, self._seen_at = Projects(Tree(root)), len(self.entries)
        return self._projects

    def text(self, file_id):
        return None if file_id == ABSENT else blob_of(file_id)[1:]

    def present(self, path):
        if not Path(path).exists():
            return ABSENT
        return f"{PLAIN} =" + Path(path).read_bytes().decode(errors="surrogateescape")


class StoryHead(PastHead):
    def __init__(self, story):
        super().__init__(story, story.root, {})
        self.repository, self.story = "", story

    def find_ids(self, paths):
        return {path: self.story.present(path) for path in paths}
