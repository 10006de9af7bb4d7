"""Whether a command line's `git commit` was refused by a hook, or went round the hooks."""

import re

from checks.commands.script import Command, Script
from checks.model import CommandLine, Commit
from checks.shell.git import parse_git

HOOK_FAILED = 1  # git's status then
_MADE = r"(?m)^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] "
_COUNTED_FILES = r"(?m)^ ?(?:\d+ files? changed, |(?:create|delete) mode \d{6} )"  # what `tail` leaves of its words
_GITS_OWN_COMPLAINT = r"""(?mx)
    ^fatal:\  | ^error:\ (?:pathspec|gpg|failed\ to\ push|src\ refspec|Committing\ is\ not)
  | ^nothing\ (?:added\ )?to\ commit | ^no\ changes\ added | ^The\ following\ paths\ are\ ignored | ^Aborting\ commit
"""
# What husky, pre-commit and lefthook print where a hook fails.
_MANAGERS_COMPLAINT = r"(?m)^husky - \S+ (?:script failed|hook exited)|\.{3}Failed$|^🥊 \S+ ?(?:\(|$)"
_SKIPPING_VARIABLES = {"HUSKY": "0", "LEFTHOOK": "0|false", "SKIP": ".+", "LEFTHOOK_EXCLUDE": ".+"}
_NEVER_FAIL = ("cd", "echo", "printf", "cat", "tail", "head", "tee", "true")
_BESIDE_A_COMMIT = ("add", "commit", "status", "log", "show", "rm", "mv", "push")  # these say so where they fail


def find_commit(call: CommandLine, script: Script, has_failed_check: bool) -> Commit | None:
    """Return what became of the line's last commit. None where it has none, or git itself would not make it."""
    commits = [command for command in script.every_command() if _git_subcommand(command) == "commit"]
    if not commits or call.status is None:
        return None
    if re.search(_MADE, call.output):
        return _made(commits[-1])
    if re.search(_GITS_OWN_COMPLAINT, call.output):
        return None
    if _skips_hooks(commits[-1]):
        return None if call.status else Commit.BYPASSED
    has_failed = call.status == HOOK_FAILED or has_failed_check
    if re.search(_MANAGERS_COMPLAINT, call.output) or (has_failed and _only_commits(script)):
        return Commit.REFUSED
    return Commit.MADE  # or may have been, which is enough to hold no earlier refusal against the agent


def find_made_commit(script: Script, output: str) -> Command | None:
    """Return the line's one commit, if git says that it made it. Its hooks have passed then."""
    commands = script.every_command()
    commits = [command for command in commands if _git_subcommand(command) == "commit"]
    others = (command for command in commands if _git_subcommand(command) not in ("", "commit"))
    is_its_own = not any(_may_count_files(command) for command in others)
    is_made = re.search(_MADE, output) or (is_its_own and re.search(_COUNTED_FILES, output))
    return commits[0] if len(commits) == 1 and is_made else None


def _may_count_files(git: Command) -> bool:
    return _git_subcommand(git) not in ("add", "status", "push", "log") or "stat" in " ".join(git.argv[2:])


def _made(commit: Command) -> Commit:
    return Commit.BYPASSED if _skips_hooks(commit) else Commit.MADE


def _git_subcommand(command: Command) -> str:
    return parse_git(command.argv[1:], command.folder).subcommand if command.argv[:1] == ("git",) else ""


def _skips_hooks(commit: Command) -> bool:
    git = parse_git(commit.argv[1:], commit.folder)
    if git.options.has("--no-verify -n") or "hookspath" in " ".join(git.settings).lower():
        return True
    return any(re.fullmatch(value, commit.environment.get(name, "")) for name, value in _SKIPPING_VARIABLES.items())


def _only_commits(script: Script) -> bool:
    """True if nothing in the line but a commit's hooks can have failed without a word from git."""
    return all(
        not command.argv or command.argv[0] in _NEVER_FAIL or _git_subcommand(command) in _BESIDE_A_COMMIT
        for command in script.commands
    )
