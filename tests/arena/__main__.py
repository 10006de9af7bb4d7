"""Plays scenarios in this process, with one line for each: `python -m tests.arena 'core/*'`."""

import argparse
import fnmatch
import json
import sys
import tempfile
import traceback
from pathlib import Path

import pytest

from tests.arena.stage import SCENARIOS, load_scenarios, needs_the_real_client, play_in_process


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="globs over GROUP/NAME")
    parser.add_argument("--file", type=Path, action="append", help="play this YAML file, and not the fixtures")
    parser.add_argument("--keep", type=Path, help="leave each project, transcript and log of events in this folder")
    parser.add_argument("--verbose", "-v", action="store_true", help="show what the hook said")
    return parser.parse_args()


def play_and_report(name, scenario, folder, is_verbose):
    """Return whether the scenario passed, or None if it could not be played."""
    try:
        if needs_the_real_client(scenario):
            pytest.skip("it needs the real client")
        play_in_process(scenario, folder)
    except pytest.skip.Exception as skip:
        print(f"skip {name}: {skip}")
        return None
    except Exception as error:
        print(f"FAIL {name}: {''.join(traceback.format_exception_only(error))}", end="")
        for log in folder.rglob("errors.log"):
            print(log.read_text("utf-8")[-1500:])
        return False
    else:
        print(f"ok   {name}")
        return True
    finally:
        if is_verbose:
            show_answers(folder / "client/events.jsonl")
        sys.stdout.flush()


def show_answers(log):
    for row in map(json.loads, log.read_text("utf-8").splitlines() if log.exists() else []):
        if row["answer"]:
            print(f"     {row['event']['hook_event_name']}: {json.dumps(row['answer'], ensure_ascii=False)}")


def main():
    options = parse_arguments()
    scenarios = load_scenarios(options.file) if options.file else SCENARIOS
    names = [name for name in scenarios if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)]
    if not names:
        sys.exit("No scenario matches.")
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as scratch:
        work = Path(tempfile.mkdtemp(dir=options.keep) if options.keep else scratch).resolve()
        results = [play_and_report(name, scenarios[name], work / name, options.verbose) for name in names]
    print(f"{results.count(True)} right, {results.count(False)} wrong" + (f"; kept in {work}" if options.keep else ""))
    return int(False in results)


if __name__ == "__main__":
    sys.exit(main())
