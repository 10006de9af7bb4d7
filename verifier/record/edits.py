"""What an edit in a transcript did to its file."""

from typing import NamedTuple

from verifier.git.ids import hash_blob
from verifier.hosts.base import FileEdit
from verifier.values import ABSENT, MAX_READ_BYTES, PLAIN, make_up_id


class Version(NamedTuple):
    id: str
    text: bytes | None = None


def find_versions(edit: FileEdit, call_id: str, last_text: str | None = None) -> tuple[Version, Version]:
    """Return the file before and after. `last_text` is what an earlier edit left in it."""
    before = _text_before(edit, last_text)
    after = edit.applied_to(before or "") if edit.replacements or edit.new_text is not None else None
    old = Version(ABSENT) if edit.creates else _make_version(before, f"before {call_id}")
    new = Version(ABSENT) if edit.deletes else _make_version(after, f"after {call_id}")
    return old, new


def _text_before(edit: FileEdit, last_text: str | None) -> str | None:
    """Where the whole file is not known, the replaced parts stand for it."""
    first_replaced = edit.replacements[0].old if edit.replacements else ""
    for text in (edit.old_text, last_text):
        if text is not None and first_replaced in text:
            return text
    return "\n".join(replacement.old for replacement in edit.replacements) or None


def _make_version(text: str | None, label: str) -> Version:
    if text is None:
        return Version(make_up_id(label))
    content = text.encode(errors="replace")
    return Version(f"{PLAIN} {hash_blob(content)}", content if len(content) <= MAX_READ_BYTES else None)
