"""Runs pytest, unittest and Django's tests. Probes do the work, so the step's own command runs as it is."""

import importlib.util
import json
import os
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from checks.model import Outcome
from checks.proof.invocation import Invocation, Pick, invocations
from checks.proof.model import LineCoverage, Obstacle, Test, TestResult, Unmeasured
from checks.proof.reach import Measurement
from verifier.git.command import LOCATIONS
from verifier.prove import scratch
from verifier.prove.runner import Journal, Runner
from verifier.prove.scratch import Launch
from verifier.values import Json

if TYPE_CHECKING:
    from checks.proof.python_lines import PythonLines
from verifier.system import link_or_copy

PROBES = Path(__file__).parent / "probes/python"
PROBE_VARIABLES = ("PYTHONPATH", "PYTEST_PLUGINS", "PYTHONDONTWRITEBYTECODE", "COVERAGE_FILE", "TMPDIR")
NOT_FOUND = r"(?m)not found$|\] Error 127$"  # a shell's word for a missing program, or make's
NO_TESTS = 5  # the exit status of pytest and unittest where they ran none


class Start(NamedTuple):
    """How the step's command started a test tool."""

    argv: list[str]  # the first is the project's Python, by its absolute path
    folder: str
    environment: dict[str, str]

    def as_invoked(self, invocation: Invocation, instead_of: Invocation) -> "Start":
        """Give pytest the arguments and variables of another version of its command."""
        arguments, variables = _split_at_pytest(invocation)
        present_arguments, present_variables = _split_at_pytest(instead_of)
        if (arguments, variables) == (present_arguments, present_variables):
            return self
        launcher = self.argv[: _place_after_pytest(self.argv)]
        environment = {name: value for name, value in self.environment.items() if name not in present_variables}
        return Start(launcher + arguments, invocation.folder, environment | variables)


