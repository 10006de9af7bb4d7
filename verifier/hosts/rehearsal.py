"""Plays a block and a pass against the hook that a host would call, for `verify doctor`."""

import subprocess
import tempfile
import uuid
from pathlib import Path

from verifier.hosts import host_named
from verifier.hosts.setup import FAILED, NOTE, OK, Diagnosis, Setup
from verifier.hosts.stand_in import StandIn
from verifier.system import find_bash
from verifier.values import Json

# The hook runs the step itself, so that no host's way of telling a command's result has to be played.
POLICY = 'mode = "run"\n[steps]\ntest = "grep -q 2 price.py"\n'


def rehearse(setup: Setup) -> Diagnosis:
    if not find_bash():
        return Diagnosis("rehearsal", NOTE, "it was left out, since it needs Git Bash")
    hook, name = setup.find_real_hook()
    with tempfile.TemporaryDirectory(prefix="verify-doctor-", ignore_cleanup_errors=True) as scratch:
        policy = Path(scratch, "policy.toml")
        policy.write_text(POLICY)
        project = Path(scratch, "project").resolve()
        project.mkdir()
        data = str(setup.plugin_data() or "")
        variables = {"CLAUDE_PLUGIN_DATA": data, "VERIFIER_CONFIG": str(policy), "VERIFIER_MODE": ""}
        try:
            trouble = _find_trouble(setup, StandIn(hook, project, variables))
        except (subprocess.SubprocessError, ValueError) as error:
            trouble = str(getattr(error, "stderr", "") or error).strip()
    if trouble:
        return Diagnosis("rehearsal", FAILED, f"{name}: {trouble}", "mend that cause, or install the verifier again")
    return Diagnosis("rehearsal", OK, f"{name} blocked a broken change, and passed it once mended")


def _find_trouble(setup: Setup, host: StandIn) -> str:
    (host.root / "price.py").touch()
    host.commit_all()
    host.send(setup.find_spec("UserPromptSubmit").event, prompt="Go on.")
    answer = _write_and_stop("PRICE = 1\n", setup, host)
    if answer.get("decision") != "block":
        return f"a broken change got {answer}"
    answer = _write_and_stop("PRICE = 2\n", setup, host)
    notice = answer.get("systemMessage") or answer.get("message") or ""
    return "" if notice.startswith("Verified") else f"a mended change got {answer}"


def _write_and_stop(code: str, setup: Setup, host: StandIn) -> Json:
    """Writes as a tool that no host knows. Returns the answer to the stop."""
    call = {"tool_name": "rehearsal", "tool_use_id": str(uuid.uuid4())}
    if not host_named(setup.name).may_have_sent(call):  # Copilot CLI gives its calls no ids
        del call["tool_use_id"]
    host.send(setup.find_spec("PreToolUse").event, **call)
    (host.root / "price.py").write_text(code)
    host.send(setup.find_spec("PostToolUse").event, **call)
    return host.send(setup.find_spec("Stop").event)
