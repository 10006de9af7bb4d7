"""`verify replay`."""

import functools
import json
import multiprocessing
import os
import signal
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from verifier import hosts
from verifier.cli import log, terminal
from verifier.cli.detect import present_policy
from verifier.entries import Ruling
from verifier.errors import VerifierError, cause_of, write_log
from verifier.git import worktrees
from verifier.judge.findings import Kind
from verifier.policy.values import Policy
from verifier.replay.turns import Replay, Turn
from verifier.values import Json

MAX_WORKERS = 4
MAX_SHARED_BYTES = 100_000_000


def run(arguments: Namespace, root: str) -> int:
    """It prints as it goes, since the turns of many sessions need not fit in memory."""
    paths = _transcripts(arguments.paths, root)
    totals = Counter(dict.fromkeys(("sessions", "stops", "with_changes", "blocked", "false_claims"), 0))
    sessions: dict[str, str] = {}
    if arguments.json:
        print('{"sessions": [', end="", flush=True)
    for number, (path, turns) in enumerate(zip(paths, _replayed(paths, present_policy(root)), strict=True)):
        reports = _counted(_without_copies(turns, sessions), totals, f"{number + 1}/{len(paths)} {path.name}")
        if arguments.json:
            _print_json(path, reports, is_first=not number)
        else:
            _print(path, reports)
        totals["sessions"] += 1
    terminal.progress("")
    if arguments.json:
        print(f'\n], "totals": {json.dumps(totals)}}}')
    else:
        terminal.say(
            f"{totals['sessions']} sessions, {totals['stops']} stops, {totals['with_changes']} with code changes."
            f" {totals['blocked']} would have been blocked, {totals['false_claims']} with a false claim."
        )
    return 0


def _transcripts(names: Sequence[str], root: str) -> list[Path]:
    paths = [] if names else [path for host in hosts.every() for path in host.transcripts.find_for_project(root)]
    for path in map(Path, names):
        if not (path.is_file() or path.is_dir()):
            raise VerifierError(f"{path} is neither a file nor a folder")
        paths += sorted(filter(_is_a_sessions_own, path.rglob("*.jsonl"))) if path.is_dir() else [path]
    if not paths:
        folders = ", ".join(str(host.transcripts.folder()) for host in hosts.every())
        where = " or ".join(names) or f"{folders} for this project"
        raise VerifierError(f"no transcript found in {where}; name .jsonl files, or a folder that holds some")
    return paths


def _is_a_sessions_own(path: Path) -> bool:
    """A subagent's is replayed with its parent's."""
    try:
        return not hosts.writer_of(str(path)).transcripts.is_subagents(str(path))
    except OSError:  # its replay names the cause
        return True


def _replayed(paths: Sequence[Path], policy: Policy) -> Iterator[Iterable[Turn]]:
    """A worker hands a session over whole, so one that is vast is streamed from here."""
    shared = [path for path in paths if _is_small(path)] if len(paths) > 1 else []
    if not shared:
        yield from (_turns(path, policy) for path in paths)
        return
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    with multiprocessing.Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        done = pool.imap(functools.partial(_all_turns, policy=policy), shared)
        yield from (next(done) if path in shared else _turns(path, policy) for path in paths)


def _is_small(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= MAX_SHARED_BYTES


def _all_turns(path: Path, policy: Policy) -> list[Turn]:
    return list(_turns(path, policy))


def _turns(path: Path, policy: Policy) -> Iterator[Turn]:
    """A session that cannot be replayed is left at that point, and the others go on."""
    try:
        transcript = hosts.writer_of(str(path)).transcripts.read(str(path))
        yield from Replay(transcript, policy).turns()
    except Exception as error:
        log_path = write_log(error, worktrees.user_state_folder())
        terminal.warn(f"{path} was not replayed to its end: {cause_of(error)}. Log: {log_path}")
    else:
        if not transcript.has_rows:
            terminal.warn(f"{path} has no transcript rows; a transcript is JSON Lines in UTF-8")


def _without_copies(turns: Iterable[Turn], sessions: dict[str, str]) -> Iterator[Json]:
    """Some forks do not mark what they copied. `sessions` holds the first to have had each final message."""
    for turn in turns:
        if not turn.message_id or sessions.setdefault(turn.message_id, turn.session) == turn.session:
            yield turn.report


def _counted(turns: Iterable[Json], totals: Counter[str], name: str) -> Iterator[Json]:
    terminal.progress(name)
    for turn in turns:
        totals["stops"] += 1
        if turn["changed"]:
            totals["with_changes"] += 1
        if turn["verdict"] == "block":
            totals["blocked"] += 1
        if any(finding["kind"] == Kind.CLAIM for finding in turn["findings"]):
            totals["false_claims"] += 1
        terminal.progress("")
        yield turn
        terminal.progress(f"{name}, {totals['stops']} stops")
    terminal.progress("")


def _print_json(path: Path, turns: Iterable[Json], is_first: bool) -> None:
    print(f'{"" if is_first else ","}\n{{"transcript": {json.dumps(str(path))}, "turns": [', end="")
    for number, turn in enumerate(turns):
        print(f"{',' if number else ''}\n  {json.dumps(turn)}", end="")
    print("]}", end="")


def _print(path: Path, turns: Iterable[Json]) -> None:
    terminal.say(str(path))
    for turn in turns:
        log.show_verdict(turn | ({"ruling": Ruling.AUDITED} if turn["verdict"] == "block" else {}), passes=False)
    terminal.say()
