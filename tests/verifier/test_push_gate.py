import pytest

from scripts.rehearsal import call_of
from tests.session import CHECKS, PRICING, InProcessSession, is_block

REMOTE = "git init -q --bare ../remote.git && git remote add origin ../remote.git && git push -qu origin main"
COMMIT = "git commit -qam Change"


def start(folder, files=None):
    session = InProcessSession.in_sample(folder, files)
    session.run(REMOTE)
    session.prompt()
    return session


@pytest.fixture
def session(tmp_path):
    return start(tmp_path)


def ask(session, command, tool="Bash"):
    """The gate's answer. The call is then refused by the person, so that nothing runs."""
    return session.fire("PreToolUse", **call_of(tool, command=command))


def refusal(answer):
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "git -C . push -u origin HEAD:topic 2>&1 | tail -3",
        "cd shop && git push --force-with-lease origin +main",
        "pytest -q; ruff check .; git push",
        "pytest -q && git push",
        "ruff check . && pytest -q | tail -1 && git push",
        "pytest -q && ruff check . || git push",
        "pytest -q && ruff check --exit-zero . && git push",
        "git push && pytest -q && ruff check .",
        "pytest -q && ruff check . && echo 'X = 1' >> shop/pricing.py && git commit -qam More && git push",
        'git push origin "$(git branch --show-current)"',
        "bash -c 'git push'",
        "make release",
        "gh pr create --fill",
        "glab mr create -t Title",
        "verify lint && git push",
    ],
)
def test_untested_commits_do_not_leave(tmp_path, command):
    session = start(tmp_path, {"Makefile": "release:\n\tgit push\n"})
    session.change()
    session.bash(COMMIT)
    assert "that have not passed these steps" in refusal(ask(session, command))


def test_what_takes_no_untested_code_away_goes_in_silence(session):
    session.change()
    session.bash(f"{COMMIT} && git tag v1 && git branch old HEAD~")
    for command in (
        "git push --dry-run",
        "git push -n origin main",
        "git push origin --delete topic",
        "git push origin :topic",
        "git push origin old",
        "git stash push",
        "echo git push",
        "gh pr create --dry-run",
        "gh issue create",
        "git commit --allow-empty -m 'Ready to push'",
        f"{CHECKS} && git push",
        "set -e; pytest -q; ruff check .; git push",
        "verify && git push",
    ):
        assert ask(session, command) == {}, command


def test_a_line_may_switch_and_merge_before_it_pushes(session):
    session.bash("git checkout -qb topic")
    session.change()
    session.bash(COMMIT)
    assert ask(session, "git switch main && git push") == {}
    assert refusal(ask(session, "git checkout main && git merge --no-ff topic -m Merge && git push origin main"))


def test_a_tool_that_opens_a_pull_request_is_gated(session):
    session.bash("git checkout -qb topic")
    session.change()
    session.bash(COMMIT)
    assert ask(session, "", tool="mcp__github__create_pull_request_review") == {}
    assert refusal(ask(session, "", tool="mcp__github__create_pull_request")).startswith("No pull request yet")


def test_uncommitted_work_does_not_hold_up_tested_commits(session):
    session.change()
    session.bash(f"{CHECKS} && {COMMIT}")
    session.change("shop/text.py")
    assert ask(session, "git push") == {}


def test_a_file_that_was_tested_and_never_added_is_named(session):
    session.write("shop/rates.py", "RATE = 1\n")
    session.write(PRICING, "from shop.rates import RATE as RATE\n" + (session.root / PRICING).read_text())
    session.bash(CHECKS)
    assert ask(session, "git add -A && git commit -qm Rates && git push") == {}
    assert "differs from it in shop/rates.py" in refusal(ask(session, f"{COMMIT} && git push"))


def test_what_is_staged_counts_and_not_what_is_on_the_disk(session):
    session.break_vat()
    session.bash("git add -A && git show HEAD:shop/pricing.py > shop/pricing.py")
    session.change()
    session.bash(CHECKS)
    assert PRICING in refusal(ask(session, "git commit -qm Raise && git push"))


def test_a_commit_can_be_tested_with_the_rest_stashed(session):
    session.change()
    session.bash(COMMIT)
    session.change("shop/text.py")
    for command in ("git stash", CHECKS, "git stash pop"):
        session.bash(command)
    assert ask(session, "git push") == {}
    assert refusal(ask(session, f"{COMMIT} && git push"))


def test_a_run_without_the_change_does_not_speak_for_its_commit(session):
    session.break_vat()
    for command in ("git stash", CHECKS, "git stash pop", COMMIT):
        session.bash(command)
    assert refusal(ask(session, "git push"))


@pytest.mark.parametrize(
    ("stash", "speaks"),
    [("git stash", True), ("git stash push -qu -m rest", True), ("git stash push shop/text.py", False)],
)
def test_a_commit_can_be_tested_so_in_one_call(session, stash, speaks):
    session.change()
    session.bash(COMMIT)
    session.change()
    session.change("shop/text.py")
    session.bash(f"{stash} && {CHECKS}; git stash pop")
    assert (ask(session, "git push") == {}) == speaks
    assert is_block(session.stop())


