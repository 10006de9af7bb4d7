"""A session that is played against the real hook, without the client."""

import json
import os
import re
import shlex
import subprocess

from scripts.in_process import run_hook
from scripts.rehearsal import Rehearsal
from scripts.rehearsal import is_block as is_block
from tests.helpers import BIN as BIN
from tests.helpers import IDENTITY, NO_BYTECODE, sample, write_files
from tests.isolation import NO_SYSTEM_GIT_SETTINGS

HOOK = f"{shlex.quote(str(BIN / 'verify'))} hook"
PRICING = "shop/pricing.py"
CHECKS = "pytest -q && ruff check ."


class Session(Rehearsal):
    """Events go to the hook in the test's own process. Any other `hook` than HOOK is started by the shell."""

    def __init__(self, root, home, hook=HOOK):
        path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
        own = {"PATH": path, "HOME": str(home), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        super().__init__(hook, root, own | NO_BYTECODE | IDENTITY | NO_SYSTEM_GIT_SETTINGS, home)
        self.home = home
        self.ledger = root / ".git/verifier/ledger.db"

    @classmethod
    def in_sample(cls, folder, files=None, hook=HOOK):
        (folder / "home").mkdir(exist_ok=True)
        write_files(folder / "shop", sample("python")["files"] | (files or {}))
        session = cls(folder / "shop", folder / "home", hook)
        session.run("git init -qb main && git add -A && git commit -qm start")
        return session

    def deliver(self, event, payload):
        if self.hook == HOOK:
            return run_hook(payload, self.root, self.environment)
        return super().deliver(event, payload)

    def run(self, command):
        """As the person."""
        done = self.shell(command)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def verify(self, *arguments, **variables):
        argv, environment = [BIN / "verify", *arguments], self.environment | variables
        return subprocess.run(argv, cwd=self.root, env=environment, capture_output=True, errors="replace")

    def report(self, *arguments):
        return json.loads(self.verify(*arguments, "--json").stdout)

    def change(self, name=PRICING, **fields):
        """A change to the code that breaks nothing."""
        text = (self.root / name).read_text() if (self.root / name).exists() else ""
        return self.write(name, f"{text}\n\nEXTRA_{len(text)} = 1\n", **fields)

    def break_vat(self):
        _, old, new = sample("python")["edits"]["bug"]
        self.write(PRICING, (self.root / PRICING).read_text().replace(old, new))


InProcessSession = Session


def is_fault(answer):
    return list(answer) == ["systemMessage"] and answer["systemMessage"].startswith("Verifier error")


def is_verified(answer):
    return list(answer) == ["systemMessage"] and bool(re.fullmatch(r"Verified: .*[^.]", answer["systemMessage"]))


def is_in_part(answer):
    return list(answer) == ["systemMessage"] and answer["systemMessage"].startswith("Verified in part: ")
