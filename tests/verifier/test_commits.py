"""`verify commits` in the clones that CI makes, and as git's own pre-push hook."""

import json

import pytest

from tests.helpers import sample, write_files
from tests.session import PRICING, Session

BREAK = f"sed -i.old 's/VAT = 0.2/VAT = 0.25/' {PRICING} && rm {PRICING}.old && git commit -qam Break"
HARMLESS = f"echo 'EXTRA = 1' >> {PRICING} && git commit -qam More"
FILE_URLS = "git -c protocol.file.allow=always"


def commit_of(session, ref):
    return session.run(f"git rev-parse {ref}").strip()


def run_job(origin, ref, event=None, *arguments, clone="--depth=1", then=":", **variables):
    """Returns the finished command, and the job's summary."""
    job = Session(origin.root.parent / "job", origin.home)
    origin.run("git config uploadpack.allowFilter true")
    origin.run(f"git clone -q {clone} -b {ref.split('/')[-1]} {origin.root.as_uri()} ../job")
    job.run(then)
    (origin.home / "event.json").write_text(json.dumps({"repository": {"default_branch": "main"}} | (event or {})))
    done = job.verify(
        "commits",
        *arguments,
        GITHUB_ACTIONS="true",
        GITHUB_REF=ref,
        GITHUB_EVENT_PATH=str(origin.home / "event.json"),
        GITHUB_STEP_SUMMARY=str(origin.home / "summary.md"),
        **variables,
    )
    assert done.returncode in (0, 1), done.stderr
    return done, (origin.home / "summary.md").read_text()


@pytest.mark.parametrize(
    ("ref", "arguments"),
    [
        ("refs/tags/v1", []),
        ("refs/heads/same-as-main", []),
        ("refs/heads/main", ["--base=main"]),
        ("refs/heads/main", ["--base=HEAD"]),
    ],
)
def test_a_commit_is_never_compared_with_itself(ref, arguments, session):
    before = commit_of(session, "HEAD")
    session.run(f"{BREAK} && git tag v1 && git branch same-as-main")
    _, summary = run_job(session, ref, {"before": before}, *arguments)
    assert "**failed** `test`" in summary


@pytest.mark.parametrize(
    ("checked_out", "title"), [("main", "Not verified"), ("topic", "Verified"), ("merged", "Verified")]
)
def test_the_checkout_must_hold_the_pull_request(checked_out, title, session):
    session.run(f"git switch -qc topic && {HARMLESS} && git switch -qc merged main && git merge -q --no-ff topic")
    event = {"pull_request": {"head": {"sha": commit_of(session, "topic")}}}
    done, summary = run_job(session, f"refs/heads/{checked_out}", event, GITHUB_BASE_REF="main")
    assert summary.splitlines()[0] == f"## {title}"
    assert ("wrong commit" in done.stdout) == bool(done.returncode) == (checked_out == "main")


@pytest.mark.parametrize("clone", ["--filter=blob:none", "--filter=tree:0", "--filter=blob:none --depth=1"])
def test_a_partial_clone_goes_by_the_policy_of_the_base(clone, tmp_path):
    origin = Session.in_sample(tmp_path, {"verifier.toml": "steps.extra = 'DB=hunter2 false'\n"})
    origin.run(f"git switch -qc topic && echo > verifier.toml && {HARMLESS}")
    done, summary = run_job(origin, "refs/heads/topic", clone=clone)
    assert "**failed** `extra`" in summary
    assert "verifier.toml was changed, and the policy of the base still applies" in summary
    assert "hunter2" not in done.stdout + summary


@pytest.mark.parametrize(("changed", "status"), [("api/shop/pricing.py", 1), ("api/README.md", 0)])
def test_code_outside_a_sparse_checkout_is_not_called_verified(changed, status, session):
    write_files(session.root / "api", sample("python")["files"])
    session.run(f"git add -A && git commit -qm Api && git switch -qc topic && echo x >> {changed}")
    session.run("git commit -qam Change")
    done, summary = run_job(session, "refs/heads/topic", then="git sparse-checkout set shop tests")
    assert (done.returncode, f"sparse checkout lacks {changed}" in summary) == (status, bool(status))


@pytest.mark.parametrize("depth", ["--depth=1", ""])
def test_a_moved_submodule_owes_the_steps_around_it(depth, session):
    write_files(session.home / "rates", {"rate.txt": "1"})
    test = "def test_rate():\n    assert open('rates/rate.txt').read() == '1'\n"
    write_files(session.root, {"tests/test_rate.py": test})
    session.run("cd ~/rates && git init -q && git add -A && git commit -qm One")
    session.run(f"{FILE_URLS} submodule -q add file://$HOME/rates && git add -A && git commit -qm Rates")
    session.run("cd ~/rates && echo 2 > rate.txt && git commit -qam Two")
    session.run(f"git switch -qc topic && {FILE_URLS} submodule -q update --remote && git commit -qam Move")
    _, summary = run_job(session, "refs/heads/topic", then=f"{FILE_URLS} submodule -q update --init {depth}")
    assert "**failed** `test`" in summary


def test_as_gits_own_hook_it_judges_every_ref(session):
    session.run("git init -q --bare ../remote && git remote add origin ../remote && git push -q origin main main:old")
    write_files(session.root, {".git/hooks/pre-push": "#!/bin/sh\nexec verify commits --pre-push\n"})
    session.run(f"chmod +x .git/hooks/pre-push && git switch -qc other && {BREAK} && git switch -q main && {HARMLESS}")
    refused = session.shell("git push origin main other")
    assert refused.returncode
    assert "Not verified" in refused.stdout.partition("refs/heads/other:")[2]
    session.run("git push origin main :old")
