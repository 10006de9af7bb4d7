"""Times `verify prove` against a plain run of the tests that it needed.

Usage: python -m scripts.bench_proof CHECKOUT@BASE..., each a project whose tests can run as it stands.
"""

import contextlib
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from checks.paths import relative
from checks.proof.invocation import invocations
from verifier.cli.asking import Asking
from verifier.prove.green import Green
from verifier.prove.prover import Prover
from verifier.prove.scratch import scratch_folder
from verifier.subjects.changed_files import ChangedFiles

ROUNDS = 5


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def plain_command(green: Green) -> str:
    """The test tool alone, without the linters that its step may run too."""
    step = green.runner.step
    tool = next(iter(invocations(step, green.runner.projects)), None)
    if not tool:  # a script of the project's own
        return f"cd {shlex.quote(step.folder)} && {step.command}"
    words = [*tool.words, "-count=1"] if step.type == "go" else list(tool.words)  # a cached result is no run
    if all(pick.files for pick in green.picks):
        files = [f"./{relative(path, tool.folder)}" for pick in green.picks for path in pick.files]
        words += map(shlex.quote, dict.fromkeys(map(os.path.dirname, files)) if step.type == "go" else files)
    else:
        words += tool.operands
    return f'cd {shlex.quote(tool.folder)} && PATH="$PWD/node_modules/.bin:$PATH" && {" ".join(words)}'


def plain_commands(root: str, base: str) -> list[str]:
    """It proves the change once, which also fills the tools' caches."""
    asking, commands = Asking(root, base), []
    files = ChangedFiles(asking.evaluation, asking.stop)
    for step in files.proof_steps():
        with scratch_folder() as folder:
            prover = Prover(*files.project_of(step), files.read(root), folder, keep_waiting=lambda stage: True)
            prover.prove()
        if prover.green:
            commands.append(plain_command(prover.green))
    return commands


def cost_of(command: str) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)


def figures(root: str, base: str) -> dict[str, float]:
    with contextlib.chdir(root):
        commands = {
            "plain": "\n".join(plain_commands(root, base)),
            "prove": shlex.join([str(Path(sys.executable).with_name("verify")), "prove", "--base", base]),
        }
        if subprocess.run(commands["plain"], shell=True, capture_output=True).returncode:
            sys.exit(f"The plain run fails, so the times mean nothing: {commands['plain']}")
        rounds = [{name: cost_of(command) for name, command in commands.items()} for _ in range(ROUNDS)]
    seconds = {name: statistics.median(each[name].seconds for each in rounds) for name in commands}
    cpu = {name: statistics.median(each[name].cpu_seconds for each in rounds) for name in commands}
    return {
        "plain s": round(seconds["plain"], 2),
        "prove s": round(seconds["prove"], 2),
        "times": round(seconds["prove"] / seconds["plain"], 1),
        "times the CPU": round(cpu["prove"] / cpu["plain"], 1),
    }


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        checkout, _, since = argument.rpartition("@")
        folder = Path(checkout).resolve()
        print(f"prove, {folder.name} since {since}: {json.dumps(figures(str(folder), since))}", flush=True)
