"""What makes this repository a plugin for Claude Code, Codex and Copilot CLI, and an extension for Gemini CLI."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from verifier.hosts.setup import setup_for
from verifier.hosts.wiring import Command

ROOT = Path(__file__).parents[1]
# This repository in a hook's command: for sh, and for the shell that the host uses on Windows.
PLUGIN_ROOTS = {
    "claude": ("${CLAUDE_PLUGIN_ROOT}", "$env:CLAUDE_PLUGIN_ROOT"),
    "codex": ("${PLUGIN_ROOT}", "%PLUGIN_ROOT%"),
    "copilot": ("${PLUGIN_ROOT}", "$env:PLUGIN_ROOT"),
    # An extension's hooks must be in hooks/hooks.json, where Claude Code rejects them. So it has a folder of its own.
    "gemini": ("${extensionPath}/..", "${extensionPath}/.."),
}


def manifest(**fields: str) -> str:
    claudes = json.loads((ROOT / ".claude-plugin/plugin.json").read_text("utf-8"))
    return _as_text({key: claudes[key] for key in ("name", "version", "description")} | fields)


def hooks_of(name: str) -> str:
    setup = setup_for(name, str(ROOT))
    for_sh, for_windows = PLUGIN_ROOTS[name]
    hooks: dict[str, list[object]] = {}
    for spec in setup.specs:
        arguments = f"{spec.launched_as or spec.event}{setup.host_argument}"
        on_windows = f'"{for_windows}/hooks/launch.cmd" {arguments}'
        command = Command(
            sh=f'{spec.guard}sh "{for_sh}/hooks/launch.sh" {arguments} || true',
            powershell=f"& {on_windows}",
            cmd=f"call {on_windows}",
        )
        hooks.setdefault(spec.event, []).append(spec.group(setup.hook(command, spec.timeout_s)))
    return _as_text({**setup.preamble, "hooks": hooks})


def _as_text(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


GENERATED: dict[str, Callable[[], str]] = {
    "hooks/hooks.json": partial(hooks_of, "claude"),
    ".codex-plugin/plugin.json": partial(manifest, hooks="./hooks/codex.json"),
    "hooks/codex.json": partial(hooks_of, "codex"),
    ".github/plugin/plugin.json": partial(manifest, hooks="./hooks/copilot.json"),
    "hooks/copilot.json": partial(hooks_of, "copilot"),
    "gemini-extension/gemini-extension.json": manifest,
    "gemini-extension/hooks/hooks.json": partial(hooks_of, "gemini"),
}
