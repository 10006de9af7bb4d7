"""A proof for a reader: as JSON, as one line for the ledger and the block, and in full."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from checks.model import Outcome
from checks.paths import shown
from checks.proof.model import (
    FileProof,
    Function,
    Obstacle,
    OldResult,
    OldTest,
    Proof,
    Stage,
    Test,
    TestProof,
    Unmeasured,
)
from verifier.report.quoting import prose
from verifier.values import Json

MAX_NAMES = 3  # in a summary
MAX_LISTED = 20
MAX_EXCERPT_LINES = 4
MAX_EXCERPTS = 10  # for each file
MAX_CODE_CHARACTERS = 100
STAGES = {
    Stage.NEAR: "the near tests",
    Stage.RELATED: "the related tests",
    Stage.ALL: "all tests",
    Stage.WITHOUT_CHANGE: "the changed tests, without the change",
    Stage.OLD_TESTS: "the old tests",
}
OBSTACLES = {
    Obstacle.NO_TEST_STEP: "the project has no tests",
    Obstacle.NOT_RUNNABLE: "verify never runs {}, unless the policy names it",
    Obstacle.UNSUPPORTED: "there is no way to follow the tests of {}",
    Obstacle.NO_REPORT: "{} left no LCOV, Cobertura or JaCoCo report",
    Obstacle.NO_TEST_PASSED: "no test succeeded ({})",
    Obstacle.BROKE_OFF: "the test tool broke off ({})",
    Obstacle.NOT_IN_REPORT: "the coverage report does not hold it",
    Obstacle.NOT_FOR_TESTS: "it is generated, a script or left out of coverage",
    Obstacle.OTHER_COPY: "the tests load a built or installed copy, {}",
    Obstacle.UNREADABLE: "its lines could not be told apart",
    Obstacle.OUT_OF_TIME: "time ran out",
    Obstacle.NOT_RUN: "it was skipped, or the test step does not run it",
    Obstacle.FAILS_WITH_CHANGE: "it fails with the change",
    Obstacle.NO_OLD_CODE: "what {} held before is not known",
    Obstacle.INSTALLED: "the change to {} may be installed or built, which a copy cannot undo",
    Obstacle.NO_COPY: "the project could not be copied ({})",
    Obstacle.FAILS_IN_COPY: "in a copy it fails with the change too; it may need .git, or data that is not copied",
    Obstacle.DOES_NOT_LOAD: "{} cannot be loaded now",
    Obstacle.MISSING_PACKAGE: "it needs {}, which is not installed",
    Obstacle.OTHER_INTERFACE: "it may fail only because {} is gone or takes other parameters",
    Obstacle.ALWAYS_FAILS: "it fails before and after the change, at least in a copy",
}
OLD_RESULTS = {
    OldResult.SILENCED: "silenced: as it was, it failed before the change and still fails",
    OldResult.OUTDATED: "outdated: as it was, it held before the change and fails now",
    OldResult.UNKNOWN: "not known how it does as it was",
}
WITHOUT_CHANGE = {Outcome.FAILED: "fails without the change", Outcome.PASSED: "passes without the change"}


def as_json(proof: Proof, root: str) -> Json:
    return {
        "files": [_file_as_json(file, root) for file in proof.files],
        "tests": [_test_as_json(test, root) for test in proof.tests],
        "old_tests": [_old_test_as_json(old, root) for old in _gravest_first(proof.old_tests)],
    }


def _file_as_json(file: FileProof, root: str) -> Json:
    return {
        "path": shown(file.path, root),
        "reached": list(file.reached),
        "unreached": list(file.unreached),
        "unentered": [{"name": function.name, "line": function.first} for function in file.unentered],
        "unmeasured": _why(file.unmeasured, root),
    }


def _test_as_json(proof: TestProof, root: str) -> Json:
    return {
        "id": test_id(proof.test, root),
        "without_change": proof.without_change,
        "new": proof.is_new,
        "unmeasured": _why(proof.unmeasured, root),
    }


def _old_test_as_json(old: OldTest, root: str) -> Json:
    return {"id": test_id(old.test, root), "result": old.result, "unmeasured": _why(old.unmeasured, root)}


def test_id(test: Test, root: str) -> str:
    return "::".join(filter(None, [shown(test.path, root), *test.groups, test.name]))


def summary(proof: Proof, root: str) -> str:
    """Say what is wrong, or else what was shown."""
    if faults := list(_faults(proof, root, MAX_NAMES)):
        return "; ".join(faults)
    reached = sum(len(file.reached) for file in proof.files)
    lines = reached + sum(len(file.unreached) for file in proof.files)
    unmeasured = [file for file in proof.files if file.unmeasured]
    known = [test.without_change for test in proof.tests if not test.unmeasured]
    old_results = Counter(old.result for old in _gravest_first(proof.old_tests))
    parts = []
    if lines:
        parts.append(f"{reached} of {_count(lines, 'changed line')} reached")
    if known:
        parts.append(f"{known.count(Outcome.FAILED)} of {_count(len(known), 'test')} failed without the change")
    if unmeasured:
        parts.append(f"{_count(len(unmeasured), 'file')} not measured")
    for result, number in old_results.items():
        word = "held" if result is OldResult.HOLDS else result
        parts.append(f"{_count(number, 'old test')} {word}")
    return ", ".join(parts) or "nothing to prove"


def closing(proof: Proof, outcomes: Collection[Outcome]) -> str:
    """Word the last line of `verify prove`."""
    if Outcome.FAILED in outcomes:
        return "Not proved."
    if Outcome.UNKNOWN in outcomes:
        return "Not proved: there is no result."
    if proof.silenced_tests:
        return f"Look at what was silenced: {_count(len(proof.silenced_tests), 'old test')} would still fail."
    if not proof.files:
        return "Nothing to prove: no source code changed."
    if not proof.is_measured:
        return "Nothing could be measured."
    return "Proved, as far as it could be measured." if _has_gaps(proof) else "Proved."


def _has_gaps(proof: Proof) -> bool:
    return any(row.unmeasured for rows in (proof.files, proof.tests, proof.old_tests) for row in rows)


def details(proof: Proof, root: str, lines: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield the old tests, the unreached lines, each changed test, and last what is wrong, where `| tail` leaves it."""
    yield from _shortened(_old_test_lines(proof, root))
    for file in proof.files:
        if file.unmeasured:
            yield _unmeasured_line(file, root)
        elif file.unreached:
            yield from _excerpts(file, root, lines[file.path])
    for test in proof.tests:
        yield _test_line(test, root)
    for fault in _faults(proof, root, MAX_LISTED):
        yield f"{fault[0].upper()}{fault[1:]}."


