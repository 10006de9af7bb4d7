"""The step that a task's name stands for, where its definition does not show it."""

import functools
import re

from checks.model import BUILD, LINT, TEST, TYPECHECK

STEP_OF_WORD = {
    "test": TEST,
    "tests": TEST,
    "unittest": TEST,
    "unittests": TEST,
    "pytest": TEST,
    "lint": LINT,
    "lints": LINT,
    "linting": LINT,
    "eslint": LINT,
    "clippy": LINT,
    "build": BUILD,
    "compile": BUILD,
    "typecheck": TYPECHECK,
    "typechecks": TYPECHECK,
    "typechecking": TYPECHECK,
    "mypy": TYPECHECK,
    "pyright": TYPECHECK,
    "tsc": TYPECHECK,
}
TYPE_CHECK = r"\b(types? checks?|type checking|(check|test|lint) (types?|dts))\b"

# Words that leave the step what it is. Any other, such as `watch` or `docs`, makes it something else.
NEUTRAL = frozenset({"all", "ci", "full", "only", "quiet", "run", "verbose"})
NEUTRAL_FOR = {
    TEST: NEUTRAL | {"cov", "coverage", "fast", "integration", "once", "quick", "race", "short", "unit"},
    LINT: NEUTRAL | {"check", "code", "fix", "go", "js", "py", "python", "rust", "strict", "ts"},
    BUILD: NEUTRAL | {"debug", "prod", "production", "release"},
    TYPECHECK: NEUTRAL | {"check", "strict"},
}
NO_CHECK = frozenset("clean deps dev docker docs down image install list serve setup ui up update watch".split())
UNSAFE = frozenset("deploy e2e fix integration live publish serve smoke watch".split())


@functools.lru_cache(maxsize=1_000)  # saves 70 ms in a workspace of 100 members
def step_of_task(name: str) -> str | None:
    spaced = re.sub(r"[-_:. ]+", " ", name.lower())
    words = set(re.sub(TYPE_CHECK, "typecheck", spaced).split())
    for step, neutral in NEUTRAL_FOR.items():
        if {STEP_OF_WORD.get(word) for word in words - neutral} == {step}:
            return step
    return None


def step_of_subtask(name: str) -> str | None:
    """`lint:shell` and `test:api` are some part of their step."""
    first, *others = re.split(r"[:_-]", name.lower())
    return STEP_OF_WORD.get(first) if NO_CHECK.isdisjoint(others) else None


def is_formatting(name: str) -> bool:
    words = set(re.split(r"[-_:. ]", name.lower()))
    return bool(words & {"fmt", "format", "prettier", "prettify"}) and "check" not in words


def is_unsafe(name: str) -> bool:
    """True for a task that should never be suggested, whatever it runs."""
    return not UNSAFE.isdisjoint(re.split(r"[-_:. ]", name.lower()))
