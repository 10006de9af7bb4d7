"""Sets a project up for Claude Code, and finds why its hooks would not fire."""

import contextlib
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from checks.tree import lookup
from verifier.errors import VerifierError
from verifier.hosts.claude import settings
from verifier.hosts.claude.rehearsal import Rehearsal, launcher_of
from verifier.hosts.setup import (
    FAILED,
    MARKETPLACE,
    NOTE,
    OK,
    PACKAGE_ROOT,
    PLUGIN,
    Diagnosis,
    Plan,
    Setup,
    own_hook_command,
    path_with_verify,
    rewritten,
)
from verifier.hosts.stand_in import rehearsed
from verifier.values import Json

PROJECT_VARIABLE = "$CLAUDE_PROJECT_DIR"
NO_SHARED_SOURCE = "teammates need a place to get the plugin from; name it with --marketplace OWNER/REPO or a git URL"
CREDENTIALS_LEFT_OUT = "the marketplace's credentials are left out of the settings; teammates need their own"


class ClaudeSetup(Setup):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.shared_file = Path(root, ".claude/settings.json")

    def install(self, *, plain_hooks: bool, marketplace: str | None) -> Plan:
        old, warnings = settings.read(self.shared_file), []
        if plain_hooks:
            new = settings.with_hooks(old, f"{path_with_verify(self.root, PROJECT_VARIABLE)} verify hook")
        elif not marketplace and MARKETPLACE in old.get("extraKnownMarketplaces", {}):
            new = settings.with_plugin(old, None)
        else:
            source = settings.source_of(marketplace) if marketplace else settings.own_source() or {}
            shareable = settings.without_credentials(source)
            new = settings.with_plugin(old, shareable)
            if shareable != source:
                warnings.append(CREDENTIALS_LEFT_OUT)
            if not marketplace and source.get("source") in (None, "directory"):
                warnings.append(NO_SHARED_SOURCE)
        return Plan(rewritten(self.shared_file, old, new), warnings)

    def uninstall(self) -> Plan:
        old = settings.read(self.shared_file)
        return Plan(rewritten(self.shared_file, old, settings.without_ours(old)))

    def settings_files(self) -> list[Path]:
        return settings.files_by_rank(self.root)

    def is_set_up(self) -> bool:
        path, _ = self._deciding("enabledPlugins", PLUGIN)
        return bool(path) or any(map(self._plain_hooks, settings.TIMEOUTS_S))

    def diagnose(self) -> Iterator[Diagnosis]:
        for path in self.settings_files():
            try:
                settings.read(path)
            except VerifierError as error:
                yield Diagnosis("settings", FAILED, str(error), "Claude Code skips a settings file that it cannot read")
        yield self._installation()
        yield from self._silencers()

    def rehearse(self, project: Path, variables: Mapping[str, str]) -> Diagnosis:
        hook, way = self._real_hook()
        variables = {"CLAUDE_PLUGIN_DATA": str(settings.plugin_data()), **variables}
        return rehearsed(way, lambda: _play(Rehearsal(hook, project, variables)))

    def _readable(self) -> dict[Path, Json]:
        files = {}
        for path in self.settings_files():
            with contextlib.suppress(VerifierError):
                files[path] = settings.read(path)
        return files

    def _deciding(self, *keys: str) -> tuple[Path | None, object]:
        """The file of the highest rank that has this setting, and its value."""
        for path, each in reversed(self._readable().items()):
            if (value := lookup(each, *keys)) is not None:
                return path, value
        return None, None

    def _plain_hooks(self, event: str) -> list[str]:
        return [command for each in self._readable().values() for command in settings.hook_commands(each, event)]

    def _installation(self) -> Diagnosis:
        path, is_enabled = self._deciding("enabledPlugins", PLUGIN)
        lacking = [event for event in settings.TIMEOUTS_S if not self._plain_hooks(event)]
        if not lacking and is_enabled:
            return Diagnosis("hooks", OK, "plain hook entries and the plugin, which judge once")
        if not lacking and not self._plain_hooks("Notification"):
            detail = "plain hook entries, which see neither reads nor waiting"
            return Diagnosis("hooks", NOTE, detail, "if the policy needs those: verify init --hooks")
        if not lacking:
            return Diagnosis("hooks", OK, "plain hook entries")
        if is_enabled and settings.installed_plugin():
            return Diagnosis("hooks", OK, f"the plugin is enabled in {path}")
        if is_enabled:
            detail = f"the plugin is enabled in {path}, and Claude Code has yet to install it"
            return Diagnosis("hooks", NOTE, detail, f"accept its offer to, or: claude plugin install {PLUGIN}")
        if path:
            return Diagnosis("hooks", FAILED, f"the plugin is disabled in {path}", f"set {PLUGIN} to true there")
        if len(lacking) < len(settings.TIMEOUTS_S):
            return Diagnosis("hooks", FAILED, f"there is no hook for {', '.join(lacking)}", "verify init --hooks")
        return Diagnosis("hooks", FAILED, "the plugin is not enabled, and there are no hook entries", "verify init")

    def _silencers(self) -> Iterator[Diagnosis]:
        path, is_disabled = self._deciding("disableAllHooks")
        if is_disabled:
            yield Diagnosis("settings", FAILED, f"disableAllHooks is set in {path}", "remove that key")
        managed = self._readable().get(settings.managed_file(), {})
        is_managed = lookup(managed, "enabledPlugins", PLUGIN) or settings.hook_commands(managed, "Stop")
        if managed.get("allowManagedHooksOnly") and not is_managed:
            fix = f"have an administrator add {PLUGIN} to enabledPlugins there"
            yield Diagnosis("settings", FAILED, f"allowManagedHooksOnly is set in {settings.managed_file()}", fix)

    def _real_hook(self) -> tuple[str, str]:
        """Its command, and what to call it."""
        if plugin := settings.installed_plugin():
            return launcher_of(plugin), "the plugin's launcher"
        if commands := self._plain_hooks("Stop"):
            return commands[0].replace(PROJECT_VARIABLE, self.root), "the hook entry"
        if "hooks.launcher" in sys.modules:
            return launcher_of(PACKAGE_ROOT), "the plugin's launcher"
        return own_hook_command(), "`verify hook`"


def _play(rehearsal: Rehearsal) -> str:
    """Returns what went wrong."""
    rehearsal.commit_all()
    start = rehearsal.fire("SessionStart", source="startup")
    rehearsal.prompt()
    rehearsal.write("price.py", "PRICE = 2\n")
    if (block := rehearsal.stop()).get("decision") != "block":
        return str((start | block).get("systemMessage", "an untested change was not blocked"))
    rehearsal.bash("sh check.sh")
    answer = rehearsal.stop()
    is_verified = "decision" not in answer and answer.get("systemMessage", "Verified").startswith("Verified")
    return "" if is_verified else f"a tested change got {answer}"
