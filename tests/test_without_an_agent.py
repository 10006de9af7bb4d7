"""The GitHub Action's script in a shallow clone, and the pre-push hook under the real pre-commit."""

import json
import os
import re

import pytest
import yaml

from tests.helpers import shell
from tests.session import PRICING, Session

pytestmark = pytest.mark.install
BREAK = f"sed -i 's/VAT = 0.2/VAT = 0.25/' {PRICING}"
HARMLESS = f"echo 'EXTRA = 1' >> {PRICING}"
PROSE = "echo More >> README.md"


@pytest.fixture
def origin(tmp_path):
    return Session.in_sample(tmp_path)


@pytest.fixture(scope="module")
def runner_temp(tmp_path_factory):
    return tmp_path_factory.mktemp("runner")


@pytest.fixture
def act(origin, plugin, runner_temp, tmp_path):
    """Checks a ref out as actions/checkout does by default, and runs the action."""

    def act(ref, event, before_it=":", **variables):
        (step,) = yaml.safe_load((plugin / "action.yml").read_text())["runs"]["steps"]
        job = Session(tmp_path / "job", origin.home)
        shell(f"git init -q job && git -C job remote add origin {origin.root.as_uri()}", tmp_path)
        job.run(f"git fetch -q --no-tags --depth=1 origin {ref} && git checkout -q FETCH_HEAD && {before_it}")
        (tmp_path / "event.json").write_text(json.dumps({"repository": {"default_branch": "main"}} | event))
        (tmp_path / "step.sh").write_text(step["run"])
        job.environment |= variables | {
            "HOME": os.environ["HOME"],  # for pip's settings
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(plugin),
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_REF": ref,
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
            "RUNNER_TEMP": str(runner_temp),
        }
        done = job.shell("bash --noprofile --norc -eo pipefail ../step.sh")
        assert (tmp_path / "summary.md").exists(), done.stdout + done.stderr
        return done, (tmp_path / "summary.md").read_text()

    return act


def commit(origin, *changes):
    for change in changes:
        origin.run(f"{change} && git commit -qam Change")


def obeyed(log):
    """The lines that the runner would take for workflow commands."""
    return re.findall(r"(?m)^\s*::.*", re.sub(r"(?s)::stop-commands::(\w+)\n.*?::\1::\n", "", log))


def test_a_pull_request_with_a_failure_is_annotated(origin, act):
    origin.run("git checkout -qb topic")
    commit(origin, BREAK, f"echo 'print(\"\\\\n::notice::injected\")' >> {PRICING}", PROSE)
    origin.run("git checkout -q --detach main && git merge -q --no-ff topic && git update-ref refs/pull/1/merge HEAD")
    done, summary = act("refs/pull/1/merge", {}, GITHUB_BASE_REF="main")
    assert done.returncode == 1
    assert summary.startswith("## Not verified") and "**failed** `test`" in summary
    assert obeyed(done.stdout)
    assert all(
        line.startswith("::error file=tests/") and "title=test%3A failed" in line for line in obeyed(done.stdout)
    )


def test_a_branch_is_judged_whole_however_long_it_is(origin, act):
    origin.run("git checkout -qb topic")
    commit(origin, HARMLESS)
    origin.run("for n in $(seq 60); do git commit -q --allow-empty -m $n; done")
    done, summary = act("refs/heads/topic", {"before": origin.run("git rev-parse HEAD~").strip()})
    assert done.returncode == 0
    assert summary.startswith("## Verified") and "**passed** `lint`" in summary


def test_a_push_of_prose_to_the_default_branch_runs_nothing(origin, act):
    commit(origin, BREAK, PROSE)
    done, summary = act("refs/heads/main", {"before": origin.run("git rev-parse HEAD~").strip()})
    assert (done.returncode, summary.splitlines()[0]) == (0, "## Nothing is owed")


@pytest.mark.parametrize("before", ["0" * 40, "1" * 40])
def test_a_first_or_forced_push_owes_everything(act, before):
    done, summary = act("refs/heads/main", {"before": before})
    assert (done.returncode, summary.splitlines()[0]) == (0, "## Verified")


def test_the_action_does_not_verify_a_broken_commit_by_a_fix_in_the_worktree(origin, act):
    origin.run("git checkout -qb topic")
    commit(origin, BREAK)
    done, summary = act("refs/heads/topic", {}, before_it=f"sed -i 's|0.25|20 / 100|' {PRICING}", VERIFIER_BASE="main")
    assert done.returncode == 1
    assert f"other content than the commit holds, in `{PRICING}`" in summary


def test_the_action_finds_its_checkout_and_keeps_its_inputs_from_the_tests(origin, act):
    test = "import os\n\n\ndef test_it():\n    assert 'VERIFIER_BASE' not in os.environ\n"
    (origin.root / "tests/test_inputs.py").write_text(test)
    origin.run("git checkout -qb topic && git add -A && git commit -qm Test")
    move = "mkdir ../inner && mv .git .gitignore * ../inner && mv ../inner 'a b'"
    done, summary = act("refs/heads/topic", {}, before_it=move, VERIFIER_BASE="main", VERIFIER_PATH="a b")
    assert (done.returncode, "**passed** `test`" in summary) == (0, True)


def test_pre_commit_lets_only_verified_commits_leave(origin, plugin):
    hooks = [{"repo": str(plugin), "rev": shell("git rev-parse HEAD", plugin).strip(), "hooks": [{"id": "verify"}]}]
    (origin.root / ".pre-commit-config.yaml").write_text(yaml.safe_dump({"repos": hooks}))
    (origin.root / "verifier.toml").write_text('[steps]\ntest = "python -m pytest -q"\n')  # needs the project's Python
    origin.environment |= {"HOME": os.environ["HOME"], "PRE_COMMIT_HOME": str(origin.home / "pre-commit")}
    origin.run("git add -A && git commit -qm Hooks && git init -q --bare ../remote && git remote add origin ../remote")
    origin.run("pre-commit install -t pre-push && git push -qu origin main")
    commit(origin, BREAK)
    origin.run(f"git checkout -q HEAD~ -- {PRICING} && {HARMLESS}")
    refused = origin.shell("git push")
    assert refused.returncode and f"differs from the commits in {PRICING}" in refused.stdout
    origin.run("git reset -q")  # pre-commit now sets the fix aside
    refused = origin.shell("git push")
    assert refused.returncode and "test: failed: tests/test_pricing.py" in refused.stdout
    origin.run("git commit -qam Fix && git push -q")
    origin.run("git branch other $(git commit-tree -p HEAD -m Other HEAD~^{tree})")
    commit(origin, PROSE)
    assert "Not judged, if pushed too: other" in origin.run("git push origin main other")
