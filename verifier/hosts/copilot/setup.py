"""Sets a project up for Copilot CLI, and finds why its hooks would not fire."""

from collections.abc import Iterator
from pathlib import Path

from verifier.hosts.copilot.sessions import config_folder
from verifier.hosts.settings_files import deciding
from verifier.hosts.setup import FAILED, MARKETPLACE, PLUGIN, Diagnosis, Setup
from verifier.hosts.wiring import START_TIMEOUT_S, STOP_TIMEOUT_S, Command, HookSpec


class CopilotSetup(Setup):
    name = "copilot"
    specs = (
        HookSpec("SessionStart", START_TIMEOUT_S),
        HookSpec("UserPromptSubmit"),
        HookSpec("PreToolUse"),
        HookSpec("PostToolUse"),
        HookSpec("PostToolUseFailure"),
        HookSpec("Stop", STOP_TIMEOUT_S),
        HookSpec("SubagentStop", STOP_TIMEOUT_S),
        HookSpec("Notification"),
    )
    project_file = ".github/hooks/verifier.json"
    project_variable = "$COPILOT_PROJECT_DIR"
    preamble = {"version": 1}  # noqa: RUF012

    def plain_command(self, spec: HookSpec) -> Command:
        """Before a call, any failure denies it."""
        command = super().plain_command(spec)
        if spec.event != "PreToolUse":
            return command
        sh = f"{command.sh.removesuffix('exit 1')}true"
        return command._replace(sh=sh, powershell=f"try {{ {command.powershell} }} catch {{}}; exit 0")

    def settings_files(self) -> list[Path]:
        own = [config_folder() / name for name in ("config.json", "settings.json")]
        projects = [Path(self.root, ".github/copilot", name) for name in ("settings.json", "settings.local.json")]
        return [*own, *projects, self.entries_file]

    def plugin(self) -> Path | None:
        _, is_enabled = deciding(self.settings_files(), "enabledPlugins", PLUGIN)
        _, in_place = deciding(self.settings_files(), "extraKnownMarketplaces", MARKETPLACE, "source", "path")
        folder = Path(str(in_place)) if in_place else config_folder() / "installed-plugins" / MARKETPLACE / "verifier"
        return folder if is_enabled and folder.is_dir() else None

    def plugin_data(self) -> Path:
        return config_folder() / "plugin-data" / MARKETPLACE / "verifier"

    def obstacles(self) -> Iterator[Diagnosis]:
        path, are_disabled = deciding(self.settings_files(), "disableAllHooks")
        if are_disabled:
            yield Diagnosis("settings", FAILED, f"disableAllHooks is set in {path}", "remove that key")
        _, folders = deciding([config_folder() / "config.json"], "trustedFolders")
        trusted = folders if isinstance(folders, list) else []
        if not self.plugin() and not any(Path(self.root).is_relative_to(str(folder)) for folder in trusted):
            fix = "start copilot here, and have it remember that you trust the folder"
            yield Diagnosis("trust", FAILED, "Copilot CLI does not trust this folder yet", fix)


SETUP = CopilotSetup
