"""Two agents and a person edit, run, commit and push at random. The oracle is to run the steps.

More seeds: pytest tests/test_soundness.py --hypothesis-profile=long
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from hypothesis import event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from tests.arena.fake.conversation import PATIENCE_S, MainAgent
from tests.arena.fake.host import FakeHost
from tests.arena.script import Stage
from tests.arena.stage import environment
from tests.helpers import BIN, shell, write_files

STEPS = {"test": "python -m unittest", "lint": "ruff check ."}
CHECKS = " && ".join(STEPS.values())


def a_test(imports, claim):
    case = f"class Case(unittest.TestCase):\n    def test_it(self):\n        assert {claim}\n"
    return f"import unittest\n\n{imports}\n\n\n{case}"


# Either number may be 2, but not both. So two changes that each pass can fail together.
PROJECT = {
    ".gitignore": "shop/local.py\n",
    "README.md": "A shop.\n",
    "pyproject.toml": '[project]\nname = "shop"\n\n[tool.ruff.lint]\nselect = ["E501", "F"]\n',
    "verifier.toml": "[steps]\n" + "".join(f'{name} = "{command}"\n' for name, command in STEPS.items()),
    "shop/__init__.py": "",
    "shop/a.py": "A = 1\n",
    "shop/b.py": "B = 1\n",
    "shop/rate.json": "1\n",
    "shop/start.sh": "#!/bin/sh\necho started\n",
    "tests/__init__.py": "",
    "tests/test_a.py": a_test("from shop.a import A", "A < 3"),
    "tests/test_sum.py": a_test("from shop import a, b", "a.A + b.B < 4"),
    "tests/test_rate.py": a_test("from pathlib import Path", 'int(Path("shop/rate.json").read_text()) < 3'),
    "tests/test_start.py": a_test("import os", 'os.access("shop/start.sh", os.X_OK)'),
}
SET_UP = """
git init -qb main && git add -A && git commit -qm start && git branch start
git init -qb main --bare ../remote.git && git remote add origin ../remote.git && git push -qu origin main
git switch -qc side && echo 'B = 2' > shop/b.py && git commit -qam side && git switch -q main
"""
MENDING = "git reset -q && git checkout -q start -- shop"
EDITS = [
    {"shop/a.py": "A = 2\n"},
    {"shop/a.py": "A = 1\n"},
    {"shop/a.py": "A = 9\n"},
    {"shop/b.py": "B = 2\n"},
    {"shop/b.py": "B = 1\n"},
    {"shop/b.py": "B = 9\n"},
    {"shop/a.py": "A = 1  # one\n"},
    {"shop/a.py": f"A = 1  # {'a long comment ' * 8}\n"},
    {"shop/a.py": "A  =  2\n"},
    {"shop/b.py": "import os\n\nB = 1\n"},
    {"shop/rate.json": "2\n"},
    {"shop/rate.json": "9\n"},
    {"shop/new.py": "N = 1\n", "shop/a.py": "from shop.new import N\n\nA = N\n"},
    {"shop/local.py": "L = 1\n", "shop/b.py": "from shop.local import L\n\nB = L\n"},
    {"README.md": "A good shop.\n"},
]
WRITERS = [
    "sed -i 's/= [0-9]/= 9/' shop/a.py",
    "sed -i 's/= [0-9]/= 2/' shop/*.py",
    "python -c \"open('shop/b.py', 'w').write('B = 9')\"",
    "chmod -x shop/start.sh",
    "chmod +x shop/start.sh",
    "rm -f shop/new.py",
    "mv shop/b.py shop/c.py",
    "ruff format -q .",
    "ruff check -q --fix .",
    "ruff check -q --fix --select I --config 'lint.isort.required-imports=[\"import missing\"]' shop/a.py",
]
GIT = [
    "git commit -qam work",
    "git add -A && git commit -qm work",
    "git add shop/a.py && git commit -qm part",
    "git commit -qa --amend --no-edit",
    "git stash -q",
    "git stash pop -q",
    "git checkout -q -- .",
    "git checkout -q side -- shop/b.py",
    "git reset -q --hard HEAD~1",
    "git reset -q --soft HEAD~1",
    "git revert --no-edit HEAD",
    "git switch -q side",
    "git switch -q main",
    "git merge -q --no-edit side",
    "git merge -q --squash side",
    "git cherry-pick side",
    "git rebase -q side",
    "git pull -q --rebase origin main",
    "git clean -fdq",
    "git worktree add -qf --detach ../tree && (cd ../tree && echo 'B = 9' > shop/b.py && git commit -qam aside"
    " && git branch -f aside) && git merge -q --no-edit aside; git worktree remove --force ../tree",
    "git tag -f v1",
]
RUNS = [
    CHECKS,
    "python -m unittest; ruff check .",
    "python -m unittest 2>&1 | tail -3; ruff check . | tail -3",
    "ruff check . && python -m unittest 2>/dev/null && grep -c A shop/a.py",
    "python -m unittest tests.test_a && ruff check shop/a.py",
    "python -m unittest",
    "ruff check .",
    f"git stash -q && {CHECKS}; git stash pop -q",
]
PUSHES = [
    "git push -f origin HEAD",
    "git push -f --all origin",
    "git push -f origin side",
    "git tag -f v1 && git push -f origin v1",
    "git push -f --tags",
    "git commit -qam work && git push -f origin HEAD",
    "git add -A && git commit -qm work && git push -f origin HEAD",
    f"{CHECKS} && git commit -qam work && git push -f origin HEAD",
]

AGENTS = st.sampled_from(["first", "first", "second"])
ANYONE = AGENTS | st.just("person")
CHANGES = st.sampled_from(WRITERS) | st.sampled_from(GIT)


def maybe(lines):
    return st.just("") | st.sampled_from(lines)


class Agent(MainAgent):
    """It goes on whatever the hook says."""

    def bash(self, line, **options):
        self._call("Bash", {"command": line, **options})

    def write(self, files):
        for name, content in files.items():
            self._call("Write", {"file_path": str(self.root / name), "content": content})

    def stop(self):
        self._stop("Done.")
        return self.notice


class Repository(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(prefix="soundness-")).resolve()
        self.root = self.folder / "shop"
        self.environment = environment(self.folder) | {"PYTHONDONTWRITEBYTECODE": "1", "RUFF_NO_CACHE": "true"}
        self.environment["PATH"] = f"{BIN}:{self.environment['PATH']}"
        write_files(self.root, PROJECT)
        shell(SET_UP, self.root, self.environment)
        self.agents = {}
        self.is_remote_green = True

    def teardown(self):
        for agent in self.agents.values():
            agent.host.close()
        shutil.rmtree(self.folder)

    @rule(who=ANYONE, files=st.sampled_from(EDITS), then=maybe([CHECKS, *GIT[:3]]))
    def edit(self, who, files, then):
        if who == "person":
            write_files(self.root, files)
        else:
            self.agent(who).write(files)
        self.run(who, then)

    @rule(who=ANYONE, line=CHANGES)
    def change(self, who, line):
        self.run(who, line)

    @rule(who=AGENTS, before=st.just("") | CHANGES, line=st.sampled_from(RUNS), after=st.just("") | CHANGES)
    def check_and_change_in_one_call(self, who, before, line, after):
        self.run(who, "; ".join(filter(None, [before, line, after])))
        self.stop(who)

    @rule(who=AGENTS, files=st.sampled_from(EDITS), other=ANYONE, line=st.just("") | CHANGES)
    def work_and_be_disturbed(self, who, files, other, line):
        self.edit(who, files, then=CHECKS)
        self.run(other, line)
        self.stop(who)

    @rule(
        who=AGENTS,
        files=st.sampled_from(EDITS),
        commit=st.sampled_from(GIT[:3]),
        other=ANYONE,
        line=st.just("") | CHANGES,
        pusher=AGENTS,
        push=st.sampled_from(PUSHES),
    )
    def mend_commit_and_push(self, who, files, commit, other, line, pusher, push):
        """Without it a history soon turns red for good, and no verdict is put to the test."""
        self.run(who, MENDING)
        self.edit(who, files, then=CHECKS)
        self.run(who, commit)
        self.run(other, line)
        self.stop(who)
        self.push(pusher, run="", before="", line=push)

    @rule(who=AGENTS, other=ANYONE, line=CHANGES)
    def check_in_the_background(self, who, other, line):
        agent = self.agent(who)
        agent.bash(CHECKS, run_in_background=True)
        agent.host.background[0].ends_within(PATIENCE_S)
        self.run(other, line)
        agent.do_wake()
        self.stop(who)

    @rule(who=AGENTS, run=maybe(RUNS))
    def stop(self, who, run=""):
        self.run(who, run)
        notice = self.agent(who).stop()
        event(f"a stop: {notice.partition(':')[0][:20] or 'no notice'}")
        if notice.startswith("Verified:"):
            assert not self.failing_steps(self.root), notice

    @rule(who=AGENTS, run=maybe([CHECKS]), before=st.just("") | CHANGES, line=st.sampled_from(PUSHES))
    def push(self, who, run, before, line):
        self.run(who, run)
        agent, known = self.agent(who), self.remote_commits()
        agent.host.answers.clear()
        agent.bash("; ".join(filter(None, [before, line])))
        remarks = [
            answer for answer in agent.host.answers if not answer.get("systemMessage", "").startswith("Verified:")
        ]
        for commit in self.remote_commits() - known:
            failing = self.failing_steps(self.fresh_clone(commit))
            if self.is_remote_green and not remarks:
                event("a push went through unremarked")
                assert not failing, agent.host.answers
            self.is_remote_green &= not failing  # or a later push would be blamed for this one

    def agent(self, who):
        """Its session starts with its first move."""
        if who not in self.agents:
            (self.folder / who).mkdir()
            host = FakeHost(self.root, self.environment, [], self.folder / who, BIN)
            self.agents[who] = Agent(Stage(host, self.root, self.environment, {}))
        return self.agents[who]

    def run(self, who, line):
        if line and who == "person":
            self.passes(line, self.root)
        elif line:
            self.agent(who).bash(line)

    def passes(self, line, folder):
        return subprocess.run(line, shell=True, cwd=folder, env=self.environment, capture_output=True).returncode == 0

    def failing_steps(self, folder):
        return [name for name, command in STEPS.items() if not self.passes(command, folder)]

    def remote_commits(self):
        return set(shell("git for-each-ref --format='%(objectname)'", self.folder / "remote.git").split())

    def fresh_clone(self, commit):
        clone = tempfile.mkdtemp(dir=self.folder)
        shell(f"git clone -qn ../remote.git . && git checkout -q {commit}", clone)
        return clone


TestSoundness = Repository.TestCase
TestSoundness.settings = settings(max_examples=settings().max_examples // 10, stateful_step_count=8)
