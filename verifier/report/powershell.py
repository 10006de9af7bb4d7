"""Rewrites the commands in a message for PowerShell. Windows ships version 5, which has no `&&`."""

import re
import shlex
from collections.abc import Iterator

from checks.paths import resolve

_COMMAND = r"`([^`\n]+)`"
_QUOTED = r"""'[^']*'|"[^"$\\]*\""""
_OUTSIDE_QUOTES = r"&&|[^|&;<>()$\\'\"]"  # any other syntax is left as it is


def for_powershell(text: str, folder: str) -> str:
    """PowerShell has no subshell, so once any command leaves `folder`, each begins by going to its own."""
    leaves_folder = "`(cd " in text

    def rewrite(match: re.Match[str]) -> str:
        line = match[1][1:-1] if match[1].startswith("(") and match[1].endswith(")") else match[1]
        if not re.fullmatch(f"(?:{_QUOTED}|{_OUTSIDE_QUOTES})++", line):
            return match[0]
        commands = list(_split_at_ands(shlex.split(line)))
        place = resolve(folder, commands.pop(0)[-1]) if line.startswith("cd ") and len(commands) > 1 else folder
        first, *others = map(_statement, commands)
        statements = [first, *(f"if ($?) {{ {other} }}" for other in others)]
        if leaves_folder:
            statements.insert(0, f"cd {_word(place)}")
        return f"`{'; '.join(statements)}`"

    return re.sub(_COMMAND, rewrite, text)


def _split_at_ands(words: list[str]) -> Iterator[list[str]]:
    while "&&" in words:
        end = words.index("&&")
        yield words[:end]
        words = words[end + 1 :]
    yield words


def _statement(words: list[str]) -> str:
    if words and re.match(r"\w+=", words[0]):
        name, _, value = words[0].partition("=")
        return f"$env:{name} = {_quoted(value)}; {_statement(words[1:])}"
    line = " ".join(map(_word, words))
    return f"& {line}" if line.startswith("'") else line  # or the program's name would be a mere string


def _word(text: str) -> str:
    """PowerShell splits a bare `-Dx.y=z` at its dot, and takes a comma for a list."""
    is_plain = re.fullmatch(r"[\w./][\w./:=+-]*|--[\w./:=+-]+|-\w+", text, re.ASCII)
    return text if is_plain else _quoted(text)


def _quoted(text: str) -> str:
    """Typographic quotes close a string too."""
    doubled = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text)
    return f"'{doubled}'"
