"""Claude Code's settings files, and our entries in them."""

import json
import os
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from checks.tree import lookup
from verifier.hosts.claude.sessions import config_folder
from verifier.hosts.settings_files import read_leniently
from verifier.hosts.setup import MARKETPLACE, PACKAGE_ROOT, PLUGIN
from verifier.hosts.wiring import without_our_entries
from verifier.system import CLAUDES_MANAGED_FOLDER
from verifier.values import Json


def files_by_rank(root: str) -> list[Path]:
    """A later one overrides an earlier."""
    project = [Path(root, ".claude", name) for name in ("settings.json", "settings.local.json")]
    return [config_folder() / "settings.json", *project, managed_file()]


def managed_file() -> Path:
    return Path(CLAUDES_MANAGED_FOLDER, "managed-settings.json")


def with_plugin(settings: Json, source: Json | None) -> Json:
    added = {
        "enabledPlugins": {PLUGIN: True},
        "extraKnownMarketplaces": {MARKETPLACE: {"source": source}} if source else {},
    }
    return settings | {key: settings.get(key, {}) | entries for key, entries in added.items() if entries}


def without_ours(settings: Json) -> Json:
    """A table or list that held only our entries goes with them."""
    left = without_our_entries(settings)
    left.get("enabledPlugins", {}).pop(PLUGIN, None)
    left.get("extraKnownMarketplaces", {}).pop(MARKETPLACE, None)
    return {key: value for key, value in left.items() if value != {} or settings[key] == {}}


def parse_source(place: str) -> Json:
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
    origins = (copy.read_text("direct_url.json") for copy in metadata.distributions(name=MARKETPLACE))
    origin = json.loads(next(filter(None, origins), "{}"))
    if "vcs_info" in origin:
        return parse_source(origin["url"])
    folder = Path(unquote(urlsplit(origin["url"]).path)) if "dir_info" in origin else PACKAGE_ROOT
    return parse_source(str(folder)) if (folder / ".claude-plugin/marketplace.json").is_file() else None


def installed_plugin() -> Path | None:
    installs = lookup(read_leniently(config_folder() / "plugins/installed_plugins.json"), "plugins", PLUGIN)
    folders = [Path(str(lookup(install, "installPath"))) for install in installs] if isinstance(installs, list) else []
    source = _known_source()
    if lookup(source, "source") == "directory":  # Claude Code loads such a one in place
        folders.append(Path(str(lookup(source, "path"))))
    return next((folder for folder in folders if folder.is_dir()), None)


def plugin_data() -> Path:
    return config_folder() / "plugins/data" / PLUGIN.replace("@", "-")


def _known_source() -> Any:
    return lookup(read_leniently(config_folder() / "plugins/known_marketplaces.json"), MARKETPLACE, "source")