def notes(proof: Proof, root: str) -> tuple[str, ...]:
    """Word a proof for a reviewer, who has the diff and so needs no excerpts."""
    lines = _old_test_lines(proof, root)
    for file in proof.files:
        if file.unmeasured:
            lines.append(_unmeasured_line(file, root))
        elif file.unreached:
            numbers = _listing([str(number) for number in file.unreached], MAX_LISTED)
            lines.append(f"{shown(file.path, root)}: not reached: {numbers}")
    lines += [_test_line(test, root) for test in proof.tests]
    return tuple(_shortened(lines))


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= MAX_LISTED:
        return lines
    return [*lines[:MAX_LISTED], f"and {len(lines) - MAX_LISTED} more"]


def _gravest_first(old_tests: Sequence[OldTest]) -> list[OldTest]:
    return sorted(old_tests, key=lambda old: old.result.rank)


def _old_test_lines(proof: Proof, root: str) -> list[str]:
    lines = []
    for old in _gravest_first(proof.old_tests):
        if old.result is not OldResult.HOLDS:
            parts = (test_id(old.test, root), OLD_RESULTS[old.result], _why(old.unmeasured, root))
            lines.append(": ".join(filter(None, parts)))
    return lines


def _unmeasured_line(file: FileProof, root: str) -> str:
    return f"{shown(file.path, root)}: not measured: {_why(file.unmeasured, root)}"


def _faults(proof: Proof, root: str, limit: int) -> Iterator[str]:
    if names := [test.name or shown(test.path, root) for test in proof.silenced_tests]:
        yield f"silenced, and not fixed: {_listing(names, limit)}"
    if proof.breakdown:
        yield f"the tests do not run with the change: {_why(proof.breakdown, root)}"
    if places := [_place(function, file, root) for file in proof.files for function in file.unentered]:
        yield f"no test enters {_listing(places, limit)}"
    if names := [test.name for test in proof.idle_tests]:
        yield f"every new test passes without the change: {_listing(names, limit)}"


def _place(function: Function, file: FileProof, root: str) -> str:
    """By the first of its changed lines that did not run."""
    line = next((line for line in file.unreached if function.first <= line <= function.last), function.first)
    return f"{function.name} ({shown(file.path, root)}:{line})"


def _excerpts(file: FileProof, root: str, lines: Sequence[str]) -> Iterator[str]:
    stretches: list[list[int]] = []
    for number in file.unreached:
        if stretches and not any(line.strip() for line in lines[stretches[-1][-1] : number - 1]):
            stretches[-1].append(number)
        else:
            stretches.append([number])
    width = len(str(file.unreached[-1]))
    for stretch in stretches[:MAX_EXCERPTS]:
        yield f"{shown(file.path, root)}:{stretch[0]}: not reached"
        for number in stretch[:MAX_EXCERPT_LINES]:
            yield f"  {number:{width}} | {''.join(lines[number - 1 : number])[:MAX_CODE_CHARACTERS]}"
        if len(stretch) > MAX_EXCERPT_LINES:
            yield f"  {'':{width}} | and {_count(len(stretch) - MAX_EXCERPT_LINES, 'more line')}"
    if len(stretches) > MAX_EXCERPTS:
        yield f"{shown(file.path, root)}: and {_count(len(stretches) - MAX_EXCERPTS, 'more place')}; --json has all"


def _test_line(proof: TestProof, root: str) -> str:
    result = WITHOUT_CHANGE.get(proof.without_change) or f"no result without the change: {_why(proof.unmeasured, root)}"
    return f"{test_id(proof.test, root)}: {result}"


def _why(unmeasured: Unmeasured | None, root: str) -> str:
    if not unmeasured:
        return ""
    return OBSTACLES[unmeasured.obstacle].format(prose(unmeasured.detail.replace(f"{root}/", "")))


def _listing(names: Sequence[str], limit: int) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def _count(number: int, thing: str) -> str:
    return f"1 {thing}" if number == 1 else f"{number} {thing}s"
