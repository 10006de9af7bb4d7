"""Usage: python -m tests.wine [PYTEST'S OPTIONS]"""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.install_windows import PYTHON, WHEELS, WINDOWS
from tests.helpers import ROOT
from tests.wine.git_server import serve_git

NO_STREAMS = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


@contextlib.contextmanager
def running_wine():
    """Its services would hold the streams of the first program open for ever."""
    os.environ.update(WINEPREFIX=str(WINDOWS / "prefix"), WINEDEBUG="-all")
    (WINDOWS / "prefix").mkdir(exist_ok=True)
    subprocess.run(["wineserver", "--persistent"], **NO_STREAMS)
    try:
        subprocess.run(["wine", "winecfg", "-v", "win10"], **NO_STREAMS, check=True)
        yield
    finally:
        subprocess.run(["wineserver", "--kill"])  # only the programs of this prefix


def run_tests(scratch, options):
    with serve_git(scratch) as git_variables:
        variables = {
            "WINEPATH": f"Z:{scratch};Z:{PYTHON.parent}",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": f"Z:{WHEELS}",
            **git_variables,
        }
        command = ["wine", PYTHON, "-m", "pytest", "tests/windows", f"--basetemp=Z:{scratch}/tests", *options]
        # Windows Python cannot start on a terminal or a file of Linux, only on pipes.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, cwd=ROOT, env=os.environ | variables, errors="replace", **pipes) as tests:
            for line in tests.stdout:
                print(line, end="", flush=True)
        return tests.returncode


with tempfile.TemporaryDirectory(prefix="wine-") as folder, running_wine():
    status = run_tests(Path(folder).resolve(), sys.argv[1:])
sys.exit(status)
