"""A seeded property: neither a proof nor a command that only reads changes a byte or a mode of the user's."""

import hashlib
import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import shell
from verifier.git.copies import MAX_COPIED_BYTES, MAX_UNTRACKED_FILES

VERIFY = str(Path(sys.executable).with_name("verify"))
READING_COMMANDS = ("--dry-run", "report", "status", "detect", "doctor", "log", "stats")
VENV = f"{shlex.quote(sys.executable)} -m venv --without-pip"
# What each feature does in the project's folder, and a file that the old code then spoils. `$OUT` is elsewhere.
FEATURES = {
    "own environment": (f"{VENV} .", "pyvenv.cfg"),
    "environment": (f"{VENV} .venv", ".venv/pyvenv.cfg"),
    "link to a file": ("echo 1 > $OUT/rows && ln -s $OUT/rows rows.db", "rows.db"),
    "link to a folder": ("mkdir $OUT/data && echo 1 > $OUT/data/rows && ln -s $OUT/data data", "data/rows"),
    "absolute link within": ('echo 1 > real.db && ln -s "$PWD/real.db" alias.db', "alias.db"),
    "link to the parent": ("echo 1 > $OUT/../above && ln -s $OUT/.. up", "up/above"),
    "source behind a link": ("mv shop/util $OUT/util && ln -s $OUT/util shop/util", "shop/util/notes.txt"),
    "large file": (f"dd of=large.db bs=1 seek={MAX_COPIED_BYTES + 1} count=0 < /dev/null", "large.db"),
    "many files": (f"mkdir many.db && cd many.db && seq {MAX_UNTRACKED_FILES + 1} | xargs touch", "many.db/1"),
    "workspace link": ("mkdir node_modules && ln -s ../shop node_modules/shop", "node_modules/shop/work.py"),
    "read-only folder": ("mkdir fixed && echo 1 > fixed/rows && chmod 555 fixed", "fixed/rows"),
    "submodule": (
        "git init -q $OUT/lib && echo 1 > $OUT/lib/rows && git -C $OUT/lib add . && git -C $OUT/lib commit -qm rows"
        " && git -c protocol.file.allow=always submodule -q add $OUT/lib part && git commit -qm part",
        "part/rows",
    ),
}
OLD_CODE = """\
import os

def work():
    for path in filter(os.path.exists, {spoiled!r}):
        with open(path, "w") as file:
            file.write("# spoiled")
        os.chmod(path, 0o600)
    return 0
"""
TEST = "from shop.work import work\n\ndef test_work():\n    assert work() == {}\n"


def survey(folder):
    """Each path's mode, and its content or where it leads. The ledger is ours."""
    found = {}
    for parent, folders, files in os.walk(folder):
        if parent.endswith("/.git") and "verifier" in folders:
            folders.remove("verifier")
        for path in (Path(parent, name) for name in folders + files):
            content = None
            if path.is_symlink():
                content = path.readlink()
            elif path.is_file():
                content = hashlib.sha1(path.read_bytes()).digest()
            found[path] = (path.lstat().st_mode, content)
    return found


@pytest.mark.parametrize("seed", range(4))
def test_every_byte_and_mode_stays(project, tmp_path, seed):
    chance = random.Random(seed)
    # The seeds share the features out, so that each is met, and each takes some more by chance.
    features = {*list(FEATURES)[seed::4], *chance.sample(sorted(FEATURES), 5)}
    folder = chance.choice(["", "backend/"])
    files = {
        ".gitignore": "*.db\nbin/\nlib/\nlib64\ninclude/\npyvenv.cfg\n.venv/\nnode_modules/\n",
        "pyproject.toml": "[project]\nname = 'shop'\n[tool.pytest.ini_options]\npythonpath = ['.']\n",
        "shop/work.py": OLD_CODE.format(spoiled=[FEATURES[name][1] for name in sorted(features)]),
        "shop/util/text.py": "WIDTH = 1\n",
        "shop/util/notes.txt": "mine\n",
        "tests/test_work.py": TEST.format(0),
    }
    shop = project(files={folder + name: text for name, text in files.items()})
    outside = tmp_path / "outside"
    outside.mkdir()
    for name in sorted(features):
        shell(f"OUT={shlex.quote(str(outside))}; {FEATURES[name][0]}", shop.root / folder)
    shop.write(f"{folder}shop/util/text.py", "WIDTH = 2\n")
    shop.write(f"{folder}shop/new.py", "ONE = 1\n")
    shop.write(f"{folder}shop/work.py", "from shop.new import ONE\n\ndef work():\n    return ONE\n")
    shop.write(f"{folder}tests/test_work.py", TEST.format(1))
    before = survey(tmp_path)

    proof = subprocess.run([VERIFY, "prove", "--json"], cwd=shop.root, capture_output=True, text=True, check=True)
    for command in READING_COMMANDS:
        done = subprocess.run([VERIFY, command], cwd=shop.root, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr

    assert survey(tmp_path) == before
    results = json.loads(proof.stdout)
    assert [test["without_change"] for test in results["tests"]] == ["failed"]  # so the old code did run
    assert [test["result"] for test in results["old_tests"]] == ["outdated"]
