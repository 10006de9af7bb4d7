"""Sets a project up for a host, and finds why its hooks would not fire. No hook loads this."""

import importlib
import json
import re
import shlex
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from verifier import hosts, system
from verifier.errors import VerifierError
from verifier.hosts.settings_files import read_leniently, read_settings, rewritten
from verifier.hosts.stand_in import StandIn
from verifier.hosts.wiring import Command, HookSpec, our_entries, without_our_entries
from verifier.values import Json

OK, NOTE, FAILED = "ok", "note", "failed"
MARKETPLACE = "completion-verifier"
PLUGIN = f"verifier@{MARKETPLACE}"
PACKAGE_ROOT = Path(__file__).parents[2]


class Diagnosis(NamedTuple):
    check: str
    state: str
    detail: str
    fix: str = ""


class Plan(NamedTuple):
    files: Mapping[Path, str | None]  # each one's new text; None removes it
    warnings: Sequence[str] = ()


class Setup(ABC):
    """One host's settings, for the project at `root`. It may have the plugin, or plain entries that call `verify`."""

    name: str
    specs: tuple[HookSpec, ...]
    project_file: str  # from the project's root
    project_variable: str  # that root, in a hook's command for sh
    plugin_root: str  # this repository, in the command of a plugin's hook for sh
    plugin_root_on_windows: str
    preamble: Mapping[str, object] = {}  # what a file of hooks must say besides

    def __init__(self, root: str) -> None:
        self.root = root
        self.entries_file = Path(root, self.project_file)
        self._host_argument = "" if self.name == hosts.DEFAULT else f" {self.name}"
        self._host_option = self._host_argument and f" --host {self.name}"

    @abstractmethod
    def settings_files(self) -> list[Path]:
        """A later one overrides an earlier."""

    @abstractmethod
    def plugin(self) -> Path | None:
        """Its folder, where it is installed and enabled."""

    @abstractmethod
    def obstacles(self) -> Iterator[Diagnosis]:
        """What keeps the host from calling hooks that are in place."""

    @abstractmethod
    def play_command(self, stand_in: StandIn, command: str) -> None:
        """Runs it between the host's two events."""

    def plugin_data(self) -> Path | None:
        """Where the host has the plugin keep its dependencies, if it names a place."""
        return None

    def hook(self, command: Command, timeout_s: int) -> Json:
        return {"type": "command", "command": command.for_sh_and_powershell(), "timeout": timeout_s}

    def plain_command(self, spec: HookSpec) -> Command:
        """A failure becomes status 1. Others would block, as where a teammate has yet to install `verify`."""
        arguments = f"hook{self._host_option}"
        on_failure = self._host_option and " || exit 1"  # for Claude Code, only status 2 blocks
        return Command(
            sh=f"{spec.guard}{self._path_with_verify()} verify {arguments}{on_failure}",
            powershell=f"verify {arguments}",
            cmd=f'call "verify.exe" {arguments}',  # cmd.exe has a `verify` of its own
        )

    def plugin_hooks(self) -> Json:
        """The content of the plugin's file of hooks."""
        hooks: dict[str, list[Json]] = {}
        for spec in self.specs:
            arguments = f"{spec.launched_as or spec.event}{self._host_argument}"
            on_windows = f'"{self.plugin_root_on_windows}/hooks/launch.cmd" {arguments}'
            command = Command(
                sh=f'{spec.guard}sh "{self.plugin_root}/hooks/launch.sh" {arguments} || true',
                powershell=f"& {on_windows}",
                cmd=f"call {on_windows}",
            )
            hooks.setdefault(spec.event, []).append(spec.group(self.hook(command, spec.timeout_s)))
        return {**self.preamble, "hooks": hooks}

    def install(self, *, plain_hooks: bool, marketplace: str | None) -> Plan:
        """Adds the plain entries that the project's file lacks."""
        old = self.read_strictly(self.entries_file)
        hooks = dict(old.get("hooks", {}))
        for spec in self.lacking([self.entries_file]):
            group = spec.group(self.hook(self.plain_command(spec), spec.timeout_s))
            hooks[spec.event] = [*hooks.get(spec.event, []), group]
        return Plan(rewritten(self.entries_file, old, {**self.preamble, **old, "hooks": hooks}))

    def uninstall(self) -> Plan:
        if self.lacking([self.entries_file]) == self.specs:
            return Plan({})
        old = self.read_strictly(self.entries_file)
        left = without_our_entries(old)
        return Plan(rewritten(self.entries_file, old, {} if left == self.preamble else left))

    def is_set_up(self) -> bool:
        """Whether anything of ours is in its settings, for this project or for all."""
        return bool(self.plugin()) or self.lacking(self.settings_files()) != self.specs

    def diagnose(self) -> Iterator[Diagnosis]:
        yield self.installation()
        yield from self.obstacles()

    def installation(self) -> Diagnosis:
        if plugin := self.plugin():
            return Diagnosis("hooks", OK, f"the plugin is enabled, from {plugin}")
        if lacking := self.lacking([self.entries_file]):
            events = ", ".join(spec.event for spec in lacking)
            return Diagnosis("hooks", FAILED, f"there is no hook for {events}", f"verify init --host {self.name}")
        return Diagnosis("hooks", OK, f"plain hook entries in {self.project_file}")

    def rehearse(self, project: Path, variables: Mapping[str, str]) -> Diagnosis:
        """Plays a block and a pass against the hook that the host would call, in a scratch `project`."""
        if not system.find_bash():
            return Diagnosis("rehearsal", NOTE, "it was left out, since it needs Git Bash")
        hook, way = self._real_hook()
        variables = {"CLAUDE_PLUGIN_DATA": str(self.plugin_data() or ""), **variables}
        try:
            trouble = self._play(StandIn(hook, project, variables))
        except (subprocess.SubprocessError, ValueError) as error:
            trouble = str(getattr(error, "stderr", "") or error).strip()
        if trouble:
            fix = "mend that cause, or install the verifier again"
            return Diagnosis("rehearsal", FAILED, f"{way}: {trouble}", fix)
        return Diagnosis("rehearsal", OK, f"{way} blocked an untested change, and passed it once tested")

    def lacking(self, files: Sequence[Path]) -> tuple[HookSpec, ...]:
        """The hooks that have no plain entry in any of these files."""
        return tuple(spec for spec in self.specs if not self._plain_commands(spec, files))

    def read_strictly(self, path: Path) -> Json:
        settings = read_settings(path)
        hooks = settings.get("hooks", {})
        if not (isinstance(hooks, dict) and all(isinstance(hooks.get(spec.event, []), list) for spec in self.specs)):
            raise VerifierError(f"hooks in {path} must have a list for each event; mend it first")
        return settings

    def _plain_commands(self, spec: HookSpec, files: Sequence[Path]) -> list[str]:
        entries = (entry for path in files for entry in our_entries(read_leniently(path), spec.event))
        return [entry.command for entry in entries if entry.command.startswith("[ ! -e") == bool(spec.guard)]

    def _path_with_verify(self) -> str:
        """An assignment for a hook's command. A host that no shell started may lack the folder that `verify` is in."""
        if not (program := system.own_program()):
            raise VerifierError("plain hooks need `verify` itself; install it with pipx or uv tool, and run that")
        for variable, base in ((self.project_variable, Path(self.root)), ("$HOME", Path.home())):
            if program.parent.is_relative_to(base):
                return f'PATH="$PATH:{variable}/{_escaped(program.parent.relative_to(base))}"'
        return f'PATH="$PATH:{_escaped(program.parent)}"'

    def _spec(self, launched_as: str) -> HookSpec:
        return next(spec for spec in self.specs if (spec.launched_as or spec.event) == launched_as)

    def _real_hook(self) -> tuple[str, str]:
        """Its command, and what to call it."""
        if plugin := self.plugin():
            return self._launcher(plugin)
        if commands := self._plain_commands(self._spec("Stop"), self.settings_files()):
            return commands[0].replace(self.project_variable, self.root), "the hook entry"
        if "hooks.launcher" in sys.modules:
            return self._launcher(PACKAGE_ROOT)
        return f"{shlex.quote(sys.executable)} -I -m verifier hook{self._host_option}", "`verify hook`"

    def _launcher(self, plugin: Path) -> tuple[str, str]:
        """The launcher sets itself up for any event that it takes for a stop."""
        script = shlex.quote((plugin / "hooks/launch.sh").as_posix())
        return f"sh {script} Stop{self._host_argument}", "the plugin's launcher"

    def _play(self, stand_in: StandIn) -> str:
        """Returns what went wrong."""
        stop = self._spec("Stop").event
        stand_in.commit_all()
        stand_in.send(self._spec("UserPromptSubmit").event, prompt="Go on.")
        self.play_command(stand_in, "echo 'PRICE = 2' > price.py")
        if (block := stand_in.send(stop)).get("decision") != "block":
            return _find_notice(block) or "an untested change was not blocked"
        self.play_command(stand_in, "sh check.sh")
        answer = stand_in.send(stop)
        return "" if _find_notice(answer).startswith("Verified") else f"a tested change got {json.dumps(answer)}"


def setup_for(host: str, root: str) -> Setup:
    setup: Setup = importlib.import_module(f"verifier.hosts.{host}.setup").SETUP(root)
    return setup


def _find_notice(answer: Json) -> str:
    return str(answer.get("systemMessage") or answer.get("message") or "")


def _escaped(path: Path) -> str:
    return re.sub(r'["$`\\]', r"\\\g<0>", system.path_for_sh(path.as_posix()))
