"""Reads and rewrites a host's settings files."""

import json
import re
from pathlib import Path

from checks import documents
from checks.tree import lookup
from verifier.errors import VerifierError
from verifier.values import Json


def text_of(path: Path) -> str:
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def is_linked(path: Path) -> bool:
    """Whether the file has another name, or is in a linked folder. The person made that link."""
    return path.is_symlink() or path.parent.is_symlink() or path.stat().st_nlink > 1


def read_settings(path: Path) -> Json:
    try:
        text = path.read_text("utf-8-sig") if path.exists() else ""
        settings = json.loads(text) if text.strip() else {}
    except ValueError as error:
        raise VerifierError(f"{path} is not valid JSON in UTF-8 ({error}); mend it first") from None
    if not isinstance(settings, dict):
        raise VerifierError(f"{path} must hold a JSON object; mend it first")
    return settings


def rewritten(path: Path, old: Json, new: Json) -> dict[Path, str | None]:
    """The file keeps its indentation and line ends, and goes when nothing is left in it, unless it is linked."""
    if new == old:
        return {}
    if not new and not is_linked(path):
        return {path: None}
    old_text = text_of(path)
    indent = re.search(r'(?m)^([ \t]+)"', old_text)
    text = json.dumps(new, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return {path: text.replace("\n", "\r\n") if "\r\n" in old_text else text}


def read_leniently(path: Path) -> Json:
    """With comments, as the hosts allow. Empty where it cannot be read."""
    settings = documents.parse(path.name, text_of(path).removeprefix("\ufeff"))
    return settings if isinstance(settings, dict) else {}


def deciding(paths: list[Path], *keys: str) -> tuple[Path | None, object]:
    """The last of the files that has this setting, and its value."""
    values = ((path, lookup(read_leniently(path), *keys)) for path in reversed(paths))
    return next(((path, value) for path, value in values if value is not None), (None, None))
