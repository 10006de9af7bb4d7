import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
FIXTURES = ROOT / "fixtures"
# Python would take a file for unchanged that is rewritten within a second at the same size.
NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}
IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Test"), ("EMAIL", "test@example.com"))
}


def write_files(root, files):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(errors="surrogateescape"))
        if content.startswith("#!"):
            path.chmod(0o755)


def load_yaml(path):
    return yaml.load(path.read_text("utf-8"), yaml.CSafeLoader)


def sample(name):
    """A sample project's files and named edits."""
    return load_yaml(FIXTURES / f"projects/{name}.yaml")


def shell(command, folder, environment=None):
    done = subprocess.run(["bash", "-ec", command], cwd=folder, env=environment, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def flags_in(help):
    """Those that start a line, with their other spellings."""
    starts = re.findall(r"(?m)^(?:\t| {1,8})(-\S.*?)(?: {2,}|$)", help)
    flags = {flag for start in starts for flag in re.findall(r"(?:^|, ?)(--?[A-Za-z](?:[\w.-]*\w)?)", start)}
    return flags - {"-h", "--help", "--version"}


def copy_as_released(copy):
    """The project as a marketplace would deliver it: no virtual environment, no caches."""
    for name in shell("git ls-files -z --cached --others --exclude-standard", ROOT).split("\0"):
        if (ROOT / name).is_file() and not name.startswith(("tests/", "fixtures/")):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    shell("git init -qb main && git add -A && git commit -qm release", copy, os.environ | IDENTITY)
    return copy
