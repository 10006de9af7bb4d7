"""Runs `go test` with `-coverpkg` for reach, and with `-overlay` for the code as it was."""

import json
import os
import posixpath
import shlex
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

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
        plain = Invocation("go test", step.project, ("go", "test"), ("./...",), is_alone=False, is_prepared=False)
        found = invocations(step, projects)
        self.invocation = found[0] if len(found) == 1 else plain

    def measuring(self, pick: Pick, out: str) -> Launch:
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

    def without_change(self, tests: Sequence[Test], out: str) -> Launch:
        packages = self._words(f"{test.path}/" for test in tests)
        command = go_tools.command(self.invocation, Pick(only=tuple(tests)), ["-count=1", "-vet=off"], packages)
        if all(edit.path.endswith(".go") for edit in self.changes.undone):
            return Launch(command, self.invocation.folder, self._environment(f"-overlay={self._overlay}"))
        # An overlay does not reach the files that a program opens as it runs.
        return Launch(command, self.old_copy.place_of(self.invocation.folder), self._environment(""))

    def journal(self, out: str) -> Journal:
        results, running, has_started = [], {}, False
        for event in go_tools.events_in(scratch.text_of(out, scratch.OUTPUT)):
            has_started = True
            if not go_tools.is_test(event.get("Test", "")):
                continue
            *groups, name = event["Test"].split("/")
            test = Test(package_folder(event["Package"], self.step.project, self.projects.tree), tuple(groups), name)
            if event["Action"] in go_tools.OUTCOMES:
                results.append(TestResult(test, go_tools.OUTCOMES[event["Action"]], event.get("Elapsed", 0)))
            if event["Action"] != "output":
                running[test] = event["Action"] in ("run", "cont")
        return Journal(results, [test for test in running if running[test]], has_started)

    def output(self, out: str) -> str:
        return go_tools.as_text(super().output(out))

    def stands_for_step(self, out: str) -> bool:
        return self.invocation.is_alone

    def measurements(self, out: str) -> dict[str, Measurement]:
        module, root = module_of(self.step.project, self.projects.tree)
        profile = scratch.text_of(out, go_tools.PROFILE) + scratch.text_of(out, OF_BINARIES)
        found = [each._replace(name=root + each.name.removeprefix(module)) for each in reports.go_profile(profile)]
        return {edit.path: reports.measurement(edit, found) for edit in self.changes.code}

    def _import_path(self, path: str) -> str:
        module, root = module_of(self.step.project, self.projects.tree)
        return module + posixpath.dirname(path).removeprefix(root)

    def _words(self, files: Iterable[str]) -> list[str]:
        return [shlex.quote(each) for each in dict.fromkeys(map(self._import_path, files))]

    def _environment(self, flag: str) -> dict[str, str]:
        """In GOFLAGS, so that it holds for a program that a test builds too."""
        return {"GOFLAGS": f"{os.environ.get('GOFLAGS', '')} {flag}".strip(), "TMPDIR": self.temporary}

    @cached_property
    def _overlay(self) -> str:
        folder, replace = self.new_folder(), {}
        for number, edit in enumerate(self.changes.undone):
            replace[edit.path] = "" if edit.before is None else f"{folder}/{number}.go"
            Path(folder, f"{number}.go").write_bytes((edit.before or "").encode(errors="surrogateescape"))
        Path(folder, "overlay.json").write_text(json.dumps({"Replace": replace}), "utf-8")
        return f"{folder}/overlay.json"
