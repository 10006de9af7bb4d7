"""Large changes get the verdicts that small ones do. What they cost is for `scripts.bench_inputs.py` to say."""

import pytest

from scripts.bench_inputs import npm_workspace
from tests.helpers import write_files
from tests.session import InProcessSession, is_block
from tests.story import Story
from verifier.attribute import project_files
from verifier.git import snapshots
from verifier.git.listing import MAX_LISTINGS, GitTree
from verifier.ledger.database import Ledger
from verifier.ledger.pruning import prune
from verifier.report.notice import notice
from verifier.report.text import reason

PASSED = " Test Files  1 passed (1)\n      Tests  1 passed (1)\n"


def workspace_with_changes(folder, changed, files=None):
    story = Story(folder, files=npm_workspace(6) | (files or {}))
    for number in range(changed):
        story.edit(f"packages/p{number}/src/price.js", "500", "600")
    return story


def listed(verdict):
    return [line for line in reason(verdict).splitlines() if line.startswith("- ")]


def test_many_members_are_asked_for_the_roots_command(tmp_path):
    story = workspace_with_changes(tmp_path, changed=5)
    assert listed(story.stop()) == ["- test: `npm test` (not run)", "- lint: `npm run lint` (not run)"]
    story.run("npm run lint && npm test", PASSED * 6)
    assert notice(story.stop()) == "Verified: test in 5 projects, lint in 5 projects"


def test_a_few_members_are_asked_for_their_own(tmp_path):
    story = workspace_with_changes(tmp_path, changed=3)
    assert listed(story.stop())[0] == "- test: `(cd packages/p0 && npm test)` (not run)"


def test_a_roots_command_is_not_asked_for_a_member_that_it_leaves_out(tmp_path):
    scripts = '"scripts": {"test": "npm test -w p0 -w p1 -w p2 -w p3"}'
    story = workspace_with_changes(tmp_path, 5, {"package.json": f'{{"workspaces": ["packages/*"], {scripts}}}'})
    assert [line for line in listed(story.stop()) if "test:" in line] == [
        "- test: `npm test` (not run)",
        "- test: `(cd packages/p4 && npm test)` (not run)",
    ]


def test_a_member_that_failed_keeps_its_own_line(tmp_path):
    story = workspace_with_changes(tmp_path, changed=5)
    story.run("cd packages/p2 && npm test", " Test Files  1 failed (1)\n      Tests  1 failed (1)\n", status=1)
    assert any(line.startswith("- test: `(cd packages/p2 && npm test)` (failed") for line in listed(story.stop()))


def test_many_folders_are_listed_as_a_few_are(tmp_path):
    names = ["a", "a-b", "a.b", "a0", "a/b", *(f"p{number}" for number in range(MAX_LISTINGS))]
    session = InProcessSession.in_sample(tmp_path, {f"{name}/x.py": "" for name in names})
    write_files(session.root, {"inner/x.py": ""})
    session.run("git init -q inner")
    tree, root = GitTree(str(session.root)), str(session.root)
    for name in [*reversed(names), "absent"]:
        assert tree.files(f"{root}/{name}") == GitTree(root).files(f"{root}/{name}")
    assert tree.files(f"{root}/inner") == [f"{root}/inner/x.py"]


HEADER = "sed -i '1i # SPDX-License-Identifier: MIT' shop/m*.py"


def session_with_modules(folder, count):
    session = InProcessSession.in_sample(
        folder, {f"shop/m{number:04}.py": f"N = {number}\n" for number in range(count)}
    )
    session.prompt()
    return session


@pytest.mark.parametrize("then", ["true", "git commit -qam header"])
def test_comments_in_thousands_of_files_owe_nothing_and_hide_nothing(tmp_path, then):
    session = session_with_modules(tmp_path, 2_100)
    session.bash(f"{HEADER} && sed -i 's/N = /N = 1 + /' shop/m2099.py && {then}")
    assert session.stop()["reason"].startswith(
        "Not done: shop/m2099.py changed, and these steps have not passed since.\n"
    )


def test_a_block_names_the_limit_that_was_passed(tmp_path, monkeypatch):
    monkeypatch.setattr(project_files, "MAX_COMPARED_FILES", 4)
    session = session_with_modules(tmp_path, 6)
    session.bash(HEADER)
    assert "Any change to shop/m0004.py and 1 more counts as code, since " in session.stop()["reason"]


def test_adding_files_that_went_unread_to_git_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_HASHED_UNTRACKED_FILES", 2)
    session = session_with_modules(tmp_path, 0)
    write_files(session.root, {f"shop/new{number}.py": "N = 1\n" for number in range(5)})
    session.bash("git add -A && python -c pass")
    assert session.stop() == {}


def test_pruning_keeps_the_texts_of_a_change_until_it_is_settled(tmp_path):
    session = session_with_modules(tmp_path, 3)
    session.bash(HEADER)
    session.change()
    assert is_block(session.stop())
    session.run("git checkout shop/pricing.py")

    def texts_left_by_pruning():
        with Ledger.open(str(session.ledger.parent)) as ledger:
            ledger.sql.execute("DELETE FROM texts WHERE name = 'newer'")
            ledger.keep_text("100644 newer", bytes(11_000_000))
            prune(ledger)
            return ledger.sql.execute("SELECT count(*) FROM texts WHERE instr(data, 'SPDX')").fetchone()[0]

    assert texts_left_by_pruning() == 3
    assert not is_block(session.stop())
    assert texts_left_by_pruning() == 0