class PythonRunner(Runner):
    _starts: Sequence[Start] = ()
    _stand_in = ""  # the command that takes the place of the step's

    def measuring(self, pick: Pick, out: str) -> Launch:
        self._install(pick, out, measured=[edit.path for edit in self.changes.code], moved=None)
        if not self._starts:
            return self._first_launch(out)
        return Launch(self._command(self._starts, out), self.step.folder)

    def finds_another_way(self, out: str) -> bool:
        """The step may go through tox or pixi, where the tests run well enough without them."""
        usual = self.projects.usual_command(self.step)
        if self._starts or usual in (self._stand_in, self.step.command) or not re.search(NOT_FOUND, self.output(out)):
            return False
        self._stand_in = usual
        return True

    def needs_a_first_run(self) -> bool:
        return not self._starts

    def in_copy(self, pick: Pick, out: str) -> Launch:
        self._install(pick.with_paths(self.copy.place_of), out, measured=[], moved=[self.copy.root, self.copy.folder])
        starts = [self._moved_to_copy(start) for start in self._starts]
        match starts, invocations(self.step, self.projects), self.copy.invocations(self.step):
            case [start], [present], [own] if present.tool == own.tool == "pytest":
                starts = [start.as_invoked(own, instead_of=present)]
        return Launch(self._command(starts, out), self.copy.folder)

    def journal(self, out: str) -> Journal:
        events = _events(out)
        starts = [Start(**event["start"]) for event in events if event["event"] == "tool"]
        self._starts = self._starts or list({tuple(start.argv): start for start in starts}.values())
        begun = [_test(event["test"]) for event in events if event["event"] == "start"]
        results = [_result(event) for event in events if event["event"] == "end"]
        ended = {result.test for result in results}
        return Journal(
            results,
            running=[test for test in begun if test not in ended],
            has_started=bool(starts),
            unloaded=[event["path"] for event in events if event["event"] == "unloaded"],
        )

    def stands_for_step(self, out: str) -> bool:
        if self._stand_in or (self._setting_path and not self._setting_path.is_alone):
            return False
        return not any(event["event"] == "own coverage" for event in _events(out))

    def read_ahead(self) -> None:
        for edit in self.changes.code:
            self._lines.measurement(edit.path, traced=())

    def measurements(self, out: str) -> dict[str, Measurement]:
        traced: dict[str, set[int]] = defaultdict(set)
        if not (files := list(Path(out).glob("lines-*.json"))):  # coverage.py could not run in that interpreter
            return {edit.path: Unmeasured(Obstacle.UNSUPPORTED, self.step.command) for edit in self.changes.code}
        for file in files:
            for path, lines in json.loads(file.read_bytes()).items():
                traced[path].update(lines)
        return {edit.path: self._measurement(edit.path, traced) for edit in self.changes.code}

    def _first_launch(self, out: str) -> Launch:
        environment = self._environment(out, dict(os.environ))
        if self._stand_in:
            return Launch(self._stand_in, self.step.project, environment)
        if not (own := self._setting_path):
            return Launch(self.step.command, self.step.folder, environment)
        words = (re.sub("^PYTHONPATH=", 'PYTHONPATH="$PYTHONPATH":', word) for word in own.words)
        return Launch(" ".join([*words, *own.operands]), own.folder, environment)

    @cached_property
    def _setting_path(self) -> Invocation | None:
        """As in `PYTHONPATH=src pytest`, which would drop the probes, and so is taken out of its step."""
        found = invocations(self.step, self.projects)
        return next((each for each in found if any(word.startswith("PYTHONPATH=") for word in each.words)), None)

    def _measurement(self, path: str, traced: dict[str, set[int]]) -> Measurement:
        """Tests may import an installed copy. Its lines count if it is the same text."""
        twin = next((each for each in traced if path.endswith(f"/{each.rpartition('-packages/')[2]}")), "")
        if traced.get(path) or not twin:
            return self._lines.measurement(path, traced.get(path, ()))
        if not os.path.isfile(twin) or Path(twin).read_bytes() != Path(path).read_bytes():
            return Unmeasured(Obstacle.OTHER_COPY, twin)
        measured = self._lines.measurement(path, traced[twin])
        return measured._replace(through=twin) if isinstance(measured, LineCoverage) else measured

    @cached_property
    def _lines(self) -> "PythonLines":
        from checks.proof.python_lines import PythonLines  # coverage.py is slow to import, and few commands need it

        return PythonLines(self.step.project, {edit.path: edit.after or "" for edit in self.changes.code})

    def _install(self, pick: Pick, out: str, measured: list[str], moved: list[str] | None) -> None:
        shutil.copytree(PROBES, f"{out}/probes")
        # Only this package of ours, and only for a project that has none.
        os.mkdir(f"{out}/lent")
        link_or_copy(_package_folder("coverage"), f"{out}/lent/coverage")
        settings = pick._asdict() | {"measured": measured, "moved": moved, "is_pytest": self.step.tools == ("pytest",)}
        Path(out, "settings.json").write_text(json.dumps(settings), "utf-8")

    def _environment(self, out: str, base: dict[str, str]) -> dict[str, str]:
        def first(own: str, name: str, separator: str) -> str:
            others = (each for each in base.get(name, "").split(separator) if not each.startswith(self.folder))
            return separator.join(dict.fromkeys(filter(None, [own, *others])))

        return {
            "PYTHONPATH": first(f"{out}/probes", "PYTHONPATH", os.pathsep),
            "PYTEST_PLUGINS": first("verifier_probes.for_pytest", "PYTEST_PLUGINS", ","),
            "PYTHONDONTWRITEBYTECODE": "1",
            "COVERAGE_FILE": f"{out}/own-coverage",
            "TMPDIR": self.temporary,
            "TOX_OVERRIDE": first(f"testenv.pass_env+={','.join(PROBE_VARIABLES)}", "TOX_OVERRIDE", ";"),
        }

    def _command(self, starts: Sequence[Start], out: str) -> str:
        """Start the tools without what stood around them: `uv run` or `make` would set up the environment anew."""
        lines = []
        for start in starts:
            environment = start.environment | self._environment(out, start.environment)
            settings = [
                f"{name}={shlex.quote(value)}"
                for name, value in environment.items()
                if name.isidentifier() and os.environ.get(name) != value
            ]
            command = " ".join([*settings, shlex.join(start.argv)])
            lines.append(f"(cd {shlex.quote(start.folder)} && {command}) || [ $? = {NO_TESTS} ] || failed=1")
        return "\n".join([*lines, "[ ! $failed ]"])

    def _moved_to_copy(self, start: Start) -> Start:
        """Lead its paths to the copy, but for those of programs and installed packages."""
        in_project = rf"{re.escape(self.copy.root)}(?![^/:])(?![^:]*(?:/bin(?:[/:]|$)|-packages))"

        def moved(text: str) -> str:
            return re.sub(in_project, lambda _: self.copy.folder, text)

        python, *arguments = start.argv
        environment = {name: moved(value) for name, value in start.environment.items() if name not in LOCATIONS}
        return Start([python, *map(moved, arguments)], moved(start.folder), environment)


def _split_at_pytest(invocation: Invocation) -> tuple[list[str], dict[str, str]]:
    """Return the arguments after the program's name, and the variables that are set before it."""
    words = shlex.split(" ".join([*invocation.words, *invocation.operands]))
    place = _place_after_pytest(words)
    assignments = (word.split("=", 1) for word in words[:place] if re.match(r"\w+=", word))
    return words[place:], dict(assignments)


def _place_after_pytest(words: Sequence[str]) -> int:
    return next((place for place, word in enumerate(words, 1) if re.search(r"\bpy\.?test$", word)), len(words))


def _package_folder(name: str) -> str:
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin
    return os.path.dirname(spec.origin)


def _events(out: str) -> list[Json]:
    """The last line is empty, or still being written."""
    return [json.loads(line) for line in scratch.text_of(out, "journal.jsonl").split("\n")[:-1]]


def _result(event: Json) -> TestResult:
    inherited_from = _test(event["inherited_from"]) if event["inherited_from"] else None
    return TestResult(_test(event["test"]), Outcome(event["outcome"]), event["seconds"], inherited_from)


def _test(fields: list[Any]) -> Test:
    path, groups, name, variant = fields
    return Test(path, tuple(groups), name, variant)
