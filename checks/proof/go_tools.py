"""How to narrow `go test` and have it report coverage and each test."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from checks.model import Outcome
from checks.proof.invocation import Invocation, Pick

OUTCOMES = {"pass": Outcome.PASSED, "fail": Outcome.FAILED, "skip": Outcome.UNKNOWN}
PROFILE = "profile.txt"
BINARIES = "binaries"
_REPLACED = r"--?(?:cover\w*|json|failfast)(?:=.*)?"
_REPLACED_WITH_VALUE = r"--?cover(?:profile|pkg|mode)"


def command(invocation: Invocation, pick: Pick, flags: Sequence[str], packages: Sequence[str]) -> str:
    """`packages` are words of the shell."""
    words = invocation.words
    if invocation.tool == "gotestsum":
        words = ("go", "test", *(words[words.index("--") + 1 :] if "--" in words else ()))
    kept = [
        word
        for previous, word in zip(("", *words), words, strict=False)
        if not re.fullmatch(_REPLACED, word) and not re.fullmatch(_REPLACED_WITH_VALUE, previous)
    ]
    flags = ["-json", *flags]
    if pick.only:
        flags.append(f"-run=^({'|'.join((*test.groups, test.name)[0] for test in pick.only)})$")
    if pick.without:
        flags.append(f"-skip=^({'|'.join((*test.groups, test.name)[0] for test in pick.without)})$")
    return " ".join([*kept, shlex.join(flags), *packages])


def coverage_flags(packages: Sequence[str], out: str) -> list[str]:
    """Programs that a test starts write to GOCOVERDIR, which `go test` would point at a folder that it deletes."""
    return [
        f"-coverpkg={','.join(packages)}",
        f"-coverprofile={out}/{PROFILE}",
        f"-exec=env 'GOCOVERDIR={out}/{BINARIES}'",
    ]


def events_in(output: str) -> Iterator[dict[str, Any]]:
    """The compiler's complaints stand between them, and the last may be cut short."""
    return (json.loads(line) for line in re.findall(r'(?m)^\{"(?:Time|ImportPath)":.*\}$', output))


def is_test(name: str) -> bool:
    """A function of its own, or a method of a suite; not a row of a table."""
    suite, _, subtest = name.partition("/")
    return bool(suite) and (not subtest or bool(re.fullmatch(r"Test\w*", subtest)))


def failed_packages(output: str) -> list[str]:
    return re.findall(r"(?m)^FAIL\t(\S+)", as_text(output))


def as_text(output: str) -> str:
    """About what it would have printed without `-json`."""
    texts = [event.get("Output", "") for event in events_in(output) if "Test" not in event]
    return "".join(texts) + "".join(re.findall(r"(?m)^[^{\n].*\n", output))
