"""Sets a project up for Gemini CLI, and finds why its hooks would not fire."""

import os
from collections.abc import Iterator
from pathlib import Path

from verifier.hosts.gemini.sessions import config_folder
from verifier.hosts.settings_files import deciding, read_leniently
from verifier.hosts.setup import FAILED, Diagnosis, Setup
from verifier.hosts.wiring import START_TIMEOUT_S, STOP_TIMEOUT_S, Command, HookSpec
from verifier.values import Json

HOOK_NAME = "verifier"
TRUST_FILE = "trustedFolders.json"


class GeminiSetup(Setup):
    name = "gemini"
    specs = (
        HookSpec("SessionStart", START_TIMEOUT_S),
        HookSpec("BeforeAgent", launched_as="UserPromptSubmit"),
        HookSpec("BeforeTool", launched_as="PreToolUse"),
        HookSpec("AfterTool", launched_as="PostToolUse"),
        HookSpec("AfterAgent", STOP_TIMEOUT_S, launched_as="Stop"),
        HookSpec("Notification"),
    )
    project_file = ".gemini/settings.json"
    project_variable = "${GEMINI_PROJECT_DIR}"  # without braces, it is replaced by a quoted path

    def hook(self, command: Command, timeout_s: int) -> Json:
        """Its timeout is in milliseconds. Without a name, each notice would end in the command."""
        return {"name": HOOK_NAME, **super().hook(command, timeout_s * 1000)}

    def settings_files(self) -> list[Path]:
        return [config_folder() / "settings.json", self.entries_file]

    def plugin(self) -> Path | None:
        source = self._extension().get("source")
        return Path(str(source)).parent if source else None

    def obstacles(self) -> Iterator[Diagnosis]:
        path, are_enabled = deciding(self.settings_files(), "hooksConfig", "enabled")
        if are_enabled is False:
            yield Diagnosis("settings", FAILED, f"hooksConfig.enabled is false in {path}", "remove that key")
        path, disabled = deciding(self.settings_files(), "hooksConfig", "disabled")
        if isinstance(disabled, list) and HOOK_NAME in disabled:
            yield Diagnosis("settings", FAILED, f"hooksConfig.disabled in {path} lists {HOOK_NAME}", "take it out")
        if self._extension().get("type") not in (None, "link"):
            fix = "gemini extensions uninstall verifier, then: gemini extensions link gemini-extension"
            yield Diagnosis("hooks", FAILED, "the extension was copied, and cannot reach its launcher", fix)
        if not self.plugin() and not self._is_trusted():
            fix = "start gemini here, and trust it"
            yield Diagnosis("trust", FAILED, "Gemini CLI does not trust this folder yet", fix)

    def _extension(self) -> Json:
        return read_leniently(config_folder() / "extensions/verifier/.gemini-extension-install.json")

    def _is_trusted(self) -> bool:
        """The rule for the nearest folder decides."""
        _, is_asked = deciding(self.settings_files()[:1], "security", "folderTrust", "enabled")
        if is_asked is False or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
            return True
        rules = read_leniently(Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or config_folder() / TRUST_FILE))
        for name in sorted(rules, key=len, reverse=True):
            if Path(self.root).is_relative_to(Path(name).parent if rules[name] == "TRUST_PARENT" else name):
                return bool(rules[name] != "DO_NOT_TRUST")
        return False


SETUP = GeminiSetup
