"""`verify off` and `verify on`."""

import os
import time
from argparse import Namespace
from pathlib import Path

from verifier import hosts
from verifier.cli import terminal
from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.ledger import relocation
from verifier.ledger.database import OFF_SWITCH, Ledger
from verifier.values import PERSON


def run(arguments: Namespace, root: str) -> int:
    if hosts.current().is_agents_shell(os.environ):
        raise VerifierError(
            f"only the person can switch the verifier {arguments.command}: run this in your own terminal,"
            f" or put [verify {arguments.command}] in a prompt"
        )
    switch = Path(worktrees.state_folder(root), OFF_SWITCH)
    if arguments.command == "off":
        switch = _switch_off(switch, root)
    elif switch.exists():
        switch.unlink()
        with Ledger.open(str(switch.parent)) as ledger:
            ledger.state(PERSON).set_switched_on_at(time.time())
    if arguments.json:
        terminal.say_json({"on": not switch.exists()})
    elif switch.exists():
        terminal.say("The verifier is off in this clone, until `verify on`.")
    else:
        terminal.say("The verifier is on.")
    return 0


def _switch_off(switch: Path, root: str) -> Path:
    try:
        switch.parent.mkdir(0o700, parents=True, exist_ok=True)
        switch.touch()
    except OSError as error:
        if not relocation.is_called_for(error, root, switch.parent.as_posix()):
            raise
        switch = Path(relocation.relocate(root, switch.parent.as_posix()), OFF_SWITCH)
        switch.touch()
    return switch
