"""Runs the step's own command, and reads the coverage report that the project's tooling leaves."""

import glob
import os
import shlex

from checks.proof import reports
from checks.proof.invocation import Pick
from checks.proof.languages import REPORTING
from checks.proof.model import Obstacle, Unmeasured
from checks.proof.reach import Measurement
from verifier.git.contents import changed_at
from verifier.prove import scratch
from verifier.prove.runner import Runner
from verifier.prove.scratch import Launch


class ReportRunner(Runner):
    names_tests = False

    def plan_measuring(self, pick: Pick, out: str) -> Launch:
        reporting = REPORTING[self.step.type]
        tree = self.projects.tree
        command = self.step.command
        if reporting.tool and command.startswith(reporting.tool):
            manifests = (path for path in tree.files(self.step.folder) if path.endswith(("proj", ".props")))
            if any(reporting.package in tree.text(path) for path in manifests):
                command = f"{command} {reporting.arguments.format(shlex.quote(out))}"
        return Launch(command, self.step.folder)

    def measurements(self, out: str) -> dict[str, Measurement]:
        """A report counts if it is newer than the change, whoever had it written."""
        reporting = REPORTING[self.step.type]
        paths = [*(edit.path for edit in self.changes.code), *(changed.test.path for changed in self.changes.tests)]
        since = max(map(changed_at, paths))
        found = [
            file
            for folder in {self.step.project, self.step.folder, out}
            for pattern in reporting.reports.split()
            for name in glob.glob(pattern, root_dir=folder, recursive=True)
            if os.path.getmtime(f"{folder}/{name}") >= since
            for file in reports.read_report(scratch.read_text(folder, name))
        ]
        if not found:
            return {edit.path: Unmeasured(Obstacle.NO_REPORT, self.step.command) for edit in self.changes.code}
        return {edit.path: reports.measurement(edit, found) for edit in self.changes.code}
