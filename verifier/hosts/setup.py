"""Sets a project up for a host, and finds why its hooks would not fire. No hook loads this."""

import importlib
import re
import shlex
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from verifier import hosts, system
from verifier.errors import VerifierError
from verifier.hosts.settings_files import read_leniently, read_settings, rewritten
from verifier.hosts.wiring import Command, HookSpec, our_entries, without_our_entries
from verifier.values import Json

OK = "ok"
NOTE = "note"
FAILED = "failed"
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
    preamble: Mapping[str, object] = {}  # what a file of hooks must say besides

    def __init__(self, root: str) -> None:
        self.root = root
        self.entries_file = Path(root, self.project_file)
        self.host_argument = "" if self.name == hosts.DEFAULT else f" {self.name}"
        self._host_option = self.host_argument and f" --host {self.name}"

    @abstractmethod
    def settings_files(self) -> list[Path]:
        """A later one overrides an earlier."""

    @abstractmethod
    def plugin(self) -> Path | None:
        """Its folder, where it is installed and enabled."""

    @abstractmethod
    def obstacles(self) -> Iterator[Diagnosis]:
        """What keeps the host from calling hooks that are in place."""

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

    def lacking(self, files: Sequence[Path]) -> tuple[HookSpec, ...]:
        """The hooks that have no plain entry in any of these files."""
        return tuple(spec for spec in self.specs if not self._plain_commands(spec, files))

    def find_spec(self, claudes_event: str) -> HookSpec:
        return next(spec for spec in self.specs if (spec.launched_as or spec.event) == claudes_event)

    def find_real_hook(self) -> tuple[str, str]:
        """Returns the command that the host would call, and a name for it."""
        if plugin := self.plugin():
            return self._launcher(plugin)
        if commands := self._plain_commands(self.find_spec("Stop"), self.settings_files()):
            return commands[0].replace(self.project_variable, self.root), "the hook entry"
        if "hooks.launcher" in sys.modules:
            return self._launcher(PACKAGE_ROOT)
        return f"{shlex.quote(sys.executable)} -I -m verifier hook{self._host_option}", "`verify hook`"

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

    def _launcher(self, plugin: Path) -> tuple[str, str]:
        """The launcher sets itself up for any event that it takes for a stop."""
        script = shlex.quote((plugin / "hooks/launch.sh").as_posix())
        return f"sh {script} Stop{self.host_argument}", "the plugin's launcher"


def setup_for(host: str, root: str) -> Setup:
    setup: Setup = importlib.import_module(f"verifier.hosts.{host}.setup").SETUP(root)
    return setup


def _escaped(path: Path) -> str:
    return re.sub(r'["$`\\]', r"\\\g<0>", system.path_for_sh(path.as_posix()))
