"""Whose change is it, and which run has seen it? Short sessions against the real hook, with real git."""

import time

import pytest

from tests.session import CHECKS, is_block, is_in_part, is_verified

EDIT = "echo 'EXTRA = 1' >>shop/text.py"
EDIT_CART = "echo 'EXTRA = 1' >>shop/cart.py"
BUG = "sed -i s/0.2/0.25/ shop/pricing.py"
BRANCH = f"person: git switch -qc topic && {EDIT_CART} && git commit -qam topic && git switch -q main"
RIVAL = "person: git switch -qc topic && echo 'EXTRA = 2' >>shop/text.py && git commit -qam t && git switch -q main"

# A line is the agent's command, unless it is the person's, a new prompt, or a stop with its verdict.
MAIN_MOVES_ON = "sed -i '1i TOP = 1' shop/text.py && git commit -qam other"
LEAVES_A_FILE = 'import uuid\n\n\ndef test_log():\n    open("tests/out.json", "w").write(uuid.uuid4().hex)'
HISTORIES = {
    "the person puts one of two files back": [BUG, EDIT, "person: git checkout shop/pricing.py", CHECKS, "allow"],
    "the person puts back a released change": [
        BUG,
        "block",
        "release",
        "person: git checkout .",
        "prompt",
        EDIT,
        CHECKS,
        "allow",
    ],
    "the person edits the same file after the run": [EDIT, CHECKS, f"person: {EDIT}", "in part"],
    "the person edits the same file before the run": [EDIT, f"person: {EDIT}", "block", CHECKS, "allow"],
    "the person commits the agent's work": [EDIT, "person: git commit -qam mine", "block"],
    "the person stashes the agent's work": [EDIT, "person: git stash -q", "allow"],
    "the person deletes the agent's new file": ["echo 'A = 1' >shop/new.py", "person: rm shop/new.py", "allow"],
    "a scratch file comes and goes after the run": [EDIT, CHECKS, "echo 'A = 1' >try.py", "rm try.py", "allow"],
    "a commit after the run": [
        EDIT,
        CHECKS,
        "git switch -qc b && git commit -qam a && git commit -q --amend -m b",
        "allow",
    ],
    "a soft reset after the run": [EDIT, "git commit -qam a", CHECKS, "git reset -q --soft HEAD~", "allow"],
    "a hard reset of its own commit": [EDIT, "git commit -qam a", "git reset -q --hard HEAD~", "allow"],
    "a revert of its own commit": [EDIT, "git commit -qam a", "git revert --no-edit HEAD", "allow"],
    "a merge after the run": [BRANCH, EDIT, CHECKS, "git commit -qam a && git merge -q --no-edit topic", "in part"],
    "a rebase does not pay the debt": [BRANCH, EDIT, "git commit -qam a && git rebase -q topic", "block"],
    "a rebase after the run": [BRANCH, EDIT, CHECKS, "git commit -qam a", "git rebase -q topic", "in part"],
    "an aborted merge": [RIVAL, EDIT, CHECKS, "git commit -qam a", "git merge topic", "git merge --abort", "allow"],
    "a resolved conflict": [
        RIVAL,
        EDIT,
        CHECKS,
        "git commit -qam a",
        "git merge topic",
        "sed -i '/^[<=>]/d' shop/text.py",
        "block",
    ],
    "away to another branch and back": [
        BRANCH,
        EDIT,
        "git commit -qam a",
        "git switch -q topic",
        "git switch -q main",
        "block",
    ],
    "a run on another branch": [
        BRANCH,
        EDIT,
        "git commit -qam a",
        "git switch -q topic",
        CHECKS,
        "git switch -q main",
        "block",
    ],
    "a revert of an older commit after the run": [
        "person: echo 'B = 1' >>shop/cart.py && git commit -qam older",
        EDIT,
        CHECKS,
        "git commit -qam a && git revert --no-edit HEAD~",
        "in part",
    ],
    "the person's stash is popped after the run": [
        "person: echo 'B = 1' >>shop/cart.py && git stash -q",
        EDIT,
        CHECKS,
        "git stash pop -q",
        "in part",
    ],
    "a changed mode after the run": [EDIT, CHECKS, "person: chmod +x shop/cart.py", "in part"],
    "a fix in the same line as the run": [
        "echo 'import os; A = 1' >>shop/text.py",
        "pytest -q && ruff check --fix .",
        "in part",
    ],
    "a fix that the linter's settings ask for": [
        "person: echo 'fix = true' >ruff.toml",
        "echo 'import os; A = 1' >>shop/text.py",
        CHECKS,
        "in part",
    ],
    "what the tests leave behind": [
        f"person: echo '{LEAVES_A_FILE}' >tests/test_log.py",
        EDIT,
        CHECKS,
        "pytest -q tests/test_log.py",
        "allow",
    ],
    **{
        f"its untested edit comes in by {name}": [
            f"person: git branch work && {MAIN_MOVES_ON} && git switch -q work",
            EDIT,
            "git commit -qam a && git switch -q main",
            command,
            "block",
        ]
        for name, command in {
            "a merge": "git merge -q --no-edit work",
            "a squash": "git merge -q --squash work",
            "a cherry-pick": "git cherry-pick work",
        }.items()
    },
    "its worktree is merged and removed": [
        "git worktree add -q -b work ../work",
        "echo 'A = 1' >>../work/shop/text.py && git -C ../work commit -qam a",
        "git merge -q work && git worktree remove ../work",
        "block",
    ],
    "its edit stays on another branch": [
        f"person: git branch work && {MAIN_MOVES_ON} && git switch -q work",
        EDIT,
        "git commit -qam a && git switch -q main",
        "allow",
    ],
    "a stash and a pop after the run": [EDIT, CHECKS, "git stash -q", "git stash pop -q", "allow"],
    "a run while the work is stashed": [EDIT, "git stash -q", CHECKS, "git stash pop -q", "block"],
    "a failing experiment that is undone": [EDIT, CHECKS, BUG, "pytest -q", "git checkout shop/pricing.py", "allow"],
    "an experiment with a backup": [
        EDIT,
        CHECKS,
        f"cp shop/pricing.py ~/a; {BUG}; pytest -q; cp ~/a shop/pricing.py",
        "allow",
    ],
    "a formatter after the run": ["echo 'A=[1,2]' >>shop/text.py", CHECKS, "ruff format .", "in part"],
    "a formatter before the run, in one line": ["echo 'A=[1,2]' >>shop/text.py", f"ruff format . && {CHECKS}", "allow"],
    "a linter's fix after the tests": [
        "echo 'import os; A = 1' >>shop/text.py",
        "pytest -q",
        "ruff check --fix .",
        "in part",
    ],
    "an edit and the run in one line": [f"{EDIT} && {CHECKS}", "allow"],
    "the run and an edit in one line": [f"{CHECKS} && {EDIT}", "block"],
    "a script that edits": ["python3 -c \"open('shop/text.py', 'a').write('A = 1')\"", "block"],
    "another program named verify": [
        "person: mkdir tools && cp /usr/bin/true tools/verify",
        EDIT,
        "tools/verify",
        "block",
    ],
    "a moved module": ["git mv shop/text.py shop/words.py", "block"],
    "a changed mode and time": ["chmod +x shop/text.py && touch shop/cart.py", "allow"],
    "a failed call, a wrong flag and then a pass": [
        EDIT,
        "pytest -q; exit 1",
        "pytest -q --absent-flag",
        CHECKS,
        "allow",
    ],
    "back to the content of an earlier turn": [
        EDIT,
        CHECKS,
        "allow",
        "prompt",
        BUG,
        "git checkout shop/pricing.py",
        "allow",
    ],
    "a second turn on the same file": [EDIT, CHECKS, "allow", "prompt", EDIT, "block", CHECKS, "allow"],
    "work in a worktree of its own": [
        "git worktree add -q ../other",
        f"cd ../other && {EDIT}",
        CHECKS,
        "block",
        f"cd ../other && {CHECKS}",
        "allow",
    ],
    "a worktree that was merged and removed": [
        "git worktree add -q ../other",
        f"cd ../other && {EDIT} && {CHECKS} && git commit -qam a",
        "git merge -q other && git worktree remove --force ../other",
        "allow",
    ],
}


@pytest.mark.parametrize("name", HISTORIES)
def test_history(name, session):
    play(HISTORIES[name], session)


def play(history, session):
    for line in history:
        if line == "block":
            assert is_block(session.stop())
        elif line == "allow":
            answer = session.stop()
            assert answer == {} or is_verified(answer)
        elif line == "in part":
            assert is_in_part(session.stop())
        elif line == "release":
            assert not is_block(session.stop("Not verified: no time."))
        elif line == "prompt":
            session.prompt()
        elif line.startswith("person: "):
            session.run(line.removeprefix("person: "))
            time.sleep(0.05)  # file times are coarse
        else:
            session.bash(line)
