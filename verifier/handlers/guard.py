"""Before a call: refuses what the policy forbids, and puts to the person what it leaves to them."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from verifier.git import worktrees
from verifier.hosts.base import Answer, CallStarting, EditCall, FileEdit, ReadCall, ShellCall
from verifier.hosts.interface import Host
from verifier.policy import guard, secret_files, texts
from verifier.policy.values import Policy, Protection
from verifier.record.recorder import Recorder
from verifier.report import guard as wording
from verifier.values import Json

PRINTS_A_FILE = r"(?i)\b(?:bat|cat|less|more|nl|tac|get-content)\b"


class Objection(NamedTuple):
    kind: str  # one of `report.guard.REASONS`
    path: str = ""
    root: str = ""  # from which the path is shown
    asks: bool = False  # the person may let the call through


def guard_call(event: CallStarting, host: Host, recorder: Recorder, policy: Policy) -> Answer:
    objections = list(_find_objections(event, recorder, policy))
    if not objections:
        return Answer()
    objection = min(objections, key=lambda objection: objection.asks)  # a refusal goes before a question
    finding = wording.finding(objection.kind, objection.path, objection.root, event.call.tool, policy)
    if objection.asks and host.can_ask:
        answer = Answer(decision="ask", reason=finding["text"])
    else:
        answer = Answer(decision="block", reason=wording.refusal(finding, policy))
    _log(event, answer, finding, recorder, is_audit=policy.mode == "audit")
    return Answer() if policy.mode == "audit" else answer


def _log(event: CallStarting, answer: Answer, finding: Json, recorder: Recorder, is_audit: bool) -> None:
    ruling = "asked" if answer.decision == "ask" else "refused"
    paths = [finding["path"]] if finding["path"] else []
    note: Json = {"ruling": f"would have {ruling}" if is_audit else ruling, "changed": paths, "findings": [finding]}
    if answer.decision == "block" and not is_audit:
        note["verdict"] = "block"
    recorder.ledger.add_note(recorder.session, event.agent, event.time, note)


def _find_objections(event: CallStarting, recorder: Recorder, policy: Policy) -> Iterator[Objection]:
    call = event.call
    protect = policy.protect
    if isinstance(call, EditCall):
        for edit in call.edits:
            yield from _object_to_edit(edit, recorder, policy)
    elif isinstance(call, ShellCall) and (protect.secrets or protect.max_read_kb):
        yield from _object_to_command(call, event.folder, recorder, policy)
    elif isinstance(call, ReadCall) and call.is_whole and guard.is_too_large(call.path, protect):
        yield Objection(kind="large read", path=worktrees.real(call.path), root=recorder.root)
    if guard.needs_confirming(call.tool, protect):
        yield Objection(kind="confirm", asks=True)


def _object_to_edit(edit: FileEdit, recorder: Recorder, policy: Policy) -> Iterator[Objection]:
    real = worktrees.real(edit.path)
    protect = policy.protect
    root = _find_policy_root(real, recorder)
    new_text = edit.new_text or "".join(replacement.new for replacement in edit.replacements)
    for path in (real, os.path.normpath(edit.path).replace(os.sep, "/")):
        if guard.is_protected(path, root, protect):
            yield Objection(kind="protected", path=path, root=root)
        if guard.is_secret(path, root, protect, new_text):
            yield Objection(kind="secret", path=path, root=root)
    if _changes_the_policy(edit, real, root):
        yield Objection(kind="policy", path=real, root=root, asks=True)
    if protect.secrets and guard.is_outside(real, [root]):
        yield Objection(kind="outside", path=real, root=root, asks=True)


def _object_to_command(call: ShellCall, folder: str, recorder: Recorder, policy: Policy) -> Iterator[Objection]:
    if not _is_worth_parsing(call.command, policy.protect):
        return
    from checks.commands.files import named_files
    from checks.shell.powershell import as_posix
    from checks.tree import Tree

    line = as_posix(call.command) if call.dialect == "powershell" else call.command
    files = named_files(line, folder, Tree(recorder.root))
    for path in files.written:
        root = _find_policy_root(path, recorder)
        spellings = (path, worktrees.real(path))
        if any(guard.is_secret(spelling, root, policy.protect, call.command) for spelling in spellings):
            yield Objection(kind="secret", path=path, root=root)
    for path in files.printed:
        if guard.is_too_large(path, policy.protect):
            yield Objection(kind="large read", path=path, root=recorder.root)


def _is_worth_parsing(command: str, protect: Protection) -> bool:
    """Loading the parser takes longer than all the rest of the hook."""
    may_print = protect.max_read_kb and re.search(PRINTS_A_FILE, command)
    return bool(may_print) or (protect.secrets and secret_files.is_any_named_in(command))


def _find_policy_root(path: str, recorder: Recorder) -> str:
    """The policy holds in every worktree of the session's repository, and in no other repository."""
    root = worktrees.worktree_of(path)
    is_ours = root == recorder.root or (root and worktrees.state_folder(root) == recorder.ledger.folder)
    return root if is_ours else recorder.root


def _changes_the_policy(edit: FileEdit, path: str, root: str) -> bool:
    if not guard.is_pyproject(path, root):
        return guard.is_policy_file(path, root)
    text = texts.read(path).replace("\r\n", "\n")
    return guard.changes_policy_table(text, edit.applied_to(text))
