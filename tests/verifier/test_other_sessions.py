"""Sessions that share a worktree. Each call starts, writes and ends in steps of its own, so any order can be played."""

import random
import time

import pytest

from scripts.rehearsal import call_of
from tests.session import InProcessSession, is_block
from verifier.attribute import concurrent as rivals
from verifier.ledger import queries
from verifier.ledger.database import Ledger

FILES = ["shop/text.py", "shop/cart.py", "shop/pricing.py"]
SCRIPT, XARGS, NAMED, WRITE = "python report.py", "git ls-files | xargs sed -i s/a/b/", "sed -i s/a/b/ FILE", "Write"
BY_CERTAINTY = ["pytest -q", SCRIPT, XARGS, NAMED, WRITE]


class Call:
    """The only call of a session of its own."""

    def __init__(self, first, command, name=FILES[0]):
        self.session, self.command, self.path = InProcessSession(first.root, first.home), command, first.root / name
        self.fields = call_of("Bash", command=command.replace("FILE", name))
        if command == WRITE:
            self.fields = call_of(WRITE, file_path=str(self.path), content="")
        self.session.prompt()

    def start(self):
        self.session.fire("PreToolUse", **self.fields)

    def write(self):
        text = self.path.read_text()
        self.path.write_text(f"{text}EXTRA_{len(text)} = 1\n")

    def end(self):
        self.session.fire("PostToolUse", **self.fields, tool_response={"stdout": ""})

    def refuse(self):
        error = "The user doesn't want to proceed with this tool use. The tool use was rejected."
        self.session.transcribe("PostToolUseFailure", self.fields | {"error": error})
        self.session.stop()

    def is_blocked(self):
        return is_block(self.session.stop())

    def changed(self):
        with Ledger.copy(str(self.session.ledger.parent)) as ledger:
            entries = queries.load_session(ledger, self.session.session)
        return {f"{entry.root}/{entry.path}" for entry in entries if hasattr(entry, "cause") and entry.cause.is_own}

    def may_write(self, path):
        return self.command in (SCRIPT, XARGS) or (self.command in (NAMED, WRITE) and path == self.path)


@pytest.fixture
def first(tmp_path):
    return InProcessSession.in_sample(tmp_path)


def play(*steps):
    for step in steps:
        step()


@pytest.mark.parametrize("command", [WRITE, NAMED, XARGS, "find . -name '*.py' -exec perl -pi -e s/a/b/ {} +"])
@pytest.mark.parametrize("order", ["abwBA", "abwAB", "bawBA", "bawAB", "abwA.B", "bawA.B", "abwB,A", "bawB,A"])
def test_a_script_is_not_blocked_for_a_known_writers_file(first, command, order):
    a, b = Call(first, SCRIPT), Call(first, command)

    def a_stops():
        assert not a.is_blocked()

    steps = {"a": a.start, "A": a.end, ".": a_stops, "b": b.start, "w": b.write, "B": b.end, ",": b.is_blocked}
    play(*map(steps.get, order), a_stops)
    assert b.is_blocked()


def test_two_scripts_both_answer_for_a_change(first):
    a, b = Call(first, SCRIPT), Call(first, SCRIPT)
    play(a.start, b.start, b.write, a.end, b.end)
    assert a.is_blocked() and b.is_blocked()


@pytest.mark.parametrize("order", ["axbwBA", "abwBxA", "baxAwB"])
def test_a_script_keeps_its_own_write_to_the_same_file(first, order):
    a, b = Call(first, SCRIPT), Call(first, WRITE)
    steps = {"a": a.start, "x": a.write, "A": a.end, "b": b.start, "w": b.write, "B": b.end}
    play(*map(steps.get, order))
    assert a.is_blocked() and b.is_blocked()


@pytest.mark.parametrize("command", [WRITE, XARGS])
def test_a_change_comes_back_from_a_call_that_was_refused(first, command):
    a, b = Call(first, SCRIPT), Call(first, command)
    play(b.start, a.start, a.write, a.end)
    assert not a.is_blocked()
    b.refuse()
    assert a.is_blocked() and not b.is_blocked()


def test_a_call_that_never_ends_is_not_waited_for_without_end(first, monkeypatch):
    a, b = Call(first, SCRIPT), Call(first, XARGS)
    play(b.start, a.start, a.write, a.end)
    monkeypatch.setattr(rivals, "MAX_OPEN_S", 0)
    assert a.is_blocked()


def test_a_formatter_takes_nothing_from_a_script(first):
    a, b = Call(first, SCRIPT), Call(first, "ruff format .")
    b.session.change(FILES[0])
    play(b.start, a.start, a.write, b.end, a.end)
    assert a.is_blocked()


def test_a_script_is_not_blocked_for_anothers_checkout(first):
    first.run(f"git switch -qc topic && echo 'A = 1' >>{FILES[0]} && git commit -qam a && git switch -q main")
    a, b = Call(first, SCRIPT), Call(first, "git switch topic")
    play(a.start, b.start, lambda: first.run("git switch -q topic"), b.end, b.is_blocked, a.end)
    assert not a.is_blocked()


@pytest.mark.parametrize("seed", range(40))
def test_any_interleaving(first, seed):
    """A write is its author's, unless a call that is better known to write that file went on around it."""
    chance = random.Random(seed)
    calls = [Call(first, chance.choice(BY_CERTAINTY), name) for name in FILES]
    authors = [call for call in calls if call.command == WRITE or (call.may_write(call.path) and chance.random() < 0.7)]
    left = {
        call: ["start", "write" if call in authors else "", "end", chance.choice(["", "is_blocked"])] for call in calls
    }
    going_on, around = set(), {}
    while left:
        call = chance.choice(list(left))
        if step := left[call].pop(0):
            getattr(call, step)()
        if step == "write":
            around[call] = [other for other in going_on if other.may_write(call.path)]
            time.sleep(0.03)  # file times are coarse
        elif step in ("start", "end"):
            going_on ^= {call}
        if not left[call]:
            del left[call]

    expected = {call: set() for call in calls}
    for author, suspects in around.items():
        best = max(BY_CERTAINTY.index(call.command) for call in suspects)
        for call in suspects:
            if call.command == BY_CERTAINTY[best]:
                expected[call].add(str(author.path))
    for call in calls:
        assert call.is_blocked() == bool(expected[call])
        assert call.changed() == expected[call]
