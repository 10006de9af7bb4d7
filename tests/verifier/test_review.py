"""The second opinion."""

import json
import subprocess

import pytest

from tests.helpers import write_files
from tests.session import BIN, CHECKS, InProcessSession, is_block

OBJECTS = "cat >> ~/asked; echo 'Tabs are not handled.'; exit 1"


def under(review, folder, settings=""):
    session = InProcessSession.in_sample(folder, {"README.md": "A shop.\n"})
    write_files(session.home, {".config/verifier/config.toml": f"review = '''{review}'''\n{settings}", "asked": ""})
    session.prompt("Handle tabs.")
    return session


def asked(session):
    return list(map(json.loads, (session.home / "asked").read_text().splitlines()))


def rulings(session):
    return [row["ruling"] for row in session.report("log")["verdicts"]]


def test_it_blocks_once_for_a_prompt_and_only_after_the_steps_pass(tmp_path):
    session = under(OBJECTS, tmp_path)
    session.change()
    assert is_block(session.stop()) and not asked(session)
    session.bash(CHECKS)
    assert "- review: a second opinion says: Tabs are not handled." in json.dumps(session.stop())
    assert session.stop("Tabs cannot occur.")["systemMessage"].startswith("Verified")
    assert b"Handle tabs" not in session.ledger.read_bytes()
    session.prompt("Document it.")
    session.write("README.md", "A shop with tabs.\n")
    assert is_block(session.stop())
    assert [each["prompt"] for each in asked(session)] == ["Handle tabs.", "Document it."]
    assert "pricing.py" not in asked(session)[1]["diff"]
    assert rulings(session) == ["blocked", "blocked", "verified", "blocked"]


def test_it_gets_the_agents_own_diff_and_no_secret(tmp_path):
    session = under(OBJECTS, tmp_path)
    assert session.stop("Shall I?") == {}
    session.prompt("Yes. $(touch ran)")
    session.run("echo '# mine' >> shop/text.py")
    session.write("README.md", "A shop with tabs.\n", agent_id="helper")
    session.fire("SubagentStop", agent_id="helper", agent_type="general-purpose", last_assistant_message="Done.")
    session.write("secrets.yml", "key: hunter2\n")
    session.bash(CHECKS)
    session.stop("It is written.")
    assert asked(session) == [
        {
            "prompt": "Yes. $(touch ran)",
            "earlier_prompts": ["Handle tabs."],
            "diff": "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-A shop.\n+A shop with tabs.\n"
            "Changed, but not shown: secrets.yml\n",
            "final_message": "It is written.",
            "session": session.session,
            "root": str(session.root),
            "host": "claude",
        }
    ]


@pytest.mark.parametrize(
    ("review", "notice"),
    [
        ("sleep 100", "stopped after 2 s"),
        ("no-such-reviewer", "status 127 (.*no-such-reviewer"),
        ("echo Missing.; exit 2", "status 2"),
        ("echo 'no key' >&2; exit 1", "status 1 (no key"),
        (r"printf 'a\377\000'; exit 1", "status 1"),
        ("python -c 'print(\"Asking the model\"); 1 / 0' ", "status 1 (ZeroDivisionError"),
    ],
)
def test_a_bad_review_lets_the_stop_through_with_a_notice(review, notice, tmp_path, monkeypatch):
    if review.startswith("sleep"):
        monkeypatch.setattr("verifier.run.second_opinion.TIME_LIMIT_S", 2)
    session = under(review, tmp_path)
    session.write("README.md", "Tabs.\n")
    answer = session.stop()
    assert list(answer) == ["systemMessage"] and answer["systemMessage"].startswith("No second opinion")
    assert all(part in answer["systemMessage"] for part in notice.split(".*"))
    assert rulings(session) == ["not reviewed"]


@pytest.mark.parametrize(
    ("review", "settings", "is_told", "logged"),
    [
        (OBJECTS, "mode = 'audit'", False, ["would have blocked"]),
        ("exit 3", "mode = 'audit'", False, ["not reviewed"]),
        (OBJECTS, "mode = 'warn'", True, ["warned"]),
        (OBJECTS, "mode = 'off'", False, ["waived"]),
        ("true", "", False, ["reviewed"]),
    ],
)
def test_the_modes_and_the_log(review, settings, is_told, logged, tmp_path):
    session = under(review, tmp_path, settings)
    session.write("README.md", "Tabs.\n")
    answer = session.stop()
    assert not is_block(answer) and bool(answer) == is_told
    assert rulings(session) == logged


def test_it_keeps_to_the_most_blocks_and_to_a_waiver(tmp_path):
    session = under(OBJECTS, tmp_path, "max_blocks = 1")
    session.change()
    session.stop()
    session.bash(CHECKS)
    answer = session.stop()
    assert not is_block(answer) and "Tabs are not handled" in answer["systemMessage"]
    session.prompt("Go on. [skip verify]")
    session.change()
    assert not is_block(session.stop()) and len(asked(session)) == 1


@pytest.mark.parametrize(("given", "cause"), [("", "needs JSON"), ("[]", "needs JSON"), ('{"prompt": "a"}', "on PATH")])
def test_the_ready_reviewer_names_what_it_lacks(given, cause, tmp_path):
    options = {"input": given, "cwd": tmp_path, "env": {"PATH": "", "HOME": str(tmp_path)}}
    done = subprocess.run([BIN / "verify", "review"], capture_output=True, text=True, **options)
    assert (done.returncode, cause in done.stderr) == (2, True)
