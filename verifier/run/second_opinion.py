"""Checks cannot tell whether the task was done. Once they pass, the person's `review` command is asked."""

import json
import os
import re
import shlex
import sys
import time

from verifier.entries import Ruling
from verifier.judge.review import with_objection
from verifier.judge.verdict import Verdict
from verifier.policy.secret_files import is_secret
from verifier.report import notes
from verifier.report.diff import unified_diff
from verifier.run.exchange import Reply, exchange
from verifier.secrets import masked_output
from verifier.subjects.changed_files import ChangedFiles
from verifier.subjects.evaluation import Evaluation
from verifier.values import ABSENT, MAIN

TIME_LIMIT_S = 90
OBJECTS = 1  # as an exit status
MAX_OBJECTION_CHARACTERS = 1_000
COLOUR = r"\x1b\[[\d;]*m"
GARBLED = r"[\x00-\x1f\ufffd]"
CRASH = "Traceback (most recent call last)"


def second_opinion(
    verdict: Verdict, evaluation: Evaluation, host_name: str, seconds_left: float
) -> tuple[Verdict, str]:
    """Return the verdict that stands, and a notice for the person. A prompt is reviewed once, and then forgotten."""
    stop = verdict.stop
    session = evaluation.subject.session
    state = evaluation.ledger.state(session)
    policy = evaluation.policy.at_a_stop()
    has_passed = verdict.ruling in (Ruling.VERIFIED, Ruling.IN_PART) or (
        verdict.ruling is Ruling.WAIVED and verdict.waived
    )
    if stop.agent != MAIN or stop.awaits_subagent or not has_passed or not (prompts := state.unreviewed_prompts()):
        return verdict, ""
    files = ChangedFiles(evaluation, stop)
    if not (diff := _diff(files, stop.root)):
        return verdict, ""
    state.set_unreviewed_prompts([])
    request = {"prompt": prompts[-1], "earlier_prompts": prompts[:-1], "diff": diff}
    request |= {"final_message": stop.final_message, "session": session, "root": stop.root, "host": host_name}
    seconds = min(TIME_LIMIT_S, seconds_left)
    reply = exchange(_with_verify(policy.review), f"{json.dumps(request)}\n".encode(), stop.root, seconds)
    if objection := _objection_in(reply):
        return with_objection(verdict, objection, policy, blocks=files.worktrees[0].timeline.blocks), ""
    trouble = notes.review_trouble(reply.status, reply.errors, seconds) if reply.status != 0 else ""
    evaluation.ledger.add_note(session, stop.agent, time.time(), notes.of_review(trouble))
    return verdict, "" if policy.mode == "audit" else trouble


def _diff(files: ChangedFiles, root: str) -> str:
    """Return the turn's diff. A reviewer may send it to a model, so a file of secrets is only named."""
    olds = files.of_this_turn()
    secrets = [path for path in olds if is_secret(path)]
    changed = files.read_since({path: old for path, old in olds.items() if path not in secrets})
    whole = files.read_since(dict.fromkeys(filter(os.path.isfile, changed.lost), ABSENT))  # the old text was not kept
    unshown = set(changed.lost).difference(edit.path for edit in whole.edits)
    return unified_diff([*changed.edits, *whole.edits], [*sorted(unshown), *secrets], root)


def _with_verify(command: str) -> str:
    """Put `verify` on the command's PATH. It is the ready reviewer, and a hook's PATH may lack it."""
    folder = os.environ.get("VERIFIER_BIN") or os.path.dirname(os.path.abspath(sys.argv[0]))
    return f'PATH="$PATH":{shlex.quote(folder)}\n{command}'


def _objection_in(reply: Reply) -> str:
    """Return the reviewer's objection. A crash often has the same exit status, and is none."""
    text = re.sub(COLOUR, "", reply.output.decode(errors="replace"))
    text = " ".join(text.split())[:MAX_OBJECTION_CHARACTERS]
    is_garbled = re.search(GARBLED, text) or not re.search(r"\w", text) or CRASH in reply.errors
    return masked_output(text) if reply.status == OBJECTS and not is_garbled else ""
