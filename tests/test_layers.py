import re

from tests.helpers import ROOT


def importers(folder, modules):
    pattern = rf"(?m)^\s*(?:from|import) (?:{modules})\b"
    return [path.name for path in (ROOT / folder).rglob("*.py") if re.search(pattern, path.read_text("utf-8"))]


def test_checks_knows_no_state_and_runs_nothing():
    assert importers("checks", "verifier|git|sqlite3|subprocess") == []


def test_the_judge_knows_no_client_and_runs_nothing():
    assert importers("verifier/judge", r"verifier\.claude|verifier\.cli|git|sqlite3|subprocess") == []
