"""Sets a project up for Codex, and finds why its hooks would not fire."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from checks.tree import lookup
from verifier.git import worktrees
from verifier.hosts.codex.sessions import config_folder
from verifier.hosts.settings_files import deciding, read_leniently
from verifier.hosts.setup import FAILED, MARKETPLACE, PLUGIN, Diagnosis, Setup
from verifier.hosts.wiring import START_TIMEOUT_S, STOP_TIMEOUT_S, Command, HookSpec, our_entries
from verifier.values import Json

PLUGIN_HOOKS = "hooks/codex.json"


class CodexSetup(Setup):
    name = "codex"
    specs = (
        HookSpec("SessionStart", START_TIMEOUT_S),
        HookSpec("UserPromptSubmit"),
        HookSpec("PreToolUse"),
        HookSpec("PostToolUse"),
        HookSpec("Stop", STOP_TIMEOUT_S),
        HookSpec("SubagentStop", STOP_TIMEOUT_S),
    )
    project_file = ".codex/hooks.json"
    project_variable = "$(git rev-parse --show-toplevel)"

    def hook(self, command: Command, timeout_s: int) -> Json:
        return {"type": "command", "command": command.sh, "commandWindows": command.cmd, "timeout": timeout_s}

    def settings_files(self) -> list[Path]:
        return [config_folder() / "config.toml", Path(self.root, ".codex/config.toml"), self.entries_file]

    def plugin(self) -> Path | None:
        _, is_enabled = deciding(self.settings_files(), "plugins", PLUGIN, "enabled")
        versions = (config_folder() / "plugins/cache" / MARKETPLACE).glob("verifier/*")
        return max(versions, key=os.path.getmtime, default=None) if is_enabled else None

    def plugin_data(self) -> Path:
        return config_folder() / "plugins/data" / PLUGIN.replace("@", "-")

    def obstacles(self) -> Iterator[Diagnosis]:
        path, are_enabled = deciding(self.settings_files(), "features", "hooks")
        if are_enabled is False:
            yield Diagnosis("settings", FAILED, f"features.hooks is false in {path}", "remove that key")
        own = read_leniently(config_folder() / "config.toml")
        checkouts = (self.root, os.path.dirname(worktrees.common_folder(self.root)))
        if not self.plugin() and all(lookup(own, "projects", path, "trust_level") != "trusted" for path in checkouts):
            yield Diagnosis("trust", FAILED, "Codex does not trust this folder yet", "start codex here, and trust it")
        elif waiting := [spec.event for spec in self.specs if not self._is_trusted(spec.event, own)]:
            detail = f"the hooks for {', '.join(waiting)} are off, or you have yet to trust them"
            yield Diagnosis("trust", FAILED, detail, "start codex here, and review them under /hooks")

    def _is_trusted(self, event: str, own_settings: object) -> bool:
        """That it has changed since is known only to Codex, which then stays silent."""
        label = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        entries = our_entries(read_leniently(self.entries_file), event)
        keys = [f"{self.entries_file}:{label}:{entry.group}:{entry.place}" for entry in entries]
        if self.plugin():
            keys.append(f"{PLUGIN}:{PLUGIN_HOOKS}:{label}:0:0")
        states = [lookup(own_settings, "hooks", "state", key) for key in keys]
        return any(lookup(state, "trusted_hash") and lookup(state, "enabled") is not False for state in states)


SETUP = CodexSetup
