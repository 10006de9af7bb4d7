"""A repository to change and then prove, with the real test tools."""

from checks.model import Edit
from checks.projects.discovery import Projects
from checks.proof.model import Changed
from checks.tree import Tree
from tests.helpers import shell, write_files
from verifier.prove.prover import Prover
from verifier.prove.scratch import scratch_folder
from verifier.report import proof as report


class Proved:
    def __init__(self, proof, root, stages):
        data = report.as_json(proof, root)
        self.holds, self.summary, self.stages = proof.holds, report.summary(proof, root), stages
        self.reached = {file["path"]: file["reached"] for file in data["files"] if file["reached"]}
        self.unreached = {file["path"]: file["unreached"] for file in data["files"] if file["unreached"]}
        self.unmeasured = {file["path"]: file["unmeasured"] for file in data["files"] if file["unmeasured"]}
        self.unentered = [each["name"] for file in data["files"] for each in file["unentered"]]
        self.tests = {test["id"].partition("::")[2]: test["without_change"] for test in data["tests"]}
        self.old_tests = {test["id"].partition("::")[2] or test["id"]: test["result"] for test in data["old_tests"]}
        self.reasons = [test["unmeasured"] for test in data["tests"] + data["old_tests"] if test["unmeasured"]]


class Project:
    def __init__(self, root, files):
        self.root, self.before, self.changed = root, dict(files), set()
        write_files(root, files)
        shell("git init -qb main && git add -A && git commit -qm start", root)

    def write(self, name, text):
        write_files(self.root, {name: text})
        self.changed.add(name)

    def append(self, name, text):
        self.write(name, self.text(name) + text)

    def replace(self, name, old, new):
        assert old in self.text(name)
        self.write(name, self.text(name).replace(old, new))

    def delete(self, name):
        (self.root / name).unlink()
        self.changed.add(name)

    def text(self, name):
        return (self.root / name).read_bytes().decode() if (self.root / name).exists() else None

    def prove(self, keep_waiting=lambda stage: True):
        root, stages = str(self.root), []

        def watch(stage):
            if stage.name not in stages:
                stages.append(stage.name)
            return keep_waiting(stage)

        edits = [Edit(f"{root}/{name}", self.before.get(name), self.text(name)) for name in sorted(self.changed)]
        projects = Projects(Tree(root))
        with scratch_folder() as folder:
            return Proved(
                Prover(projects.at(root)[0], projects, Changed(tuple(edits)), folder, watch).prove(), root, stages
            )
