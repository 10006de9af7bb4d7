"""Sets a project up for Claude Code, and finds why its hooks would not fire."""

from collections.abc import Iterator
from pathlib import Path

from checks.tree import lookup
from verifier.errors import VerifierError
from verifier.hosts.claude import extras, settings
from verifier.hosts.claude.tools import NEVER_WRITE
from verifier.hosts.settings_files import deciding, read_leniently, rewritten
from verifier.hosts.setup import FAILED, MARKETPLACE, NOTE, OK, PLUGIN, Diagnosis, Plan, Setup
from verifier.hosts.wiring import START_TIMEOUT_S, STOP_TIMEOUT_S, HookSpec, our_entries
from verifier.values import Json

READERS = f"^(?:{'|'.join(NEVER_WRITE)})$"
WRITERS = f"^(?!{READERS.removeprefix('^')}).*"
NO_SHARED_SOURCE = "teammates need a place to get the plugin from; name it with --marketplace OWNER/REPO or a git URL"
CREDENTIALS_LEFT_OUT = "the marketplace's credentials are left out of the settings; teammates need their own"


class ClaudeSetup(Setup):
    name = "claude"
    specs = (
        HookSpec("SessionStart", START_TIMEOUT_S),
        HookSpec("UserPromptSubmit"),
        HookSpec("PreToolUse", matcher=WRITERS),
        HookSpec("PreToolUse", matcher=READERS, guard=extras.guard(extras.CALLS)),
        HookSpec("PostToolUse", matcher=WRITERS),
        HookSpec("PostToolUseFailure", matcher=WRITERS),
        HookSpec("Stop", STOP_TIMEOUT_S),
        HookSpec("SubagentStop", STOP_TIMEOUT_S),
        HookSpec("Notification", matcher="*", guard=extras.guard(extras.WAITS)),
    )
    project_file = ".claude/settings.json"
    project_variable = "$CLAUDE_PROJECT_DIR"

    def settings_files(self) -> list[Path]:
        return settings.files_by_rank(self.root)

    def plugin(self) -> Path | None:
        return settings.installed_plugin()

    def plugin_data(self) -> Path:
        return settings.plugin_data()

    def install(self, *, plain_hooks: bool, marketplace: str | None) -> Plan:
        """By default it enables the plugin, which Claude Code then offers to each teammate."""
        if plain_hooks:
            return super().install(plain_hooks=plain_hooks, marketplace=marketplace)
        old = self.read_strictly(self.entries_file)
        if not marketplace and MARKETPLACE in old.get("extraKnownMarketplaces", {}):
            return Plan(rewritten(self.entries_file, old, settings.with_plugin(old, None)))
        source = settings.parse_source(marketplace) if marketplace else settings.own_source() or {}
        shareable = settings.without_credentials(source)
        warnings = []
        if shareable != source:
            warnings.append(CREDENTIALS_LEFT_OUT)
        if not marketplace and source.get("source") in (None, "directory"):
            warnings.append(NO_SHARED_SOURCE)
        return Plan(rewritten(self.entries_file, old, settings.with_plugin(old, shareable)), warnings)

    def uninstall(self) -> Plan:
        old = self.read_strictly(self.entries_file)
        return Plan(rewritten(self.entries_file, old, settings.without_ours(old)))

    def is_set_up(self) -> bool:
        path, _ = deciding(self.settings_files(), "enabledPlugins", PLUGIN)
        return bool(path) or self.lacking(self.settings_files()) != self.specs

    def read_strictly(self, path: Path) -> Json:
        found = super().read_strictly(path)
        for key in ("enabledPlugins", "extraKnownMarketplaces"):
            if not isinstance(found.get(key, {}), dict):
                raise VerifierError(f"{key} in {path} must be a JSON object; mend it first")
        return found

    def installation(self) -> Diagnosis:
        path, is_enabled = deciding(self.settings_files(), "enabledPlugins", PLUGIN)
        lacking = self.lacking(self.settings_files())
        needed = [spec.event for spec in lacking if not spec.guard]
        if not needed and is_enabled:
            return Diagnosis("hooks", OK, "plain hook entries and the plugin, which judge once")
        if not lacking:
            return Diagnosis("hooks", OK, "plain hook entries")
        if not needed:
            detail = "plain hook entries, which see neither reads nor waiting"
            return Diagnosis("hooks", NOTE, detail, "if the policy needs those: verify init --hooks")
        if is_enabled and self.plugin():
            return Diagnosis("hooks", OK, f"the plugin is enabled in {path}")
        if is_enabled:
            detail = f"the plugin is enabled in {path}, and Claude Code has yet to install it"
            return Diagnosis("hooks", NOTE, detail, f"accept its offer to, or: claude plugin install {PLUGIN}")
        if path:
            return Diagnosis("hooks", FAILED, f"the plugin is disabled in {path}", f"set {PLUGIN} to true there")
        if lacking != self.specs:
            return Diagnosis("hooks", FAILED, f"there is no hook for {', '.join(needed)}", "verify init --hooks")
        return Diagnosis("hooks", FAILED, "the plugin is not enabled, and there are no hook entries", "verify init")

    def obstacles(self) -> Iterator[Diagnosis]:
        for file in self.settings_files():
            try:
                self.read_strictly(file)
            except VerifierError as error:
                yield Diagnosis("settings", FAILED, str(error), "Claude Code skips a settings file that it cannot read")
        path, is_disabled = deciding(self.settings_files(), "disableAllHooks")
        if is_disabled:
            yield Diagnosis("settings", FAILED, f"disableAllHooks is set in {path}", "remove that key")
        managed = read_leniently(settings.managed_file())
        is_managed = lookup(managed, "enabledPlugins", PLUGIN) or any(our_entries(managed, "Stop"))
        if managed.get("allowManagedHooksOnly") and not is_managed:
            fix = f"have an administrator add {PLUGIN} to enabledPlugins there"
            yield Diagnosis("settings", FAILED, f"allowManagedHooksOnly is set in {settings.managed_file()}", fix)


SETUP = ClaudeSetup
