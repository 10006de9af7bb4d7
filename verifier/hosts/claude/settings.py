"""Claude Code's settings files, and our entries in them."""

import copy
import json
import os
import sys
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from checks.tree import lookup
from verifier.errors import VerifierError
from verifier.hosts.claude import extras
from verifier.hosts.claude.events import STOPS, TOOL_EVENTS
from verifier.hosts.claude.sessions import config_folder
from verifier.hosts.setup import MARKETPLACE, PACKAGE_ROOT, PLUGIN, read_settings
from verifier.hosts.wiring import our_entries, without_our_entries
from verifier.values import Json

MATCHER = "Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit|mcp__.*"
TIMEOUTS_S = {
    "SessionStart": 120,
    "UserPromptSubmit": 30,
    **dict.fromkeys(TOOL_EVENTS, 30),
    **dict.fromkeys(STOPS, 600),
}
# Each event, the kind of extra that it is, and its matcher. The first takes every tool that MATCHER leaves.
EXTRAS = (("PreToolUse", extras.CALLS, f"^(?!.*(?:{MATCHER})).*"), ("Notification", extras.WAITS, "*"))
EXTRA_TIMEOUT_S = 30
EVENTS = (*TIMEOUTS_S, "Notification")
MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}


def files_by_rank(root: str) -> list[Path]:
    """A later one overrides an earlier."""
    project = [Path(root, ".claude", name) for name in ("settings.json", "settings.local.json")]
    return [config_folder() / "settings.json", *project, managed_file()]


def managed_file() -> Path:
    return Path(MANAGED.get(sys.platform, "/etc/claude-code"), "managed-settings.json")


def read(path: Path) -> Json:
    settings = read_settings(path)
    for key in ("hooks", "enabledPlugins", "extraKnownMarketplaces"):
        if not isinstance(settings.get(key, {}), dict):
            raise VerifierError(f"{key} in {path} must be a JSON object; mend it first")
    if wrong := [event for event in EVENTS if not isinstance(settings.get("hooks", {}).get(event, []), list)]:
        raise VerifierError(f"hooks.{wrong[0]} in {path} must be a list; mend it first")
    return settings


def with_plugin(settings: Json, source: Json | None) -> Json:
    added = {
        "enabledPlugins": {PLUGIN: True},
        "extraKnownMarketplaces": {MARKETPLACE: {"source": source}} if source else {},
    }
    return settings | {key: settings.get(key, {}) | entries for key, entries in added.items() if entries}


def with_hooks(settings: Json, command: str) -> Json:
    hooks = copy.deepcopy(settings.get("hooks", {}))
    for event, timeout in TIMEOUTS_S.items():
        if not hook_commands(settings, event):
            group = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
            hooks.setdefault(event, []).append({"matcher": MATCHER, **group} if event in TOOL_EVENTS else group)
    for event, kind, matcher in EXTRAS:
        if not has_extra(settings, event, kind):
            hook = {"type": "command", "command": extras.guarded(kind, command), "timeout": EXTRA_TIMEOUT_S}
            hooks.setdefault(event, []).append({"matcher": matcher, "hooks": [hook]})
    return settings | {"hooks": hooks}


def has_extra(settings: Json, event: str, kind: str) -> bool:
    return any(command.startswith(extras.guarded(kind, "")) for command in hook_commands(settings, event))


def without_ours(settings: Json) -> Json:
    """A table or list that held only our entries goes with them."""
    left = without_our_entries(settings)
    left.get("enabledPlugins", {}).pop(PLUGIN, None)
    left.get("extraKnownMarketplaces", {}).pop(MARKETPLACE, None)
    return {key: value for key, value in left.items() if value != {} or settings[key] == {}}


def hook_commands(settings: Json, event: str) -> list[str]:
    return [entry.command for entry in our_entries(settings, event)]


def source_of(place: str) -> Json:
    """A marketplace, named as `claude plugin marketplace add` takes it."""
    if os.path.isdir(place):
        return {"source": "directory", "path": os.path.abspath(place)}
    return {"source": "git", "url": place} if ":" in place else {"source": "github", "repo": place}


def without_credentials(source: Json) -> Json:
    """A marketplace's source as a team may commit it: with no headers, and no password or token in its URL."""
    shareable = {key: value for key, value in source.items() if key != "headers"}
    if "://" in str(source.get("url")):
        url = urlsplit(source["url"])
        host = url.netloc.rpartition("@")[2]
        if "ssh" in url.scheme and url.username:  # an account such as `git`, which the server needs
            host = f"{url.username}@{host}"
        shareable["url"] = url._replace(netloc=host, query="").geturl()
    return shareable


def own_source() -> Json | None:
    """Where this copy came from, by Claude Code's records or by pip's."""
    if known := _known_source():
        return dict(known)
    origins = (each.read_text("direct_url.json") for each in metadata.distributions(name=MARKETPLACE))
    origin = json.loads(next(filter(None, origins), "{}"))
    if "vcs_info" in origin:
        return source_of(origin["url"])
    folder = Path(unquote(urlsplit(origin["url"]).path)) if "dir_info" in origin else PACKAGE_ROOT
    return source_of(str(folder)) if (folder / ".claude-plugin/marketplace.json").is_file() else None


def installed_plugin() -> Path | None:
    installs = lookup(_json(config_folder() / "plugins/installed_plugins.json"), "plugins", PLUGIN)
    folders = [Path(str(lookup(each, "installPath"))) for each in installs] if isinstance(installs, list) else []
    source = _known_source()
    if lookup(source, "source") == "directory":  # Claude Code loads such a one in place
        folders.append(Path(str(lookup(source, "path"))))
    return next((folder for folder in folders if folder.is_dir()), None)


def plugin_data() -> Path:
    return config_folder() / "plugins/data" / PLUGIN.replace("@", "-")


def _known_source() -> Any:
    return lookup(_json(config_folder() / "plugins/known_marketplaces.json"), MARKETPLACE, "source")


def _json(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
