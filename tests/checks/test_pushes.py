"""What a line would push, read before it runs."""

import pytest

from checks.commands.pushes import Kind, find_push_commands
from checks.commands.refs import NewCommit, Tip
from checks.commands.scan import scan
from checks.tree import AbsentTree

ALL_TRACKED = NewCommit(tracked=("/",))


def pushes_of(line):
    def locate(folder):
        return ("/other" if folder.startswith("/other") else "/shop"), "work"

    found = find_push_commands(scan(line, "/shop", AbsentTree("/shop")), locate)
    return [push for push in found if push.kind is not Kind.COMMIT]


@pytest.mark.parametrize(
    ("line", "starts"),
    [
        ("git push", ["HEAD"]),
        ("git push --follow-tags", ["HEAD"]),
        ("git push origin work", ["HEAD"]),
        ("git push origin +main:release v1 :gone", ["main", "v1"]),
        ("git push origin tag v1", ["refs/tags/v1"]),
        ("git push --tags", ["refs/tags/*"]),
        ("git push origin main --tags", ["main", "refs/tags/*"]),
        ("git push --all", ["refs/heads/*", "HEAD"]),
        ("git push origin :", ["refs/heads/*", "HEAD"]),
        ("git push --mirror backup", ["refs/*", "HEAD"]),
        ('git push origin "$(git branch --show-current)"', ["HEAD"]),
        ("git tag -a v2 -m Two main && git push origin v2", ["main"]),
        ("git tag v2 && git push --tags", ["refs/tags/*", "HEAD"]),
        ("git switch main && git push", ["main"]),
        ("git switch main && git switch work && git push", ["HEAD"]),
        ("git checkout -b fix origin/main && git push -u origin fix", ["origin/main"]),
        ("git checkout main -- a.py && git push", ["HEAD"]),
        ("git branch -M main && git push origin main", ["HEAD"]),
        ("git reset --hard v1 && git push -f", ["v1"]),
        ("gh pr create --head me:fix", ["fix"]),
    ],
)
def test_the_refs_that_leave(line, starts):
    (push,) = pushes_of(line)
    assert [tip.start for tip in push.tips] == starts


@pytest.mark.parametrize("line", ["git push -d origin a", "git push origin :a :b", "git push -n", "git stash push"])
def test_nothing_leaves(line):
    assert pushes_of(line) == []


@pytest.mark.parametrize(
    ("line", "remote", "is_bare"),
    [
        ("git push", "", True),
        ("git push -o ci.skip fork", "fork", True),
        ("git push --repo fork --all", "fork", False),
        ("git push $REMOTE main", "", False),
    ],
)
def test_the_remote(line, remote, is_bare):
    (push,) = pushes_of(line)
    assert (push.remote, push.is_bare) == (remote, is_bare)


@pytest.mark.parametrize(
    ("line", "tip"),
    [
        ("git commit -am A && git tag v1 && git push origin v1", Tip("HEAD", ALL_TRACKED)),
        ("git commit -am A && git push origin main", Tip("main")),
        ("git -C /other commit -am A && git push", Tip()),
        ("git pull --rebase && git push", Tip(moved_by=("pull",))),
        ("git cherry-pick abc123 && git push", Tip("HEAD", None, ("cherry-pick",), ("abc123",))),
        (
            "git commit -am A && git switch main && git merge work && git push",
            Tip("main", ALL_TRACKED, ("merge",), ("HEAD",)),
        ),
    ],
)
def test_what_the_line_does_to_a_ref_first(line, tip):
    assert pushes_of(line)[0].tips == (tip,)


@pytest.mark.parametrize(
    ("before", "written", "may_be_rewritten"),
    [
        ("sed -i s/a/b/ pages/*.html", ("/shop/pages/*.html",), False),
        ("git apply fix.patch", ("/",), False),
        ("git ls-files | xargs sed -i s/a/b/", ("/",), True),
        ("python generate.py", (), True),
        ("ruff format .", (), True),
        ("pytest 2>&1 | tee out.txt", (), False),
    ],
)
def test_what_the_line_writes_before_it_commits(before, written, may_be_rewritten):
    (push,) = pushes_of(f"{before} && git add src && git commit -m A && git push")
    assert push.tips[0].new_commit == NewCommit(("/shop/src",), (), written, may_be_rewritten)


@pytest.mark.parametrize(
    ("between", "doubts"),
    [
        ("echo news >> CHANGELOG.md", [""]),
        ("echo 1 > /tmp/done", [""]),
        ("sed -i s/a/b/ pages/home.html", []),
        ("git pull --rebase", ["git changes the files after it"]),
    ],
)
def test_a_check_guards_only_what_it_saw(between, doubts):
    (push,) = pushes_of(f"pytest && {between} && git commit -am A && git push")
    assert [run.doubt for run in push.guards] == doubts
