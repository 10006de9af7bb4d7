"""Other people's text stays text, in a message, a terminal or a command."""

import os
import re
import shlex

from checks.model import Step
from checks.paths import relative
from verifier.secrets import masked

# Control characters, those that reorder or break a line, and bytes that were not UTF-8.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    return re.sub(_UNSAFE, lambda match: ascii(match[0])[1:-1], text)


def prose(text: str, limit: int = 200) -> str:
    """In a reason, only commands stand in backticks, and only they keep their secrets."""
    text = printable(masked(text)).replace("`", "'")
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def word(text: str) -> str:
    """One shell word, on one line and without a backtick."""
    if _is_plain(text):
        return shlex.quote(text)
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b"`'\\" else f"\\x{byte:02x}" for byte in os.fsencode(text)
    )
    return f"$'{''.join(escaped)}'"


def label(step: Step, root: str) -> str:
    return step.name if step.project == root else f"{step.name} ({relative(step.project, root)})"


def command_from(folder: str, step: Step) -> str:
    """The step's own command, so that it runs from `folder` and leaves the shell there."""
    command = step.command if _is_plain(step.command) and " #" not in step.command else f"bash -c {word(step.command)}"
    if step.folder != folder:
        way = relative(step.folder, folder)
        way = step.folder if way.count("../") > 3 else f"./{way}" if way.startswith("-") else way
        return f"(cd {word(way)} && {command})"
    return f"({command})" if re.search(r"(?:^|[;&] *)cd ", command) else command


def _is_plain(text: str) -> bool:
    return "`" not in text and not re.search(_UNSAFE, text)
