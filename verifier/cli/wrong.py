"""`verify wrong`."""

import json
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from verifier import __version__
from verifier.cli import terminal
from verifier.cli.log import show_verdict
from verifier.entries import Prompt, PushEntry, Ruling, StopEntry
from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.ledger import codec, queries
from verifier.ledger.database import Ledger
from verifier.ledger.queries import Logged
from verifier.secrets import for_sharing
from verifier.values import Json

MAX_ENTRIES = 300
PROJECT, HOME = "/project", "/home"  # in place of this machine's paths


def run(arguments: Namespace, root: str) -> int:
    with Ledger.open(worktrees.state_folder(root)) as ledger:
        logged = _find_meant_verdict(queries.logged_since(ledger, 0), arguments.last)
        case = _describe(logged, " ".join(arguments.why), ledger)
        path = Path(ledger.folder, time.strftime("wrong-%Y%m%d-%H%M%S.json", time.localtime(logged.entry.time)))
        path.write_text(json.dumps(_anonymise(case, root)), "utf-8")
        queries.mark_wrong(ledger, logged)
    row = {"time": logged.entry.time, "session": logged.session, **logged.report}
    if arguments.json:
        terminal.say_json({"verdict": row, "file": str(path)})
        return 0
    if logged.report:
        show_verdict(row)
    terminal.say(f"Marked as wrong. To report it, send {path}")
    terminal.say("It holds names of files and tests, and commands with their secrets masked, but no source text.")
    return 0


def _find_meant_verdict(rows: Sequence[Logged], is_last: bool) -> Logged:
    """A block is followed by the verdict that ends its turn, yet it is the block that people mean."""
    verdicts = [row for row in rows if isinstance(row.entry, StopEntry | PushEntry)]
    if not verdicts:
        raise VerifierError("no verdict is on record here; if there should be, run `verify doctor`")
    last = verdicts[-1]
    for row in reversed([] if is_last else rows[: rows.index(last) + 1]):
        if row.session == last.session and isinstance(row.entry, Prompt):
            break
        if row.session == last.session and row.report.get("ruling") == Ruling.BLOCKED:
            return row
    return last


def _describe(logged: Logged, why: str, ledger: Ledger) -> Json:
    """Return the verdict with the entries that led to it. They hold names, ids and outcomes, and no text."""
    earlier = [entry for entry in queries.load_session(ledger, logged.session) if entry.time < logged.entry.time]
    entries = [
        {"kind": codec.KINDS[type(entry)], **codec.encoded(entry)} for entry in (*earlier[-MAX_ENTRIES:], logged.entry)
    ]
    return {"version": __version__, "why": why, "verdict": logged.report, "entries": entries}


def _anonymise(value: object, root: str) -> object:
    if isinstance(value, str):
        return for_sharing(value).replace(root, PROJECT).replace(f"{Path.home()}/", f"{HOME}/")
    if isinstance(value, dict):
        return {key: _anonymise(item, root) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_anonymise(item, root) for item in value]
    return value
