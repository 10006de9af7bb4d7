"""The entry point of every hook, and the boundary that no fault gets past."""

import importlib
import json
import os
import time
from typing import NamedTuple

from verifier import hosts
from verifier.errors import VerifierError, fault_notice, write_log
from verifier.git import worktrees
from verifier.git.contents import digest_of
from verifier.handlers import agents_shell, echoes
from verifier.hosts.base import (
    Answer,
    CallEnded,
    CallStarting,
    Event,
    PromptSubmitted,
    SessionStarted,
    Stopping,
    TaskEnded,
    Waiting,
)
from verifier.hosts.interface import Host
from verifier.ledger import database, relocation
from verifier.ledger.database import Ledger, LedgerError
from verifier.ledger.pruning import prune
from verifier.record.recorder import Recorder
from verifier.values import MAIN, Json

PRUNE_EVERY = 200  # hooks of one kind
# A hook loads only its own event's.
MODULES = {
    SessionStarted: "session_start",
    PromptSubmitted: "prompt",
    CallStarting: "call_start",
    CallEnded: "call_end",
    TaskEnded: "task_end",
    Stopping: "stop",
    Waiting: "waiting",
}


class Hook(NamedTuple):
    origin: str  # tells the plugin's hook from a plain one
    began: float


def main(payload: bytes, host_name: str = hosts.DEFAULT) -> int:
    now = time.time()
    began = now - time.process_time()
    # A fault is told with whichever of these are known by then.
    host = hosts.host_named(hosts.DEFAULT)
    event = Event()
    folder = worktrees.user_state_folder()
    answer = Answer()
    try:
        host = hosts.host_named(host_name)
        fields = _parse_payload(payload)
        if not (sender := hosts.sender_of(fields, expected=host)):
            return 0
        host = sender
        hook = Hook(origin=os.environ.get("VERIFIER_BIN") or host_name, began=began)
        for event in host.parse(fields, os.environ, now):
            root = worktrees.root_of(event.project_folder)
            folder = worktrees.state_folder(root)
            if not database.is_switched_off(folder):
                answer = _heal_and_handle(event, host, root, folder, hook)
    except Exception as error:
        notice = fault_notice(error, folder)
        # Around calls a notice would repeat without end; a lasting fault shows at the stop.
        answer = Answer() if isinstance(event, CallStarting | CallEnded) else Answer(notice=notice)
    for line in filter(None, (host.aside(answer), host.render(event, answer, os.environ))):
        print(json.dumps(line))
    return 0


def _parse_payload(payload: bytes) -> Json:
    try:
        parsed = json.loads(payload.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise VerifierError("the hook's event is empty or is not a JSON object")
    return parsed


def _heal_and_handle(event: Event, host: Host, root: str, folder: str, hook: Hook) -> Answer:
    """Handle the event. Try once more after moving a ledger that is read-only, or putting a corrupt one aside."""
    try:
        return _handle(event, host, root, folder, hook)
    except (LedgerError, OSError) as error:
        if relocation.is_called_for(error, root, folder):
            return _handle(event, host, root, relocation.relocate(root, folder), hook)
        if not database.is_corruption(error):
            raise
        write_log(error, folder)
        database.set_aside(folder)
        return _handle(event, host, root, folder, hook)


def _handle(event: Event, host: Host, root: str, folder: str, hook: Hook) -> Answer:
    with Ledger.open(folder) as ledger:
        ledger.keep_time()
        if isinstance(event, Stopping | SessionStarted) and not _is_ours_to_answer(event, ledger, hook.origin):
            return Answer()
        recorder = Recorder(ledger, event.session, root)
        agents_shell.note_dialect(event, recorder.state)
        answer = agents_shell.with_runnable_commands(_answer(event, host, recorder), event, host, recorder.state)
        if isinstance(event, Stopping) and event.agent == MAIN:
            echoes.expect(event, answer, host, recorder.state)
        _keep_house(ledger, event, seconds=time.time() - hook.began)
        return answer


def _answer(event: Event, host: Host, recorder: Recorder) -> Answer:
    if type(event) not in MODULES:
        return Answer()
    module = importlib.import_module(f"verifier.handlers.{MODULES[type(event)]}")
    answer: Answer = module.handle(event, host, recorder)
    return answer


def _keep_house(ledger: Ledger, event: Event, seconds: float) -> None:
    """Note the hook's time, and now and then drop old rows. A fault here must not cost the answer."""
    try:
        if ledger.add_cost(event.name, seconds) % PRUNE_EVERY == 0 or isinstance(event, SessionStarted):
            prune(ledger)
    except LedgerError as error:
        write_log(error, ledger.folder)


def _is_ours_to_answer(event: Stopping | SessionStarted, ledger: Ledger, origin: str) -> bool:
    """Installed both as a plugin and as plain hooks, each event comes twice. The first to take it answers."""
    what = event.final_message if isinstance(event, Stopping) else event.source
    mark = digest_of(json.dumps([event.agent, what]).encode())
    with ledger.transaction():
        return ledger.state(event.session).claim_answer(event.name, mark, origin)
