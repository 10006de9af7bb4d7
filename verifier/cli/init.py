"""`verify init`."""

import difflib
import os
import shutil
from argparse import Namespace
from pathlib import Path

from checks.paths import shown
from checks.tree import Tree, lookup
from verifier import hosts
from verifier.cli import detect, terminal
from verifier.hosts.settings_files import is_linked, text_of
from verifier.hosts.setup import setup_for
from verifier.policy import texts

POLICY = """\
# What an agent must pass before it stops. `verify detect` lists the steps that were found.
mode = "{mode}"  # "block"; "warn" only tells the person; "audit" only records; "off"

# scope = "near"           # which tests: those "near" a change, all "related" to it, or the "full" suite
# max_blocks = 3           # for one prompt; then the stop is released with a notice
# ignore = ["notebooks/"]  # changes here owe nothing

# [steps]
# test = "make test"       # replaces the command that was found
# lint = false             # drops the step
"""

Files = dict[Path, str | None]  # project one's new text; None removes it


def run(arguments: Namespace, root: str) -> int:
    files = _policy_file(Path(root, texts.FILE_NAME), arguments) | _host_files(root, arguments)
    projects = [detect.as_json(project, root) for project in detect.detected(root, detect.present_policy(root))]
    if arguments.json:
        by_name = {shown(path.as_posix(), root): text for path, text in files.items()}
        terminal.say_json({"projects": projects, "files": by_name})
    else:
        if not arguments.undo:
            detect.show(projects)
            terminal.say()
        _show(files, root, arguments)
    if not arguments.dry_run:
        _carry_out(files, root)
    return 0


def _host_files(root: str, arguments: Namespace) -> Files:
    files: Files = {}
    for name in arguments.host or (hosts.NAMES if arguments.undo else [hosts.DEFAULT]):
        setup = setup_for(name, root)
        if arguments.undo:
            plan = setup.uninstall()
        else:
            plan = setup.install(plain_hooks=arguments.hooks, marketplace=arguments.marketplace)
        for warning in plan.warnings:
            terminal.warn(warning)
        files.update(plan.files)
    return files


def _is_left_for_a_host(root: str, undone: list[str] | None) -> bool:
    others = [name for name in hosts.NAMES if undone and name not in undone]
    return any(setup_for(name, root).is_set_up() for name in others)


def _policy_file(path: Path, arguments: Namespace) -> Files:
    """A policy that someone has edited is theirs."""
    is_ours = text_of(path).replace("\r\n", "\n") in (POLICY.format(mode=mode) for mode in ("block", "warn", "audit"))
    if arguments.undo:
        return (
            {path: None}
            if is_ours and not is_linked(path) and not _is_left_for_a_host(str(path.parent), arguments.host)
            else {}
        )
    in_pyproject = lookup(Tree(str(path.parent)).toml(str(path.parent / texts.PYPROJECT)), "tool", "verifier")
    if (path.exists() or in_pyproject is not None) and not (is_ours and arguments.mode):
        if arguments.mode:
            terminal.warn(f'the policy is left as it is; set mode = "{arguments.mode}" in it yourself')
        return {}
    text = POLICY.format(mode=arguments.mode or "block")
    return {} if text == text_of(path) else {path: text}


def _show(files: Files, root: str, arguments: Namespace) -> None:
    for path, text in files.items():
        name = shown(path.as_posix(), root)
        if arguments.dry_run:
            _show_difference(name, text_of(path), text or "")
        elif text is None:
            terminal.say(f"Removed {name}")
        else:
            terminal.say(f"Wrote {name}")
    if not files:
        terminal.say("Nothing to change.")
    elif arguments.dry_run:
        terminal.say("Nothing was written.")
    elif not arguments.undo:
        terminal.say("Run `verify doctor`, then commit these files. `verify init --undo` takes them out again.")


def _show_difference(name: str, old: str, new: str) -> None:
    for line in difflib.unified_diff(old.splitlines(), new.splitlines(), name, name, lineterm=""):
        terminal.say(line)


def _carry_out(files: Files, root: str) -> None:
    for path, text in files.items():
        if text is None:
            _remove(path, Path(root))
        else:
            _write(path, text)


def _write(path: Path, text: str) -> None:
    path = path.resolve()  # a link stays a link
    content = text.encode(errors="backslashreplace")
    if path.exists() and path.stat().st_nlink > 1:  # and so does a hard link
        path.write_bytes(content)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _remove(path: Path, root: Path) -> None:
    """The folders that held nothing else go with it."""
    path.unlink()
    for folder in path.parents:
        if folder == root or folder.is_symlink() or any(folder.iterdir()):
            return
        folder.rmdir()
