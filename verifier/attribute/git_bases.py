"""The files that a run picked by a git base, as `vitest --changed` does. They depend on where git stood then."""

import re

from checks.commands.recognise import TOOLS, recognise
from checks.model import ParsedCall, Run, Selection
from checks.shell.words import is_known
from checks.tasks.affected import DEFAULT_BRANCH, is_affected
from checks.tree import Tree
from verifier.attribute.project_files import ProjectFiles
from verifier.entries import RunEntry
from verifier.errors import VerifierError
from verifier.git.history import History
from verifier.values import Content

MOVES_REFS = frozenset("am checkout cherry-pick commit fetch merge pull push rebase reset revert switch".split())


def with_picked_files(entry: RunEntry, seen: Content, head: str, time: float, files: ProjectFiles) -> RunEntry:
    """Narrow a run to what differed from its base, if git knows that. `head` is the commit that the run stood on."""
    run = entry.run
    root = entry.root
    if not is_known(run.selection.since):
        return entry
    history = History(root)
    base, is_range, end = re.sub(r"(?<!\.)\.\.(?!\.)", "...", run.selection.since).partition("...")
    try:
        tip = _resolve_revision(end or "HEAD", head, time, history)
        start = history.fork_point(_resolve_revision(base, head, time, history), tip)
    except VerifierError:
        return entry
    differences = files.find_objects(root).compare(Content(start), Content(tip) if is_range else seen)
    changed = [f"{root}/{path}" for path in differences]
    return entry._replace(run=run._replace(selection=_narrow_selection(changed, run, files.projects(root).tree)))


def follows_git(run: Run, parsed: ParsedCall, tree: Tree) -> bool:
    """Whether git moved a ref before the run, as in `git commit -a && vitest --changed`."""
    has_moved = False
    for argv, folder, _ in parsed.programs:
        has_moved |= argv[0] == "git" and not MOVES_REFS.isdisjoint(argv)
        known = recognise(argv, folder, tree)
        if known and any(check.tool == run.tool for check in known.checks):
            return has_moved
    return False


def _resolve_revision(revision: str, head: str, time: float, history: History) -> str:
    """Return the commit that a revision named at that time, or an empty string."""
    name, *steps = re.split(r"(?=[~^])", revision, maxsplit=1)
    if name in ("HEAD", "@"):
        return history.commit_of(head + "".join(steps))
    names = [name, "master"] if name == DEFAULT_BRANCH else [name]
    suffix = "".join(steps)
    for branch in names:
        then = history.commit_of(f"{branch}@{{{int(time)}}}{suffix}")  # it may have moved since
        if commit := then or history.commit_of(branch + suffix):
            return commit
    return ""


def _narrow_selection(changed: list[str], run: Run, tree: Tree) -> Selection:
    selection = run.selection
    if selection.by_package:
        is_whole = any(is_affected(path, changed, tree) for path in selection.paths)
        return selection if is_whole else selection._replace(related_to=())
    triggers = next((tool.runs_all_for for _, tool in TOOLS if tool.name == run.tool), "")
    if triggers and any(re.search(triggers, path) for path in changed):
        return selection
    return selection._replace(related_to=tuple(changed))
