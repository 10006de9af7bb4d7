"""Runs `go test` and has `-coverpkg` measure the changed packages."""

import os
import posixpath
import shlex
from collections.abc import Iterable

from checks.ecosystems.go import module_of, package_folder
from checks.model import Step
from checks.projects.discovery import Projects
from checks.proof import go_tools, reports
from checks.proof.changes import Changes, is_for_tests
from checks.proof.invocation import Invocation, Pick, invocations
from checks.proof.model import Test, TestResult
from checks.proof.reach import Measurement
from verifier.prove import scratch
from verifier.prove.runner import Journal, Runner
from verifier.prove.scratch import Launch

OF_BINARIES = "binaries.txt"


class GoRunner(Runner):
    def __init__(self, step: Step, projects: Projects, changes: Changes, folder: str) -> None:
        super().__init__(step, projects, changes, folder)
        self.invocation = _choose(step, projects)

    def plan_measuring(self, pick: Pick, out: str) -> Launch:
        os.mkdir(f"{out}/{go_tools.BINARIES}")
        changed = [edit.path for edit in self.changes.code]
        # A changed package that no test imports is in the profile only if it is named. An example may not compile.
        named = [edit.path for edit in self.changes.code if is_for_tests(edit, self.step.project)]
        packages = self._words([*pick.files, *named]) if pick.files else self.invocation.operands
        flags = go_tools.coverage_flags(list(dict.fromkeys(map(self._import_path, changed))), out)
        binaries = shlex.quote(f"{out}/{go_tools.BINARIES}")
        lines = [
            go_tools.command(self.invocation, pick, flags, packages),
            "status=$?",
            f'[ -z "$(ls {binaries})" ] || go tool covdata textfmt -i={binaries} -o={shlex.quote(out)}/{OF_BINARIES}',
            "exit $status",
        ]
        return Launch("\n".join(lines), self.invocation.folder, self._environment("-cover"))

    def plan_copy_run(self, pick: Pick, out: str) -> Launch:
        invocation = _choose(self.copy.move_step(self.step), self.copy.read_projects())
        # Its results name a test's package, and not its file.
        files = [path if path.endswith(".go") else f"{path}/" for path in pick.files]
        packages = self._words(files) or invocation.operands
        command = go_tools.command(invocation, pick, ["-count=1", "-vet=off"], packages)
        return Launch(command, invocation.folder, self._environment(""))

    def read_journal(self, out: str) -> Journal:
        output = scratch.read_text(out, scratch.OUTPUT)
        events = list(go_tools.events_in(output))
        results = []
        is_running = {}
        for event in events:
            if not go_tools.is_test(event.get("Test", "")):
                continue
            *groups, name = event["Test"].split("/")
            test = Test(self._folder_of(event["Package"]), tuple(groups), name)
            if event["Action"] in go_tools.OUTCOMES:
                results.append(TestResult(test, go_tools.OUTCOMES[event["Action"]]))
            if event["Action"] != "output":
                is_running[test] = event["Action"] in ("run", "cont")
        failed_packages = set(map(self._folder_of, go_tools.failed_packages(output)))
        return Journal(
            results,
            running=[test for test in is_running if is_running[test]],
            has_started=bool(events),
            unloaded=failed_packages - {test.path for test in is_running},
            has_crashed=any(event.get("Output", "").startswith("panic: ") for event in events),
        )

    def output(self, out: str) -> str:
        return go_tools.as_text(super().output(out))

    def stands_for_step(self, out: str) -> bool:
        return self.invocation.is_alone

    def measurements(self, out: str) -> dict[str, Measurement]:
        module, root = module_of(self.step.project, self.projects.tree)
        profile = scratch.read_text(out, go_tools.PROFILE) + scratch.read_text(out, OF_BINARIES)
        found = [file._replace(name=root + file.name.removeprefix(module)) for file in reports.go_profile(profile)]
        return {edit.path: reports.measurement(edit, found) for edit in self.changes.code}

    def _folder_of(self, package: str) -> str:
        return package_folder(package, self.step.project, self.projects.tree)

    def _import_path(self, path: str) -> str:
        module, root = module_of(self.step.project, self.projects.tree)
        return module + posixpath.dirname(path).removeprefix(root)

    def _words(self, files: Iterable[str]) -> list[str]:
        return [shlex.quote(package) for package in dict.fromkeys(map(self._import_path, files))]

    def _environment(self, flag: str) -> dict[str, str]:
        """In GOFLAGS, so that it holds for a program that a test builds too."""
        return {"GOFLAGS": f"{os.environ.get('GOFLAGS', '')} {flag}".strip(), "TMPDIR": self.temporary}


def _choose(step: Step, projects: Projects) -> Invocation:
    """Take the step's own command, unless it has several or none."""
    found = invocations(step, projects)
    if len(found) == 1:
        return found[0]
    usual = step._replace(command="go test ./...", folder=step.project)
    return invocations(usual, projects)[0]._replace(is_alone=False)
