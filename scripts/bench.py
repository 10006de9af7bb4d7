"""Measures what docs/figures.md reports. Usage: python -m scripts.bench [FOLDER OF REAL TRANSCRIPTS]"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from scripts.latency import Timed, fill_transcript, measure, play_round, python_project, start_session

ROUNDS = 15
LONG_SESSION_CALLS = 10_000
VERIFY = [sys.executable, "-m", "verifier"]


@contextlib.contextmanager
def session_with(files: int = 200, megabytes: float = 0.6) -> Iterator[Timed]:
    with tempfile.TemporaryDirectory() as scratch:
        session = start_session(Path(scratch).resolve(), python_project(files))
        fill_transcript(session, megabytes)
        yield session


def after_many_calls(session: Timed) -> dict[str, float]:
    session.is_in_process = True
    for _ in range(LONG_SESSION_CALLS // 3):
        play_round(session)
    session.is_in_process = False
    size = (session.root / ".git/verifier/ledger.db").stat().st_size
    return measure(session, ROUNDS) | {"ledger MB": round(size / 1e6, 1)}


def peak_megabytes(session: Timed, *arguments: str) -> int:
    process = subprocess.Popen(
        [*VERIFY, *arguments], cwd=session.root, env=session.environment, stdout=subprocess.DEVNULL
    )
    return os.wait4(process.pid, 0)[2].ru_maxrss // 1024


def memory(session: Timed) -> dict[str, float]:
    """The transcript repeats a real turn's worth of edits and checks, so that there is something to hold."""
    play_round(session)
    turn = session.transcript.read_bytes()
    with session.transcript.open("ab") as file:
        while (written := file.tell()) < 1e9:
            file.write(turn.replace(b"toolu_", b"toolu_%d" % written))
    path = str(session.transcript)
    return {
        "replay": peak_megabytes(session, "replay", path),
        "dry run": peak_megabytes(session, "--dry-run", "--transcript", path),
    }


def replay_speed(folder: Path) -> dict[str, float]:
    paths, start = list(folder.rglob("*.jsonl")), time.perf_counter()
    for path in paths:
        with path.open("rb") as file:
            for line in file:
                with contextlib.suppress(ValueError):
                    json.loads(line)
    parsed = time.perf_counter()
    subprocess.run([*VERIFY, "replay", "--json", folder], stdout=subprocess.DEVNULL, check=True)
    seconds = {"json.loads s": round(parsed - start, 1), "replay s": round(time.perf_counter() - parsed, 1)}
    return {"MB": round(sum(path.stat().st_size for path in paths) / 1e6), **seconds}


def figures(folders: list[str]) -> Iterator[tuple[str, dict[str, float]]]:
    with session_with() as session:
        yield "small", measure(session, ROUNDS)
        yield "after 10,000 calls", after_many_calls(session)
    with session_with(megabytes=100) as session:
        yield "100 MB transcript", measure(session, ROUNDS)
    with session_with(files=50_000) as session:
        yield "50,000 files", measure(session, ROUNDS)
    with session_with(megabytes=0.1) as session:
        yield "peak MB on a 1 GB transcript", memory(session)
    for folder in folders:
        yield "replay", replay_speed(Path(folder))


if __name__ == "__main__":
    for title, values in figures(sys.argv[1:]):
        print(f"{title}: {json.dumps(values)}", flush=True)
