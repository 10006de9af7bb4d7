"""Commands that plainly only read, and so need no snapshot. In doubt, a command does not."""

import re

READERS = frozenset(
    "[ basename cat cd cmp column comm cut date df diff dirname du echo egrep file find grep head jq ls lsof md5sum nl"
    " pgrep printenv printf ps pwd readlink realpath rg sha256sum sleep stat tac tail test tr tree true uname wc which"
    " whoami".split()
)
GIT_READERS = frozenset(
    "blame branch cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files ls-remote ls-tree"
    " merge-base remote rev-list rev-parse shortlog show show-ref status".split()
)
GH_READERS = frozenset("checks diff list status view watch".split())
WRITING_FLAGS = ("-exec", "-ok", "-delete", "-fprint", "--output", "--pre")
QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""  # or escaped; a quote that is never closed does not match
SEPARATORS = str.maketrans("|&\n", ";;;")
MAX_CHARACTERS = 2_000


def only_reads(command: str) -> bool:
    if len(command) > MAX_CHARACTERS or "$(" in command or "`" in command:
        return False
    bare = re.sub(QUOTED, "_", command.replace("\\\n", ""), flags=re.DOTALL)
    for harmless in ("2>&1", "> /dev/null", ">/dev/null"):
        bare = bare.replace(f" 2{harmless}", " ").replace(harmless, " ")
    if any(mark in bare for mark in "<>(){}'\"#"):
        return False
    return all(_reads(words) for part in bare.translate(SEPARATORS).split(";") if (words := part.split()))


def _reads(words: list[str]) -> bool:
    if any(word.startswith(WRITING_FLAGS) for word in words):
        return False
    match words:
        case ["rtk", "git" | "gh" | "grep" | "ls" | "find", *_]:
            return _reads(words[1:])
        case ["git", "-C", _, *rest] | ["git", "--no-pager", *rest]:
            return _reads(["git", *rest])
        case ["git", subcommand, *_]:
            return subcommand in GIT_READERS
        case ["gh", noun, verb, *_]:
            return noun == "api" or verb in GH_READERS
        case ["sed", *rest]:
            return [word for word in rest if word.startswith("-")] == ["-n"]
        case ["sort" | "uniq", *rest]:  # either can be given a file to write
            return all(word.startswith("-") and "o" not in word for word in rest)
    return words[0] in READERS
