"""Formats the files that the agent changed. It is the formatter's change, so it owes nothing and outdates no run."""

import os
import shlex
import shutil
import time
from pathlib import Path

from checks.file_table import SOURCE, is_kept, kind_of
from checks.paths import shown
from checks.projects.formatters import Formatting, formatting_of
from verifier.entries import Cause, Change
from verifier.git.contents import digest_of
from verifier.judge.verdict import Stop
from verifier.ledger import queries
from verifier.report import notes
from verifier.run.exchange import exchange
from verifier.subjects.changed_files import ChangedFiles
from verifier.subjects.gate import Gate
from verifier.values import ABSENT, MAX_READ_BYTES

TIME_LIMIT_S = 20  # for all the files of one stop
NO_DOWNLOADS = "RUSTUP_AUTO_INSTALL=0"  # rustup would fetch the toolchain that a project names


def format_changed_files(gate: Gate, stop: Stop) -> str:
    """Returns the notice for the person."""
    end, is_audit = time.monotonic() + TIME_LIMIT_S, gate.policy.mode == "audit"
    files, formatted, left = ChangedFiles(gate, stop), [], {}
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
                _rewrite(path, before, after, gate, stop)
    if formatted or left:
        note = notes.of_formatting(formatted, left, is_audit)
        gate.ledger.add_note(gate.subject.session, stop.agent, time.time(), note)
    return "" if is_audit else notes.formatting_notice([] if gate.policy.quiet else formatted, left)


def _formatting(path: str, files: ChangedFiles) -> Formatting | None:
    owed = files.owed
    was_put_back = not owed.timeline.work[path]
    if was_put_back or owed.is_ignored(path) or owed.code.is_protected(path, owed.root_of(path)):
        return None
    is_plain = os.path.isfile(path) and not os.path.islink(path) and os.access(path, os.R_OK | os.W_OK)
    if not is_plain or os.path.getsize(path) > MAX_READ_BYTES:
        return None
    return formatting_of(path, owed.projects_of(path).tree)


def _is_kept_formatted(path: str, old: str, formatting: Formatting, files: ChangedFiles, end: float) -> bool:
    """Many run their formatter on code alone. For any other file, what it held before the turn tells."""
    if old == ABSENT or kind_of(path) == SOURCE:
        return True
    if (text := files.text(path, old)) is None:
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
    """Prettier would replace every other byte, and so lose it."""
    return content.decode(errors="replace").encode() == content


def _rewrite(path: str, before: bytes, after: bytes, gate: Gate, stop: Stop) -> None:
    old, new, root = digest_of(before), digest_of(after), gate.workspace.root_of(path)
    with gate.ledger.transaction():
        if is_kept(path):
            gate.ledger.keep({old: before, new: after})
        queries.add(
            gate.ledger, gate.subject.session, [Change(time.time(), stop.agent, root, path, old, new, Cause.TOOL)]
        )
        Path(path).write_bytes(after)
    gate.workspace.take_as_present({path: new})
