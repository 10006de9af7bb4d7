"""Keeps the installs and settings of whoever runs the tests away from them."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

# What it takes to start programs, and to reach a package index.
MACHINES_OWN = (
    *("LANG", "LC_", "TMPDIR", "LD_LIBRARY_PATH", "NIX_", "SDKROOT", "JAVA_HOME", "GOROOT"),
    *("PIP_", "UV_", "NPM_CONFIG_", "GOPROXY", "RUSTUP_", "PYENV_", "ASDF_", "MISE_"),
    *("SSL_", "REQUESTS_CA", "NODE_EXTRA_CA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
)
SUITES_OWN = ("ARENA_", "HYPOTHESIS_", "PYTEST_XDIST_", "PYTEST_CURRENT_TEST", "TERM", "COLUMNS")
# Where those tools look by default, which a scratch home would hide.
IN_THE_REAL_HOME = {
    "PIP_CONFIG_FILE": (".config/pip/pip.conf", ".pip/pip.conf"),
    "PIP_CACHE_DIR": (".cache/pip",),
    "UV_CONFIG_FILE": (".config/uv/uv.toml",),
    "NPM_CONFIG_USERCONFIG": (".npmrc",),
    "RUSTUP_HOME": (".rustup",),
    "ASDF_DATA_DIR": (".asdf",),
    "MISE_DATA_DIR": (".local/share/mise",),
}
HIDDEN_PROGRAMS = {"verify", "claude", "codex", "copilot", "gemini"}
NO_SYSTEM_GIT_SETTINGS = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}


def isolate_this_process():
    scratch = Path(tempfile.mkdtemp(prefix="verifier-tests-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    environment = isolated(os.environ, scratch)
    os.environ.clear()
    os.environ.update(environment)


def isolated(environment, scratch):
    """The environment with an empty home, and with neither `verify` nor a host on its PATH."""
    (scratch / "home").mkdir()
    return {
        **tools_settings_in(Path(environment["HOME"])),
        **variables_among(environment, MACHINES_OWN + SUITES_OWN),
        **NO_SYSTEM_GIT_SETTINGS,
        "HOME": str(scratch / "home"),
        "PATH": path_without_hidden_programs(environment["PATH"], scratch),
    }


def variables_among(environment, prefixes):
    return {name: value for name, value in environment.items() if name.upper().startswith(prefixes)}


def tools_settings_in(home):
    return {
        variable: str(home / name)
        for variable, names in IN_THE_REAL_HOME.items()
        for name in names
        if (home / name).exists()
    }


def path_without_hidden_programs(path, scratch):
    """A folder that holds one gives way to a folder of links to its other programs."""
    folders = []
    for folder in map(Path, path.split(os.pathsep)):
        if not any(os.path.exists(folder / name) for name in HIDDEN_PROGRAMS):
            folders.append(str(folder))
            continue
        links = Path(tempfile.mkdtemp(prefix="bin-", dir=scratch))
        for program in folder.absolute().iterdir():
            if program.name not in HIDDEN_PROGRAMS:
                (links / program.name).symlink_to(program)
        folders.append(str(links))
    return os.pathsep.join(folders)
