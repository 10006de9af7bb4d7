"""What Windows gives to PowerShell, in real PowerShell. `make test-windows` installs it."""

import json
import re
import shutil
import subprocess

import pytest

from scripts.install_windows import POWERSHELL
from scripts.rehearsal import call_of
from tests.helpers import ROOT, sample, write_files
from tests.session import Session, is_verified

PWSH = shutil.which("pwsh") or shutil.which(POWERSHELL)
pytestmark = pytest.mark.skipif(not PWSH, reason="PowerShell is not installed")
# In place of launch.cmd, which only Windows can run. It prints its arguments and its input.
LAUNCHER = '#!/bin/sh\necho "$@"\ncat\n'
GEMINIS_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
PAYLOAD = '{"prompt": "Größe"}'


def run_powershell(script, session):
    command = [PWSH, "-NoProfile", "-NonInteractive", "-Command", script]
    environment = session.environment | {
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
    }
    return subprocess.run(command, input=PAYLOAD, cwd=session.root, env=environment, capture_output=True, text=True)


def commands_by_event(path):
    hooks = json.loads(path.read_text())["hooks"]
    return [(event, group["hooks"][0]["command"]) for event, groups in hooks.items() for group in groups]


@pytest.mark.parametrize(
    ("file", "host"),
    [("hooks/hooks.json", ""), ("hooks/copilot.json", "copilot"), ("gemini-extension/hooks/hooks.json", "gemini")],
)
def test_each_of_the_plugins_hooks_starts_the_launcher_with_its_event(file, host, session):
    plugin = session.home / "the plugin"
    write_files(plugin, {"hooks/launch.cmd": LAUNCHER, "gemini-extension/gemini-extension.json": ""})
    session.environment |= dict.fromkeys(("CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"), str(plugin))
    for event, command in commands_by_event(ROOT / file):
        done = run_powershell(command.replace("${extensionPath}", f"{plugin}/gemini-extension"), session)
        launched_as = GEMINIS_EVENTS.get(event, event)
        arguments = f"{launched_as} {host}".strip()
        assert (done.returncode, done.stderr, done.stdout.splitlines()) == (0, "", [arguments, PAYLOAD])


@pytest.mark.parametrize(
    ("host", "file", "arguments"),
    [
        ("claude", ".claude/settings.json", "hook"),
        ("copilot", ".github/hooks/verifier.json", "hook --host copilot"),
        ("gemini", ".gemini/settings.json", "hook --host gemini"),
    ],
)
def test_a_plain_entry_calls_verify_and_blocks_nothing_without_it(host, file, arguments, session):
    session.run(f"verify init --hooks --host {host}")
    commands = dict(commands_by_event(session.root / file))
    before_a_call = commands.get("PreToolUse") or commands["BeforeTool"]
    session.environment["PATH"] = f"{session.home}:/usr/bin:/bin"
    assert run_powershell(before_a_call, session).returncode == (0 if host == "copilot" else 1)
    write_files(session.home, {"verify": LAUNCHER})
    assert run_powershell(before_a_call, session).stdout.splitlines() == [arguments, PAYLOAD]


@pytest.mark.parametrize("folder", ["it's here", "$(New-Item pwned)"])
def test_the_commands_of_a_block_run_in_the_agents_shell_and_count(folder, tmp_path):
    session = Session.in_sample(
        tmp_path, {f"{folder}/{name}": text for name, text in sample("python")["files"].items()}
    )
    session.prompt()

    def run_as_agent(command):
        call = call_of("PowerShell", command=command)
        session.fire("PreToolUse", **call)
        done = run_powershell(command, session)
        assert (done.returncode, done.stderr) == (0, "")
        session.fire("PostToolUse", **call, tool_response={"stdout": done.stdout})

    run_as_agent("Get-Location")
    session.change(f"{folder}/shop/pricing.py")
    commands = re.findall(r"(?m)^- .*?: `([^`]+)` \(not run\)$", session.stop()["reason"])
    assert len(commands) == 2
    for command in commands:
        run_as_agent(command)
    assert is_verified(session.stop())
    assert not list(tmp_path.rglob("pwned"))
