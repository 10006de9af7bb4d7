"""What a run saw, where its own call put changes aside and then brought them back."""

import re
from collections.abc import Collection

from checks.commands.write_order import WriteOrder
from checks.model import Basis, ParsedCall, Run
from checks.options import Options, parse
from verifier.attribute.git_bases import follows_git
from verifier.attribute.workspace import Workspace
from verifier.entries import Entry, RunEntry
from verifier.git import snapshots
from verifier.git.comparison import Comparison
from verifier.ledger.calls import CallRecord
from verifier.values import ABSENT

_TAKE_NEW_FILES = "-u --include-untracked -a --all"
_MESSAGE = "-m --message"
_STARTS_HOOKS = r"\b(?:git|pre.commit|prek)\b"
_MAYBE_STASHED = "maybe stashed"  # the digest of a new file, which a plain stash takes only if it was staged


def with_stashed_content(
    entry: RunEntry, call: CallRecord, parsed: ParsedCall, workspace: Workspace, kept: dict[str, bytes]
) -> RunEntry:
    """A stash of all changes leaves the commit. Where there were none, the run is one like any other."""
    tree = workspace.projects(entry.root).tree
    fingerprints = call.new_fingerprints if follows_git(entry.run, parsed, tree) else call.old_fingerprints
    fingerprint, stash = fingerprints.get(entry.root, ""), _whole_stash(entry.run, parsed)
    if not stash or call.task_id or not (worktree := workspace.ledger.snapshot(fingerprint)):
        return entry
    at_head = Comparison({}).at_heads(worktree.heads, worktree.files)
    changed = [path for path, digest in worktree.files.items() if digest != at_head[path]]
    if not changed and fingerprint == call.new_fingerprints.get(entry.root):
        return entry._replace(write_order=WriteOrder.AFTER, fingerprint=fingerprint)
    new = [path for path in changed if at_head[path] == ABSENT and not stash.has(_TAKE_NEW_FILES)]
    left = worktree._replace(files=dict.fromkeys(new, _MAYBE_STASHED))
    return entry._replace(fingerprint=snapshots.fingerprint_of(left, kept))


def without_unstaged(entry: Entry, call: CallRecord, worked_on: Collection[str], workspace: Workspace) -> Entry:
    """For a call whose hooks put unstaged changes aside. Any of the agent's that is not committed may be one."""
    if not isinstance(entry, RunEntry) or not re.search(_STARTS_HOOKS, entry.run.command):
        return entry
    if not (worktree := workspace.ledger.snapshot(call.new_fingerprints.get(entry.root, ""))):
        return entry
    at_head = Comparison({}).at_heads(worktree.heads, [path for path in worktree.files if path in worked_on])
    if all(digest in (ABSENT, worktree.files[path]) for path, digest in at_head.items()):
        return entry
    return entry._replace(run=entry.run.as_unknown(basis=Basis.UNSTAGED))


def _whole_stash(run: Run, parsed: ParsedCall) -> Options | None:
    earlier = (each.argv for each in parsed.programs if each.writers_before < run.writers_before)
    stashes = [parse(argv[2:], _MESSAGE) for argv in earlier if argv[:2] == ("git", "stash")]
    if len(stashes) != 1:
        return None
    (stash,) = stashes
    names_files = stash.rest or (stash.words[1:] and stash.words[0] != "save")
    return None if names_files or stash.without(f"-q --quiet {_MESSAGE} {_TAKE_NEW_FILES}").flags else stash
