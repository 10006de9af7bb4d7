"""Installs the sample projects' tools into `.tools`, once."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

TOOLS = (Path(__file__).parents[1] / ".tools").resolve()  # worktrees may share one through a link
NEWEST_CLIENT = "2.1.358"
OLDEST_CLIENT = "2.1.240"
OTHER_CLIENTS = {
    "codex": "@openai/codex@0.177.3",
    "copilot": "@github/copilot@1.0.102",
    "gemini": "@google/gemini-cli@0.72.0",
}
PYTHON_TOOLS = ("pytest==9.*", "ruff==0.17.*", "mypy==2.*")
NODE_TOOLS = ("vitest@3", "vite@7", "typescript@5", "oxlint@1")
PYTHON_EXTRAS = ("pytest==9.*", "pytest-cov", "pytest-xdist", "Django==5.*")  # for the tests of `verify prove`
OTHER_RUNNERS = ("mocha@11", "turbo@2", "pnpm@9")  # kept off the sample projects' path
FORMATTERS = ("prettier@3", "@biomejs/biome@2")
MACHINES = ("git>=2.45", "zsh")  # what other people have: reftable, and another shell


def client(version: str) -> Path | None:
    return next((TOOLS / f"client-{version}").glob("node_modules/@anthropic-ai/claude-code-*/claude"), None)


def install(name: str, *commands: list[str | Path]) -> None:
    done = TOOLS / f"{name}.installed"
    if done.exists() and done.read_text("utf-8") == repr(commands):
        return
    if not shutil.which(commands[0][0]):
        print(f"{commands[0][0]} is missing, so the tests that need {name} will be skipped.")
        return
    print(f"Installing {name}", flush=True)
    for command in commands:
        subprocess.run(command, check=True)
    done.write_text(repr(commands), "utf-8")


def install_with_pip(name: str, *packages: str) -> None:
    venv = TOOLS / name
    install(name, [sys.executable, "-m", "venv", venv], [venv / "bin/pip", "install", "-qq", *packages])


def install_with_npm(name: str, *packages: str, flags: Sequence[str] = ()) -> None:
    install(name, ["npm", "install", "--silent", *flags, "--prefix", TOOLS / name, *packages])


def install_with_micromamba(name: str, *packages: str) -> None:
    install(name, ["micromamba", "create", "-y", "-q", "-p", TOOLS / name, "-c", "conda-forge", *packages])


def install_tools() -> None:
    install_with_pip("python", *PYTHON_TOOLS)
    install_with_pip("python-extras", *PYTHON_EXTRAS)
    install_with_pip("black", "black")
    install_with_npm("node", *NODE_TOOLS)
    install_with_npm("runners", *OTHER_RUNNERS)
    install_with_npm("formatters", *FORMATTERS)
    install_with_npm("jest", "jest@30")
    install_with_micromamba("machines", *MACHINES)
    if not shutil.which("go"):
        install_with_micromamba("go", "go-nocgo")


def install_clients() -> None:
    claudes = {
        f"client-{version}": f"@anthropic-ai/claude-code@{version}" for version in (NEWEST_CLIENT, OLDEST_CLIENT)
    }
    for name, package in (claudes | OTHER_CLIENTS).items():
        install_with_npm(name, package, flags=["--ignore-scripts"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", action="store_true", help="the hosts' real clients too")
    options = parser.parse_args()
    TOOLS.mkdir(exist_ok=True)
    install_tools()
    if options.clients:
        install_clients()


if __name__ == "__main__":
    main()
