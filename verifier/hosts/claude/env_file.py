"""`CLAUDE_ENV_FILE`, which the agent's shell reads before each command. Other hooks write to it too."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from verifier.system import path_for_sh


def extend(path: str, variables: Mapping[str, str], command_folder: str) -> None:
    """Appends lines that set each variable, unless the person or another hook has set it."""
    lines = [f'[ -n "${{{name}+set}}" ] || export {name}={shlex.quote(value)}' for name, value in variables.items()]
    if command_folder:
        lines.append(f'export PATH={shlex.quote(path_for_sh(command_folder))}:"$PATH"')
    with Path(path).open("a+b") as file:
        file.seek(0)
        held = os.fsdecode(file.read())
        if held and not held.endswith("\n"):
            file.write(b"\n")
        for line in lines:
            if f"\n{line}\n" not in f"\n{held}\n":
                file.write(os.fsencode(f"{line}\n"))
