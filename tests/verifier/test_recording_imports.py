"""Calls are recorded while the dependencies are still being installed."""

import shlex
import sys

from tests.helpers import ROOT
from tests.session import HOOK, Session, is_block

# Without `site`, no third-party package can be imported.
PROGRAM = f"""
import sys
sys.path.append({str(ROOT)!r})
from verifier.handlers.main import main
main(sys.stdin.buffer.read())
"""


def test_a_recorded_call_imports_no_third_party_package(tmp_path):
    session = Session.in_sample(tmp_path, hook=shlex.join([sys.executable, "-I", "-S", "-c", PROGRAM]))
    session.prompt()
    session.change()
    session.bash("echo 'X = 1' > shop/extra.py")
    assert not (session.ledger.parent / "errors.log").exists()

    session.hook = HOOK
    session.transcript.write_text("")
    assert is_block(session.stop())
    assert "shop/extra.py" in session.verify("--dry-run", "--json").stdout
