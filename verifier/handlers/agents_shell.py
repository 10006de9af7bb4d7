"""Makes the commands in an answer run in the agent's own shell. They stand in backticks, and are written for sh."""

import os
import re
import shlex
import shutil

from verifier import system
from verifier.hosts.base import Answer, CallStarting, Event, ShellCall
from verifier.hosts.interface import Host
from verifier.ledger.state import SessionState
from verifier.report.powershell import for_powershell


def note_dialect(event: Event, state: SessionState) -> None:
    match event:
        case CallStarting(call=ShellCall(dialect=dialect)) if dialect != state.shell_dialect():
            state.set_shell_dialect(dialect)


def with_runnable_commands(answer: Answer, event: Event, host: Host, state: SessionState) -> Answer:
    if not (answer.reason or answer.context):
        return answer
    is_powershell = _uses_powershell(host, state)
    own_command = _own_command(host, is_powershell)

    def adapt(text: str) -> str:
        text = re.sub(r"`verify(?=[ `])", lambda _: f"`{shlex.quote(own_command)}", text)
        return for_powershell(text, event.folder) if is_powershell else text

    return answer._replace(reason=adapt(answer.reason), context=adapt(answer.context))


def _uses_powershell(host: Host, state: SessionState) -> bool:
    if dialect := state.shell_dialect():
        return dialect == "powershell"
    return system.PLATFORM_DIALECT == "powershell" and not (host.uses_git_bash and system.find_bash())


def _own_command(host: Host, is_powershell: bool) -> str:
    """`verify`, by its path where the plugin cannot put it on the agent's PATH."""
    folder = os.environ.get("VERIFIER_BIN")
    is_exported = host.can_export and not is_powershell  # only sh reads the variables that we export
    if not folder or is_exported or shutil.which("verify"):
        return "verify"
    suffix = system.BATCH_SUFFIX if is_powershell else ""
    return system.native_path(f"{folder}/verify{suffix}")
