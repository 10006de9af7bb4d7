"""Whatever the fast stop allows, the judge allows."""

import os
from unittest import mock

from hypothesis import event, given, settings
from hypothesis import strategies as st

from tests.session import InProcessSession
from verifier.handlers import stop
from verifier.judge.verdict import Stop
from verifier.ledger.database import Ledger
from verifier.subjects.gate import Gate
from verifier.subjects.subject import Subject

POLICIES = [
    "",
    "[protect]\npaths = ['docs/']",
    "[steps]\nlinks = { run = './check-links', paths = ['docs/', '*.md', '*.png'] }",
]
FILES = ["shop/text.py", "docs/a.md", "README.md", "logo.png", "verifier.toml", "shop/notes.txt"]
RUNS = [
    ("pytest -q", "echo 4 passed in 0.1s"),
    ("pytest -q", "echo 1 failed, 3 passed in 0.1s; exit 1"),
    ("ruff check .", "echo All checks passed!"),
    ("./check-links", "true"),
    ("git commit -qam more", ""),
    ("git checkout -q .", ""),
]
files, versions, agents = st.sampled_from(FILES), st.integers(1, 2), st.sampled_from(["", "", "helper"])
moves = st.one_of(
    st.tuples(st.sampled_from(["edit", "edit by shell"]), agents, files, versions),
    st.tuples(st.just("run"), agents, st.sampled_from(RUNS)),
    st.tuples(st.just("stop"), agents, st.sampled_from(["Done.", "All tests pass.", "Not verified: no time."])),
    st.tuples(st.just("prompt"), st.just("")),
)


def play(session, move, agent, *details):
    match move, *details:
        case "edit", name, version:
            session.write(name, f"VALUE = {version}\n", agent_id=agent)
        case "edit by shell", name, version:
            session.bash(f"echo 'VALUE = {version}' >{name}", agent_id=agent)
        case "run", (command, instead):
            session.bash(command, instead, agent_id=agent)
        case "stop", message if agent:
            session.fire("SubagentStop", agent_id=agent, agent_type="helper", last_assistant_message=message)
        case "stop", message:
            session.stop(message)
        case ("prompt",):
            session.prompt()


@settings(max_examples=40)
@given(st.sampled_from(POLICIES), st.lists(moves, max_size=10))
def test_the_judge_would_agree(tmp_path_factory, policy, history):
    session = InProcessSession.in_sample(tmp_path_factory.mktemp("fast"), {"verifier.toml": policy, "docs/a.md": ""})
    needs_the_judge, root, overruled, asked = stop.needs_the_judge, str(session.root), [], []

    def ask_both(stopping, ledger):
        asked.append(is_needed := needs_the_judge(stopping, ledger))
        if not is_needed:
            gate = Gate(Ledger.copy(ledger.folder), Subject.of_session(root, session.session))
            verdict = gate.verdict(Stop(root, root, stopping.agent, final_message=stopping.final_message))
            overruled.extend([] if verdict.is_verified and not verdict.findings else [verdict])
        return is_needed

    with mock.patch.object(stop, "needs_the_judge", ask_both):
        for move in [("prompt", ""), *history, ("stop", "", "Not verified: no time."), ("stop", "", "Done.")]:
            play(session, *move)
    event(f"fast stops: {asked.count(False)}")
    assert asked and not overruled
    assert not os.path.exists(session.ledger.parent / "errors.log")
