"""Installs the locked dependencies, and the `verify` command, into the plugin's data folder."""

import contextlib
import importlib.util
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from hooks.faults import SetupError, log_path
from verifier.system import BATCH_SUFFIX, PROGRAMS_FOLDER

DEADLINE_S = 90
RETRY_AFTER_S = 15 * 60
MAX_CAUSE_CHARS = 200
PIP_SOURCES = (".index-url=", ".no-index=")
# Settings meant for the user's own environments, which would refuse an install into a plain folder.
PIP_OVERRIDES = {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0", "PIP_ROOT": "", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
PIP_OPTIONS = ("--no-compile", "--no-input", "--retries=2", "--prefix=")  # pip refuses a prefix beside a target


def install(lock: str, folder: str, data: str, *, retry: bool) -> None:
    """Make `folder` hold what `lock` lists. Without `retry`, a recent failure is only repeated."""
    deadline = time.monotonic() + DEADLINE_S
    target = Path(folder)
    failure = Path(f"{folder}.failed")
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(Path(data, "install.lock")):
        if target.is_dir():
            return
        if not retry and is_recent(failure):
            raise SetupError(failure.read_text("utf-8"))
        remove_old_sets(target.parent)
        try:
            with tempfile.TemporaryDirectory(prefix=".", dir=target.parent, ignore_cleanup_errors=True) as work:
                # The folder appears whole or not at all, so its presence is the mark that it is ready.
                Installer(Path(work), Path(log_path(data)), deadline).install(lock).rename(target)
        except SetupError as error:
            failure.write_text(str(error), "utf-8")
            raise


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """SQLite's file lock works on every platform, waits with a deadline and dies with its process."""
    with contextlib.closing(sqlite3.connect(path, timeout=DEADLINE_S)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


def is_recent(failure: Path) -> bool:
    return failure.exists() and time.time() - failure.stat().st_mtime < RETRY_AFTER_S


def remove_old_sets(parent: Path) -> None:
    """Remove all but the newest set, which sessions from before an update are still using."""
    for failure in parent.glob("*.failed"):
        failure.unlink()
    for old in sorted(parent.glob("[!.]*"), key=os.path.getmtime)[:-1]:
        old.rename(parent / f".{old.name}.{os.getpid()}")  # half a set must never look ready
    for leftover in parent.glob(".*"):
        shutil.rmtree(leftover, ignore_errors=True)


class Installer:
    """Runs uv or pip in a scratch folder, where no project's settings apply."""

    def __init__(self, work: Path, log: Path, deadline: float) -> None:
        self.work = work
        self.log = log
        self.deadline = deadline
        log.write_bytes(b"")

    def install(self, lock: str) -> Path:
        uv = shutil.which("uv")
        if uv and not self.pip_has_its_own_index():
            try:
                return self.install_with([uv, "pip", "install", "--python", sys.executable], lock)
            except SetupError:  # uv reads none of pip's certificate or proxy settings
                if time.monotonic() > self.deadline:
                    raise
        return self.install_with([*self.pip(), "install", *PIP_OPTIONS], lock)

    def install_with(self, command: list[str], lock: str) -> Path:
        packages = Path(tempfile.mkdtemp(dir=self.work))
        self.run([*command, "--no-deps", "--target", str(packages), "--requirement", lock])
        return packages

    def pip_has_its_own_index(self) -> bool:
        if "PIP_INDEX_URL" in os.environ or "PIP_NO_INDEX" in os.environ:
            return True
        listing = [sys.executable, "-I", "-m", "pip", "config", "list"]  # never logged: it shows passwords
        settings = subprocess.run(listing, capture_output=True, timeout=DEADLINE_S).stdout
        return any(source.encode() in settings for source in PIP_SOURCES)

    def pip(self) -> list[str]:
        with contextlib.suppress(SetupError):
            self.run([sys.executable, "-I", "-m", "pip", "--version"])
            return [sys.executable, "-I", "-m", "pip"]
        if not importlib.util.find_spec("ensurepip"):
            raise SetupError(f"{sys.executable} has neither pip nor venv: install uv, or python3-venv")
        venv = self.work / "venv"
        self.run([sys.executable, "-I", "-m", "venv", str(venv)])
        return [str(venv / PROGRAMS_FOLDER / "python"), "-I", "-m", "pip"]

    def run(self, command: list[str]) -> None:
        with self.log.open("ab", buffering=0) as log:
            log.write(os.fsencode(f"$ {shlex.join(command)}\n"))
            try:
                subprocess.run(
                    command,
                    cwd=self.work,
                    env=os.environ | PIP_OVERRIDES,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    timeout=self.deadline - time.monotonic(),
                    check=True,
                )
            except subprocess.TimeoutExpired:
                raise SetupError(f"not done within {DEADLINE_S} s; is the package index reachable?") from None
            except subprocess.CalledProcessError:
                last_line = self.log.read_text("utf-8", "replace").strip().splitlines()[-1]
                raise SetupError(last_line[:MAX_CAUSE_CHARS]) from None


def write_command(path: str, launch_script: str, data: str) -> None:
    """The agent's shell has neither plugin variable, so both folders are written into the script."""
    script = f'#!/bin/sh\nCLAUDE_PLUGIN_DATA={shlex.quote(data)} exec sh {shlex.quote(launch_script)} verify "$@"\n'
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = Path(data, f"verify.{os.getpid()}")
    draft.write_bytes(os.fsencode(script))
    draft.chmod(0o755)
    draft.replace(path)
    if BATCH_SUFFIX:  # for an agent whose shell is PowerShell
        launch_command = os.path.normpath(Path(launch_script).with_suffix(BATCH_SUFFIX))
        lines = ["@echo off", "setlocal", f'set "CLAUDE_PLUGIN_DATA={data}"', f'call "{launch_command}" verify %*']
        Path(path + BATCH_SUFFIX).write_text("\n".join(lines), "oem")
