import os
import shlex
import sys

from tests.helpers import ROOT, shell, write_files

PROBE = """
import subprocess, tests
subprocess.run('verify; claude; other; git config user.name; env | grep -i persons', shell=True, cwd='/')
"""


def test_the_users_own_installs_and_settings_reach_no_test(tmp_path):
    programs = {f"bin/{name}": f"#!/bin/sh\necho {name} ran\n" for name in ("verify", "claude", "other")}
    write_files(tmp_path, programs | {".gitconfig": "[user]\nname = Somebody\n"})
    settings = dict.fromkeys(("VERIFIER_MODE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"), "persons")
    theirs = {"HOME": str(tmp_path), "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    assert shell(shlex.join([sys.executable, "-c", PROBE]), ROOT, settings | theirs) == "other ran\n"
