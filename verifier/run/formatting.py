"""Formats the files that the agent changed. It is the formatter's change, so it blocks nothing."""

import os
import shlex
import shutil
import time
from pathlib import Path

from checks.file_table import SOURCE, is_kept, kind_of
from checks.paths import relative, shown
from checks.projects.formatters import Formatting, formatting_of
from verifier.entries import Cause, Change
from verifier.git.ids import hash_blob, read_file_id
from verifier.judge.verdict import Stop
from verifier.ledger import queries
from verifier.report import notes
from verifier.run.exchange import exchange
from verifier.subjects.changed_files import ChangedFiles
from verifier.subjects.evaluation import Evaluation
from verifier.values import ABSENT, MAX_READ_BYTES, mode_of

TIME_LIMIT_S = 20  # for all the files of one stop
NO_DOWNLOADS = "RUSTUP_AUTO_INSTALL=0"  # rustup would fetch the toolchain that a project names


def format_changed_files(evaluation: Evaluation, stop: Stop) -> tuple[str, bool]:
    """Return the notice for the person, and whether a file was rewritten."""
    end = time.monotonic() + TIME_LIMIT_S
    is_audit = evaluation.policy.mode == "audit"
    files = ChangedFiles(evaluation, stop)
    formatted = []
    left = {}
    for path, old in files.of_this_turn().items():
        formatting = _formatting(path, files)
        if not formatting or not _is_kept_formatted(path, old, formatting, files, end):
            continue
        before = Path(path).read_bytes()
        after, why_not = _formatted(before, formatting, end)
        if why_not:
            left[shown(path, stop.root)] = why_not
        elif after != before and Path(path).read_bytes() == before:  # somebody may have saved it meanwhile
            formatted.append(shown(path, stop.root))
            if not is_audit:
                _rewrite(path, before, after, evaluation, stop)
    if formatted or left:
        note = notes.of_formatting(formatted, left, is_audit)
        evaluation.ledger.add_note(evaluation.subject.session, stop.agent, time.time(), note)
    if is_audit:
        return "", False
    return notes.formatting_notice([] if evaluation.policy.quiet else formatted, left), bool(formatted)


def _formatting(path: str, files: ChangedFiles) -> Formatting | None:
    owed = files.find_worktree(path)
    if owed.is_ignored(path) or owed.head.is_protected(path):
        return None
    is_plain = os.path.isfile(path) and not os.path.islink(path) and os.access(path, os.R_OK | os.W_OK)
    if not is_plain or os.path.getsize(path) > MAX_READ_BYTES:
        return None
    return formatting_of(path, owed.projects_of(path).tree)


def _is_kept_formatted(path: str, old: str, formatting: Formatting, files: ChangedFiles, end: float) -> bool:
    """Tell whether the project formats this file. Unless it is code, its text before the turn shows that."""
    if old == ABSENT or kind_of(path) == SOURCE:
        return True
    if (text := files.evaluation.files.read_text(path, old)) is None:
        return False
    content = text.encode(errors="surrogateescape")
    return _formatted(content, formatting, end)[0] == content


def _formatted(content: bytes, formatting: Formatting, end: float) -> tuple[bytes, str]:
    """The new content, or else why there is none. For a file that it is set to skip, a formatter may print nothing."""
    if not shutil.which(formatting.argv[0]):
        return content, notes.NOT_INSTALLED.format(formatting.name)
    if (seconds := end - time.monotonic()) <= 0:
        return content, notes.OUT_OF_TIME.format(TIME_LIMIT_S)
    if not _is_utf_8(content):
        return content, notes.NOT_UTF_8
    reply = exchange(f"{NO_DOWNLOADS} {shlex.join(formatting.argv)}", content, formatting.folder, seconds)
    if reply.status is None:
        return content, notes.OUT_OF_TIME.format(TIME_LIMIT_S)
    if reply.status:
        return content, notes.refusal(formatting.name, reply.errors)
    return reply.output or content, ""


def _is_utf_8(content: bytes) -> bool:
    """Tell whether the bytes are UTF-8. Prettier would replace any others, and so lose them."""
    return content.decode(errors="replace").encode() == content


def _rewrite(path: str, before: bytes, after: bytes, evaluation: Evaluation, stop: Stop) -> None:
    ledger = evaluation.ledger
    root = evaluation.files.root_of(path)
    old = read_file_id(path)
    new = f"{mode_of(old)} {hash_blob(after)}"
    change = Change(time.time(), stop.agent, root, relative(path, root), old, new, Cause.TOOL)
    with ledger.transaction():
        if is_kept(path):
            ledger.keep_text(old, before)
            ledger.keep_text(new, after)
        queries.add(
            ledger, evaluation.subject.session, [change._replace(repository=evaluation.files.name_repository(root))]
        )
        Path(path).write_bytes(after)