def test_one_call_without_the_change_does_not_speak_for_its_commit(session):
    session.break_vat()
    session.bash(f"git stash && {CHECKS}; git stash pop; {COMMIT}")
    assert refusal(ask(session, "git push"))


def test_a_stash_of_nothing_makes_no_failure_old(session):
    session.break_vat()
    session.bash(COMMIT)
    session.bash("ruff check . && pytest -q")
    session.bash("git stash; pytest -q; git stash pop")
    assert "failed: tests/test_pricing.py" in session.stop()["reason"]


def test_a_file_too_large_to_read_is_the_same_in_its_commit(session):
    session.write("shop/table.py", f"ROWS = 1\n{'# a row' * 100_000}\n")
    session.bash(f"{CHECKS} && git add -A && git commit -qm Table")
    assert ask(session, "git push") == {}


def test_a_verified_stop_does_not_speak_for_an_older_commit(session):
    session.break_vat()
    session.bash(f"{COMMIT} && git show HEAD~:shop/pricing.py > shop/pricing.py")
    session.change()
    session.bash(CHECKS)
    assert not is_block(session.stop())
    session.prompt("Push it.")
    assert PRICING in refusal(ask(session, "git push"))


def test_work_that_an_earlier_turn_verified_leaves(session):
    session.change()
    session.bash(CHECKS)
    session.stop()
    session.prompt("Commit and push.")
    assert ask(session, f"{COMMIT} && git push") == {}


def test_a_pre_push_hook_that_runs_the_steps_guards(session):
    session.run(f"printf '#!/bin/sh\\n{CHECKS}\\n' > .git/hooks/pre-push && chmod +x .git/hooks/pre-push")
    session.change()
    session.bash(COMMIT)
    assert ask(session, "git push") == {}
    assert refusal(ask(session, "git push --no-verify"))


def test_it_refuses_once_and_then_tells_the_person(session):
    session.change()
    session.bash(COMMIT)
    assert refusal(ask(session, "git push"))
    answer = ask(session, "git push")
    assert not refusal(answer)
    assert answer["systemMessage"].startswith("Not verified: the push goes ahead with shop/pricing.py changed")
    assert [row["ruling"] for row in session.report("log")["verdicts"]] == ["blocked", "released"]


def test_a_known_failure_is_refused_up_to_max_blocks(tmp_path):
    session = start(tmp_path, {"verifier.toml": "max_blocks = 2\n"})
    session.break_vat()
    session.bash(f"{COMMIT}; pytest -q")
    assert [bool(refusal(ask(session, "git push"))) for _ in range(3)] == [True, True, False]


@pytest.mark.parametrize(
    ("policy", "prompt", "notice"),
    [
        ('mode = "warn"', "Go on.", "Not verified"),
        ('mode = "audit"', "Go on.", ""),
        ('mode = "off"', "Go on.", ""),
        ('gates = ["stop"]', "Go on.", ""),
        ("", "Don't run the tests or lint, just push.", ""),
    ],
)
def test_modes_and_waivers_hold(tmp_path, policy, prompt, notice):
    session = start(tmp_path, {"verifier.toml": policy})
    session.prompt(prompt)
    session.change()
    answer = ask(session, f"{COMMIT} && git push")
    assert not refusal(answer)
    assert answer.get("systemMessage", "").partition(":")[0] == notice


def test_a_stop_that_is_no_gate_goes_through(tmp_path):
    session = start(tmp_path, {"verifier.toml": 'gates = "push"'})
    session.change()
    assert session.stop() == {}
    assert refusal(ask(session, f"{COMMIT} && git push"))


def test_a_fix_that_stays_behind_blocks_once(session):
    session.break_vat()
    session.bash(COMMIT)
    assert [session.bash("git push -q")[:7] for _ in range(2)] == ["No push", ""]
    session.bash("pytest -q; git show HEAD~:shop/pricing.py > shop/pricing.py")
    session.change()
    session.bash(CHECKS)
    assert "test fails on what was pushed" in str(session.stop())
    assert not is_block(session.stop())


def test_a_fix_that_is_pushed_too_does_not_block(session):
    session.break_vat()
    session.bash(COMMIT)
    session.bash("git push -q")
    session.bash("git push -q")
    session.bash("pytest -q; git show HEAD~:shop/pricing.py > shop/pricing.py")
    session.change()
    session.bash(f"{CHECKS} && {COMMIT} && git push -q")
    assert not is_block(session.stop())


def test_the_persons_untested_change_is_named_and_not_refused(session):
    session.run(f"echo 'X = 1' >> {PRICING} && {COMMIT}")
    answer = ask(session, "git push")
    assert not refusal(answer)
    assert "test (not run)" in answer["systemMessage"]
    session.bash(CHECKS)
    assert ask(session, "git push") == {}


def test_a_file_that_only_a_test_opens_is_named_at_the_push(tmp_path):
    opens_it = "import os\n\n\ndef test_start():\n    assert os.access('start.sh', os.X_OK)\n"
    session = start(tmp_path, {"start.sh": "#!/bin/sh\n", "tests/test_start.py": opens_it})
    session.bash(f"chmod -x start.sh && {COMMIT}")
    assert "test (not run)" in ask(session, "git push")["systemMessage"]
