"""`verify status`: a few words for a status line."""

import os
import sys
from argparse import Namespace

from verifier import hosts
from verifier.cli import terminal
from verifier.cli.asking import Asking
from verifier.git import worktrees
from verifier.hosts.status_line import read_session_id
from verifier.ledger import database
from verifier.report.data import as_json
from verifier.report.status import OFF, in_a_few_words
from verifier.subjects.current_session import UnknownSessionError
from verifier.values import Json


def run(arguments: Namespace, root: str) -> int:
    """The exit status is 0 whatever the state, since a status line shows nothing otherwise."""
    folder = worktrees.state_folder(root)
    if database.is_switched_off(folder):
        words = OFF
    else:
        session = arguments.session or read_session_id(sys.stdin) or hosts.current().current_session(os.environ)
        words = in_a_few_words(_report_of_session(session, root) if session else as_json(Asking(root).verdict()))
    if arguments.json:
        terminal.say_json({"status": words})
    else:
        terminal.say(words)
    return 0


def _report_of_session(session: str, root: str) -> Json:
    """Where nothing is owed now, the last verdict stands."""
    try:
        asking = Asking(root, session=session)
    except UnknownSessionError:  # no hook has seen it yet
        return {}
    report = as_json(asking.verdict())
    return report if report["steps"] or report["findings"] else asking.ledger.latest_report(session)
