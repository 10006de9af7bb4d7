"""Judges a file from `verify wrong` with this checkout's judge: python -m scripts.rejudge FILE"""

import json
import sys
from pathlib import Path

from verifier.ledger import cases
from verifier.replay.mistakes import judge_again
from verifier.report.data import as_json


def main() -> None:
    case = cases.from_text(Path(sys.argv[1]).read_text("utf-8-sig"))
    print(json.dumps({"why": case.why, "then": case.verdict, "now": as_json(judge_again(case))}, indent=2))


if __name__ == "__main__":
    main()
