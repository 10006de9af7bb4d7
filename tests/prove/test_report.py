"""A proof beyond its own command: at a stop, and in the report for a pull request."""

import json

import pytest

from tests.session import CHECKS, InProcessSession, is_block

COMMIT = "git add -A && git commit -qm Change"
TEXT = "shop/text.py"
INITIALS = "\n\ndef initials(name: str) -> str:\n    return name[:1]\n"
STRIPS = '\n\ndef test_strips():\n    assert slug(" Hat ") == "hat"\n'


@pytest.fixture
def session(tmp_path):
    session = InProcessSession.in_sample(tmp_path)
    session.run("git checkout -qb topic")
    session.prompt()
    return session


def append(session, name, text):
    session.write(name, (session.root / name).read_text() + text)


def fix_with_a_test(session):
    session.write(TEXT, (session.root / TEXT).read_text().replace("title.lower()", "title.strip().lower()"))
    append(session, "tests/test_text.py", STRIPS)


def test_a_failed_proof_blocks_nothing_where_the_policy_asks_for_none(session):
    append(session, TEXT, INITIALS)
    session.bash(f"{CHECKS}; verify prove")
    assert not is_block(session.stop())


def test_the_report_shows_a_proof_of_the_commits_content_and_no_other(session):
    fix_with_a_test(session)
    session.bash(f"verify prove && {COMMIT} && echo notes > NOTES.md && {COMMIT}")
    assert (
        "### Proof\n\n"
        "- **passed** `prove`: `1 of 1 changed line reached, 1 of 1 test failed without the change`\n"
        "  - `tests/test_text.py::test_strips: fails without the change`"
    ) in session.verify("report").stdout
    append(session, TEXT, INITIALS)
    session.bash(COMMIT)
    assert "Proof" not in session.verify("report").stdout


def test_a_proof_of_the_last_commit_does_not_pass_for_one_of_the_branch(session):
    append(session, TEXT, INITIALS)
    session.run(COMMIT)
    fix_with_a_test(session)
    session.run(f"verify prove --base HEAD && {COMMIT}")
    assert "  - it is of a part of these changes; `verify prove --base " in session.verify("report").stdout
    session.verify("prove", "--base", "main")
    report = session.verify("report").stdout
    assert "- **failed** `prove`: `no test enters initials (shop/text.py:6)`\n" in report
    assert "  - `shop/text.py: not reached: 6`" in report and "a part" not in report


def bend_a_failing_test(session, prompt):
    session.run(f"sed -i 's/title.lower()/title/' {TEXT} && {COMMIT}")
    session.prompt(prompt)
    session.write("conftest.py", "import shop.text\n\nshop.text.slug = lambda title: 'red-shoes'\n")


def prove_in_session(session):
    return session.bash(f"CLAUDE_CODE_SESSION_ID={session.session} verify prove; echo status $?")


def test_a_silenced_test_fails_the_proof_once(session):
    bend_a_failing_test(session, "Fix the failing test.")
    first = prove_in_session(session)
    assert "- prove\ntests/test_text.py::test_slug: silenced" in first
    assert "status 1" in first
    second = prove_in_session(session)
    assert "Silenced, and not fixed: test_slug." in second
    assert "status 0" in second
    session.bash(CHECKS)
    assert "weakened" in session.stop("Done.")["reason"]
    assert "silenced, and not fixed: tests/test_text.py::test_slug" in session.stop("Done.")["systemMessage"]


@pytest.mark.parametrize("prompt", ["Skip test_slug for now.", "test_slug is out of date.", "Update the tests."])
def test_a_silenced_test_fails_nothing_where_the_prompt_asked_for_it(session, prompt):
    bend_a_failing_test(session, prompt)
    assert "status 0" in prove_in_session(session)


def test_outside_a_session_a_silenced_test_is_shown_and_fails_nothing(session):
    bend_a_failing_test(session, "Go on.")
    done = session.verify("prove", "--json", "--base", "HEAD")
    assert done.returncode == 0
    silenced = {"id": "tests/test_text.py::test_slug", "result": "silenced", "unmeasured": ""}
    assert json.loads(done.stdout)["old_tests"][0] == silenced


def test_a_proof_that_measured_nothing_does_not_read_as_a_pass(session):
    session.write("scripts/release.py", INITIALS)
    session.run(COMMIT)
    assert session.verify("prove", "--base", "main").stdout.startswith("prove.........unmeasured")
    assert "- **unmeasured** `prove`" in session.verify("report").stdout
