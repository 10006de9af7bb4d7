"""What makes this repository a plugin for Claude Code, Codex and Copilot CLI, and an extension for Gemini CLI."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from verifier.hosts.setup import setup_for

ROOT = Path(__file__).parents[1]


def manifest(**fields: str) -> str:
    claudes = json.loads((ROOT / ".claude-plugin/plugin.json").read_text("utf-8"))
    return _as_text({key: claudes[key] for key in ("name", "version", "description")} | fields)


def hooks_of(name: str) -> str:
    return _as_text(setup_for(name, str(ROOT)).plugin_hooks())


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
