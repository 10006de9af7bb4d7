"""What `verify init` and `verify doctor` need of a host. No hook loads this."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from verifier.errors import VerifierError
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


class Setup:
    """One host's settings, for the project at `root`."""

    def __init__(self, root: str) -> None:
        self.root = root

    def install(self, *, plain_hooks: bool, marketplace: str | None) -> Plan:
        raise NotImplementedError

    def uninstall(self) -> Plan:
        raise NotImplementedError

    def is_set_up(self) -> bool:
        """Whether anything of ours is in its settings, for this project or for all."""
        raise NotImplementedError

    def diagnose(self) -> Iterator[Diagnosis]:
        """Whether the host would call our hooks."""
        raise NotImplementedError

    def settings_files(self) -> list[Path]:
        raise NotImplementedError

    def rehearse(self, project: Path, variables: Mapping[str, str]) -> Diagnosis:
        """Plays a block and a pass against the hook that the host would call, in a scratch `project`."""
        raise NotImplementedError


def text_of(path: Path) -> str:
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def is_linked(path: Path) -> bool:
    """Whether the file has another name, or is in a linked folder. The person made that link."""
    return path.is_symlink() or path.parent.is_symlink() or path.stat().st_nlink > 1


def read_settings(path: Path) -> Json:
    try:
        text = path.read_text("utf-8-sig") if path.exists() else ""
        settings = json.loads(text) if text.strip() else {}
    except ValueError as error:
        raise VerifierError(f"{path} is not valid JSON in UTF-8 ({error}); mend it first") from None
    if not isinstance(settings, dict):
        raise VerifierError(f"{path} must hold a JSON object; mend it first")
    return settings


def rewritten(path: Path, old: Json, new: Json) -> dict[Path, str | None]:
    """The file keeps its indentation and line ends, and goes when nothing is left in it, unless it is linked."""
    if new == old:
        return {}
    if not new and not is_linked(path):
        return {path: None}
    old_text = text_of(path)
    indent = re.search(r'(?m)^([ \t]+)"', old_text)
    text = json.dumps(new, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return {path: text.replace("\n", "\r\n") if "\r\n" in old_text else text}


def path_with_verify(root: str, project_variable: str) -> str:
    """An assignment for a hook's command. A host that no shell started may lack the folder that `verify` is in."""
    program = Path(os.path.abspath(sys.argv[0]))
    if not program.is_file() or program.stem != "verify":
        raise VerifierError("plain hooks need `verify` itself; install it with pipx or uv tool, and run that")
    for variable, base in ((project_variable, Path(root)), ("$HOME", Path.home())):
        if program.parent.is_relative_to(base):
            return f'PATH="$PATH:{variable}/{_escaped(program.parent.relative_to(base))}"'
    return f'PATH="$PATH:{_escaped(program.parent)}"'


def _escaped(path: Path) -> str:
    return re.sub(r'["$`\\]', r"\\\g<0>", path.as_posix())


def own_hook_command() -> str:
    return f"{shlex.quote(sys.executable)} -I -m verifier hook"
