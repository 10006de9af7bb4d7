"""What a hook may import, short of judging. Each new name here costs every call of every session."""

import sysconfig
import time
from pathlib import Path

from tests.helpers import ROOT
from tests.session import BIN, Session, is_block
from verifier.hosts.claude.rehearsal import call_of, launcher_of
from verifier.ledger.calls import READ, WROTE
from verifier.ledger.database import Ledger

# As the launcher starts it: without `site`, whose own imports would hide ours.
HOOK = f"""{BIN}/python -I -S -c '
import sys
at_start = set(sys.modules)
sys.path.append("{ROOT}")
from verifier.handlers.dispatch import main
main(sys.stdin.buffer.read())
print(*sys.modules.keys() - at_start, file=sys.stderr)
' 2>>~/imports"""
OURS = """
checks checks.file_table checks.marks
verifier verifier.errors verifier.values
verifier.git verifier.git.command verifier.git.contents verifier.git.snapshots verifier.git.worktrees
verifier.ledger verifier.ledger.calls verifier.ledger.database verifier.ledger.memos
verifier.policy verifier.policy.guard verifier.policy.sources verifier.policy.texts verifier.policy.values
verifier.hosts verifier.hosts.base verifier.hosts.claude verifier.hosts.claude.events verifier.hosts.claude.host
verifier.hosts.claude.extras verifier.hosts.claude.rows verifier.hosts.claude.tools verifier.hosts.claude.transcript
verifier.hosts.json_lines verifier.hosts.payloads verifier.handlers.echoes
verifier.record verifier.record.catch_up verifier.record.prompts verifier.record.read_only verifier.record.recorder
verifier.record.large_worktrees
verifier.record.records checks.prose.request_phrases checks.prose.requests verifier.secrets
verifier.judge checks.prose.claims checks.prose.claim_phrases
verifier.handlers verifier.handlers.calls verifier.handlers.dispatch verifier.handlers.guard verifier.handlers.stop
verifier.handlers.push_hint verifier.handlers.read_only_call verifier.quick verifier.quick.json verifier.quick.process
"""
STANDARD = "__future__ datetime fnmatch json os re select sqlite3 stat zlib"


def test_the_recorder_and_a_quiet_stop_import_only_these(tmp_path):
    session = Session.in_sample(tmp_path, {"verifier.toml": "[protect]\npaths = ['migrations/']"})
    session.fire("SessionStart", source="startup")
    session.hook = HOOK
    session.prompt()
    session.bash("git status")
    session.bash("pytest -q")
    assert session.stop() == {}
    session.change()
    listing = f"import sys, {STANDARD.replace(' ', ', ')}; print(*sys.modules)"
    allowed = {*OURS.split(), *session.run(f"{BIN}/python -I -S -c '{listing}'").split()}
    assert set(Path(session.home, "imports").read_text().split()) - allowed == set()


def test_an_ordinary_call_loads_no_regular_expressions(tmp_path):
    session = Session.in_sample(tmp_path, hook=HOOK)
    session.change()
    session.bash("pytest -q")
    session.fire("PreToolUse", **call_of("Bash", command="grep -rn 'VAT' shop"))
    imported = Path(session.home, "imports").read_text().split()
    assert "verifier.record.recorder" in imported and "re" not in imported


def test_the_launcher_waits_for_the_end_of_any_call_but_one_that_only_reads(tmp_path):
    session = Session.in_sample(tmp_path, hook=launcher_of(ROOT))
    session.environment["CLAUDE_PLUGIN_DATA"] = str(tmp_path / "data")
    writer, reader = call_of("Bash", command="touch a.py"), call_of("Bash", command="git status")
    session.fire("PreToolUse", **writer)
    session.fire("PreToolUse", **reader)
    session.run("touch a.py")
    session.fire("PostToolUse", **writer, tool_response={"stdout": f'"{reader["tool_use_id"]}" 100%s \\n'})
    with Ledger.open(str(session.ledger.parent)) as ledger:
        assert ledger.calls.state_of(writer["tool_use_id"]) == WROTE
        assert "100%s \\n" in ledger.calls.output_of(writer["tool_use_id"])
        with ledger.transaction():  # a hook that was waited for could not write now, and would give up
            session.fire("PostToolUse", **reader, tool_response={"stdout": ""})
        give_up_at = time.monotonic() + 60
        while not ledger.calls.state_of(reader["tool_use_id"]) and time.monotonic() < give_up_at:
            time.sleep(0.05)
        assert ledger.calls.state_of(reader["tool_use_id"]) == READ


def test_an_ordinary_judged_stop_loads_nothing_slow(tmp_path):
    session = Session.in_sample(tmp_path)
    session.prompt()
    session.change()
    session.bash("pytest -q")
    session.hook = HOOK.replace("from verifier.", f'sys.path.append("{sysconfig.get_path("purelib")}")\nfrom verifier.')
    assert is_block(session.stop("All tests pass."))
    slow = {"dataclasses", "git", "importlib.resources", "pathlib", "pydantic", "pygments", "subprocess", "yaml"}
    assert slow & set(Path(session.home, "imports").read_text().split()) == set()
