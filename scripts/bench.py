"""Times each hook and command on small and large inputs. Usage: python -m scripts.bench [INPUT ...]

A figure is CPU time, with that of git, as a multiple of `python -I -c pass`. It is the median of a few rounds.
"""

import itertools
import os
import shlex
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scripts.bench_inputs import INPUTS, PROVED_CODE, PROVING_TEST, PYTHON_CHECKS, Input
from scripts.in_process import run_hook
from scripts.rehearsal import Rehearsal, call_of, is_block, launcher_of

PLUGIN = Path(__file__).parents[1]
METER = Path(__file__).with_name("meter.py")
ROUNDS = 3
BARE_STARTS = 15
CALLS_IN_A_TURN = 20
COMMANDS = ("--dry-run", "status", "report --base origin/main", "log", "stats", "detect", "replay ../transcript.jsonl")
SET_UP_COMMANDS = ("doctor", "wrong", "off", "on", "init")
GIT = "git -c user.name=Bench -c user.email=bench@example.invalid -c gc.auto=0"


class Cost(NamedTuple):
    cpu_seconds: float
    peak_kilobytes: float


class Bench(Rehearsal):
    """A session against the plugin's launcher, in which each hook and command is metered."""

    def __init__(self, scratch: Path, given: Input) -> None:
        self.given = given
        self.log = scratch / "costs.log"
        self.edits = 0
        self.is_in_process = False
        variables = {"HOME": str(scratch), "CLAUDE_PLUGIN_DATA": str(scratch / "data")}
        variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        super().__init__(self._metered(launcher_of(PLUGIN)), scratch / "project", variables)
        self.transcript = scratch / "transcript.jsonl"
        (scratch / "output").write_text(given.output, "utf-8")

    def set_up(self) -> None:
        for name, content in self.given.files().items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(content, "utf-8")
        self.commit_all()
        self.run("git branch -M main && git init -q --bare ../remote.git && git remote add origin ../remote.git")
        self.run("git push -qu origin main")
        self.run("sleep 1 && git status")  # git reads again every file that is as young as its index
        self.fire("SessionStart", source="startup")
        self.prompt()
        self._fill_transcript()
        self.stop("I have read it.")
        self._play_earlier_calls()
        self.lap()

    def play_sweep(self) -> Iterator[str]:
        """Yield the name of each action once it is done, as `play_round` does."""
        self.prompt()
        self.lap()
        self.bash(self.given.sweep)
        yield "The call that changes all"
        self.stop()
        yield "The stop after it"

    def play_round(self) -> Iterator[str]:
        self.fire("SessionStart", source="resume")
        yield "Session start"
        self.prompt()
        yield "Prompt"
        self.bash("git log --oneline | head")
        yield "Read-only call"
        self.stop("It is a shop.")
        yield "Stop, nothing changed"
        self.prompt()
        self.lap()
        self._edit()
        yield "Edit call"
        self._stop_and_expect(block=True)
        yield "Stop that is blocked"
        self.bash(self.given.checks, instead="cat ../output")
        yield "Check call"
        self._stop_and_expect(block=False)
        yield "Stop that passes"
        self.run(f"{GIT} commit -qm Edit {self.given.edited_file}")
        self.bash("git push", instead="true")
        yield "Push call"
        for command in COMMANDS:
            self._verify(command)
            yield f"`verify {command.split()[0]}`"
        self.run(self._metered("exec git status"))
        yield "`git status`, to compare"

    def play_commands_that_run_steps(self) -> Iterator[str]:
        """For a project whose checks can really be run."""
        self.write(self.given.edited_file, PROVED_CODE)
        self.write("tests/test_double.py", PROVING_TEST)
        self.lap()
        self._verify("")
        yield "`verify`, all steps owed"
        if self.given.is_proved:
            self._verify("prove")
            yield "`verify prove`"
        self.run(f"git add -A && {GIT} commit -qm Double")
        self._verify("commits --base origin/main")
        yield "`verify commits`, nothing left to run"
        self.run(self._metered(self.given.checks))
        yield "The steps alone, to compare"

    def play_set_up_commands(self) -> Iterator[str]:
        for command in SET_UP_COMMANDS:
            self._verify(command)
            yield f"`verify {command}`"

    def bare_start(self) -> float:
        seconds = []
        for _ in range(BARE_STARTS):
            self.run(self._metered(f"exec {shlex.quote(sys.executable)} -I -c pass"))
            seconds.append(self.lap().cpu_seconds)
        return statistics.median(seconds)

    def lap(self) -> Cost:
        """What was metered since the last lap: the times added up, and the highest peak."""
        costs = [Cost(*map(float, line.split())) for line in self.log.read_text("utf-8").splitlines()]
        self.log.unlink()
        return Cost(sum(cost.cpu_seconds for cost in costs), max(cost.peak_kilobytes for cost in costs))

    def deliver(self, event: str, payload: str) -> str:
        if self.is_in_process:
            return run_hook(payload, self.root, self.environment)
        output = super().deliver(event, payload)
        if "Verifier error" in output:
            sys.exit(f"A hook failed, so the times mean nothing: {output}")
        return output

    def run(self, command: str) -> None:
        self.shell(command).check_returncode()

    def _edit(self) -> None:
        self.edits += 1
        self.write(self.given.edited_file, self.given.edit.format(self.edits))

    def _stop_and_expect(self, *, block: bool) -> None:
        # The same words from the launcher and from this process would pass for one event that came twice.
        answer = self.stop(f"Edit {self.edits} is done. All tests pass.")
        if is_block(answer) != block:
            sys.exit(f"A verdict was wrong, so the times mean nothing: {answer}")

    def _verify(self, arguments: str) -> None:
        done = self.shell(self._metered(f"exec ../data/bin/verify {arguments}"))
        if done.returncode not in (0, 1):
            sys.exit(f"`verify {arguments}` failed: {done.stderr}")

    def _fill_transcript(self) -> None:
        while self.transcript.stat().st_size < self.given.transcript_megabytes * 1e6:
            call = call_of("Read", file_path=str(self.root / self.given.edited_file))
            self.transcribe("PreToolUse", call)
            self.transcribe("PostToolUse", call | {"tool_response": {"stdout": "a line of code\n" * 400}})

    def _play_earlier_calls(self) -> None:
        self.is_in_process = True
        for _ in range(self.given.earlier_calls // CALLS_IN_A_TURN):
            self.prompt()
            for _ in range(CALLS_IN_A_TURN // 2):
                self._edit()
                self.bash(self.given.checks, instead="cat ../output")
            self._stop_and_expect(block=False)
        self.is_in_process = False

    def _metered(self, command: str) -> str:
        return shlex.join([sys.executable, "-IS", str(METER), str(self.log), command])


def measure(given: Input) -> dict[str, str]:
    """One column of the table."""
    costs: dict[str, list[Cost]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), given)
        bench.set_up()
        unit = bench.bare_start()
        plays = [bench.play_round() for _ in range(ROUNDS)]
        if given.sweep:
            plays.insert(0, bench.play_sweep())
        if given.checks == PYTHON_CHECKS:
            plays.append(bench.play_commands_that_run_steps())
        plays.append(bench.play_set_up_commands())
        for play in plays:
            for action in play:
                costs[action].append(bench.lap())

    column = {}
    for action, rounds in costs.items():
        column[action] = f"{statistics.median(cost.cpu_seconds for cost in rounds) / unit:.1f}"
    peak_kilobytes = max(cost.peak_kilobytes for rounds in costs.values() for cost in rounds)
    return column | {"Highest peak, MB": f"{peak_kilobytes / 1024:.0f}", "A bare start, ms": f"{unit * 1000:.0f}"}


def main(names: list[str]) -> None:
    if unknown := set(names) - INPUTS.keys():
        sys.exit(f"No such input: {', '.join(sorted(unknown))}. There are: {', '.join(INPUTS)}.")
    columns = {}
    for name in names or INPUTS:
        print(f"Measuring {name}", file=sys.stderr, flush=True)
        columns[name] = measure(INPUTS[name])
    print(f"| | {' | '.join(columns)} |")
    print("|---" * (len(columns) + 1) + "|")
    fullest_first = sorted(columns.values(), key=len, reverse=True)
    for action in dict.fromkeys(itertools.chain.from_iterable(fullest_first)):
        print(f"| {action} | {' | '.join(column.get(action, '') for column in columns.values())} |")


if __name__ == "__main__":
    main(sys.argv[1:])
