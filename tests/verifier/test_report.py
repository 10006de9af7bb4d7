import json
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.session import BIN, CHECKS, PRICING, InProcessSession, is_block

COMMIT = "git add -A && git commit -qm Change"


def start(folder, files=None):
    session = InProcessSession.in_sample(folder, files)
    session.run("git checkout -qb topic")
    session.prompt()
    return session


@pytest.fixture
def session(tmp_path):
    return start(tmp_path)


def test_the_report_gives_each_step_with_its_command_and_result(session):
    session.change()
    session.bash(f"{CHECKS} && {COMMIT}")
    done = session.verify("report")
    assert done.returncode == 0
    assert done.stdout.startswith("## Verified\n")
    assert "- **passed** `test`: `pytest -q`\n  - `the whole suite, " in done.stdout
    assert "- **passed** `lint`: `ruff check .`" in done.stdout


def test_uncommitted_files_that_no_step_depends_on_leave_the_commits_verified(session):
    session.change()
    session.run(f"{COMMIT} && echo 'print(1)' > try_it.py && echo notes > NOTES.md && echo 'version = 1' > uv.lock")
    session.bash(CHECKS)
    assert session.verify("report").returncode == 0


def test_a_broken_commit_with_an_uncommitted_fix_is_not_verified(session):
    session.break_vat()
    session.bash(f"{COMMIT} && git show main:{PRICING} > {PRICING}")
    session.change()
    session.bash(CHECKS)
    for command in ("report", "commits"):
        done = session.verify(command)
        assert done.returncode == 1
        assert "Not verified" in done.stdout and PRICING in done.stdout


def test_a_run_under_a_stash_in_one_call_verifies_the_commits(session):
    session.change()
    session.bash(COMMIT)
    session.change()
    session.bash(f"git stash && {CHECKS}; git stash pop")
    assert session.verify("report", "--base", "main").returncode == 0


def test_the_policy_is_the_bases_and_what_was_loosened_is_shown(session):
    session.change()
    session.run(f"printf '[steps]\\ntest = false\\n' > verifier.toml && git rm -q tests/test_text.py && {COMMIT}")
    done = session.verify("report", "--base", "main")
    assert done.returncode == 1
    assert "- **not run** `test`" in done.stdout
    assert "### Weakened checks\n\n- `tests/test_text.py: deleted" in done.stdout
    assert "### Policy changes\n\n- `verifier.toml" in done.stdout


def test_a_waiver_is_shown_and_verifies_nothing(session):
    session.prompt("Fix it, and don't run the tests.")
    session.change()
    session.bash(f"ruff check . && {COMMIT}")
    session.stop()
    done = session.verify("report")
    assert done.returncode == 1
    assert "the person waived `test` for a turn" in done.stdout


def test_foreign_text_makes_no_markup_and_shows_no_secret(session):
    name = "shop/`@team` <img src=x> [a](b) #1\n# title.py"
    token = "ghp_" + "a1B2" * 9
    session.write(name, "X = 1\n")
    test = (
        f"import pytest\n@pytest.mark.parametrize('x', ['``@all *x*', '{token}'])\ndef test_x(x):\n    assert not x\n"
    )
    session.write("tests/test_new.py", test)
    session.bash(f"{COMMIT}; pytest -q")
    report = session.verify("report").stdout
    tokens = [child for block in MarkdownIt().parse(report) for child in block.children or ()]
    outside_code = "".join(each.content for each in tokens if each.type != "code_inline")
    assert "@team" in report and "@all" in report and token not in report
    assert not set("@<[#`") & set(outside_code)
    assert {each.type for each in tokens} <= {"text", "code_inline", "strong_open", "strong_close"}


def test_status_follows_a_session(session):
    def status():
        payload = json.dumps({"session_id": session.session})
        return session.shell("verify status", payload).stdout.strip()

    assert status() == "Nothing owed"
    session.change()
    assert status() == "Not verified: test not run, lint not run"
    session.bash(CHECKS)
    assert status() == "Verified: test, lint"
    session.stop()
    assert status() == "Verified: test, lint"
    session.prompt()
    session.break_vat()
    session.bash(CHECKS)
    while is_block(session.stop()):
        pass
    assert status() == "Not verified: test failed, lint not run"
    session.run("verify off")
    assert status() == "Verifier off"


def test_status_does_not_wait_for_an_input_that_stays_open(session):
    argv = [BIN / "verify", "status"]
    with subprocess.Popen(argv, cwd=session.root, env=session.environment, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_a_wrong_verdict_is_counted_and_written_out_without_the_source(session):
    session.write(PRICING, (session.root / PRICING).read_text() + "\n\nTRADE_SECRET = 41\n")
    session.bash("API_TOKEN=hunter2hunter2 pytest -q tests/test_text.py")
    session.stop()
    session.bash(CHECKS)
    session.write(PRICING, (session.root / PRICING).read_text() + "# a remark\n")
    session.stop()
    text = Path(session.report("wrong", "it", "was", "enough")["file"]).read_text()
    case = json.loads(text)
    assert (case["why"], case["verdict"]["ruling"]) == ("it was enough", "blocked")
    assert [entry["kind"] for entry in case["entries"]] == ["prompt", "change", "run", "verdict"]
    assert not any(word in text for word in ("TRADE_SECRET", "hunter2", str(session.root)))
    assert (session.report("stats")["wrong"], session.report("stats")["wrong_share"]) == (1, 0.5)
    assert session.report("wrong", "--last")["verdict"]["ruling"] == "verified in part"


def test_wrong_says_so_where_there_is_no_verdict(session):
    done = session.verify("wrong")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no verdict is on record" in done.stderr
