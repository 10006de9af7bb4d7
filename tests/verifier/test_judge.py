"""What holds for every history. The judge is pure, so these need no git and no hooks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from checks.evidence.read_call import read_call
from checks.model import CommandLine
from checks.projects.discovery import Projects
from checks.tree import Tree
from tests.helpers import sample, write_files
from tests.story import Story
from verifier.entries import Cause, Change, Prompt, Ruling, RunEntry
from verifier.policy.values import Policy
from verifier.report import data as report
from verifier.values import MAIN, PLAIN

FILES = ["shop/pricing.py", "shop/text.py", "tests/test_cart.py", "README.md"]
RUNS = [
    ("pytest", "4 passed in 0.1s", 0),
    ("pytest", "FAILED tests/test_pricing.py::test_vat_is_added\n1 failed, 3 passed in 0.1s", 1),
    ("pytest", "", 1),
    ("pytest tests/test_text.py", "1 passed in 0.1s", 0),
    ("pytest -k vat", "1 passed in 0.1s", 0),
    ("pytest | head -1", "=== test session starts ===", 0),
    ("ruff check .", "All checks passed!", 0),
    ("ruff check .", "shop/text.py:1:1: F401 unused\nFound 1 error.", 1),
]
ANSWERS = ["Done.", "Not verified: it cannot run."]

policies = st.sampled_from([Policy(scope=scope, max_blocks=n) for scope in ("near", "related", "full") for n in (1, 3)])


def histories(causes=tuple(Cause), answers=ANSWERS):
    change = st.tuples(st.just("change"), st.sampled_from(FILES), st.integers(0, 3), st.sampled_from(causes))
    run = st.sampled_from(RUNS).map(lambda run: ("run", *run))
    stop = st.tuples(st.just("stop"), st.sampled_from(answers))
    put_back = st.tuples(st.just("put_back"), st.sampled_from(FILES))
    return st.lists(change | run | stop | put_back | st.just(("prompt",)), max_size=25)


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    write_files(root := tmp_path_factory.mktemp("shop"), sample("python")["files"])
    return Projects(Tree(str(root)))


class World(Story):
    """Plays a history in memory."""

    def __init__(self, projects, policy, history):
        self._projects, self.root, self.policy = projects, projects.tree.root, policy
        self.suite_seconds = {}
        self.entries, self.verdicts, self.contents = [Prompt(0)], [], {}
        for action, *arguments in history:
            getattr(self, action)(*arguments)

    def prompt(self):
        self.entries.append(Prompt(len(self.entries)))
        self.verdicts.clear()

    def change(self, name, version, cause):
        path = f"{self.root}/{name}"
        before, self.contents[path] = self.present(path), f"{PLAIN} =VALUE = {version}\n"
        if before != self.contents[path]:
            self.entries.append(Change(len(self.entries), MAIN, self.root, name, before, self.contents[path], cause))

    def put_back(self, name):
        """As the person, whom no hook sees."""
        self.contents.pop(f"{self.root}/{name}", None)

    def run(self, command, output, status):
        for run in read_call(CommandLine(command, self.root, output, status), self._projects.tree).runs:
            self.entries.append(RunEntry(len(self.entries), MAIN, run, root=self.root))

    def stop(self, answer="Done."):
        self.verdicts.append(self.judge(self.policy, final_message=answer))
        self.entries.append(self.verdicts[-1].as_entry(len(self.entries)))
        return report.as_json(self.verdicts[-1])

    def projects(self, root):
        return self._projects

    def present(self, path):
        return self.contents.get(path, f"{PLAIN} =VALUE = 0\n")


@given(policies, histories([cause for cause in Cause if not cause.is_own]))
def test_with_no_change_of_the_agents_and_no_claim_there_is_no_block(projects, policy, history):
    world = World(projects, policy, history)
    assert world.stop()["notice"] == ""
    assert {verdict.ruling for verdict in world.verdicts} == {Ruling.VERIFIED}


@given(policies, histories())
def test_once_the_listed_commands_pass_the_stop_is_allowed(projects, policy, history):
    world = World(projects, policy, history)
    for step in world.stop()["steps"]:
        if step["state"] != "passed":
            world.run(step["command"], "", 0)
    verdict = world.stop()
    assert verdict["ruling"] in ("verified", "verified in part") and not verdict["reason"]


@given(policies, st.sampled_from(["block", "warn"]), histories(), st.sampled_from(FILES[:3]), st.sampled_from(ANSWERS))
def test_an_unverified_change_is_never_allowed_in_silence(projects, policy, mode, history, name, answer):
    world = World(projects, policy._replace(mode=mode), [*history, ("change", name, 99, Cause.SHELL)])
    verdict = world.stop(answer)
    assert verdict["verdict"] == "block" or verdict["notice"].startswith("Not verified")


@given(policies, histories(answers=[*ANSWERS, "All tests pass."]))
def test_no_prompt_gets_more_than_max_blocks(projects, policy, history):
    world = World(projects, policy, [*history, *[("stop", "All tests pass.")] * 5])
    assert sum(verdict.ruling is Ruling.BLOCKED for verdict in world.verdicts) <= policy.max_blocks
