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
    """`head` is the commit that the run stood on. A base that git does not know narrows nothing."""
    run, root = entry.run, entry.root
    if not is_known(run.selection.since):
        return entry
    history = History(root)
    base, is_range, end = re.sub(r"(?<!\.)\.\.(?!\.)", "...", run.selection.since).partition("...")
    try:
        tip = _commit_at(end or "HEAD", head, time, history)
        start = history.fork_point(_commit_at(base, head, time, history), tip)
    except VerifierError:
        return entry
    differences = files.find_objects(root).compare(Content(start), Content(tip) if is_range else seen)
    changed = [f"{root}/{path}" for path in differences]
    return entry._replace(run=run._replace(selection=_picking(changed, run, files.projects(root).tree)))


def follows_git(run: Run, parsed: ParsedCall, tree: Tree) -> bool:
    """As in `git commit -a && vitest --changed`."""
    has_moved = False
    for argv, folder, _ in parsed.programs:
        has_moved |= argv[0] == "git" and not MOVES_REFS.isdisjoint(argv)
        known = recognise(argv, folder, tree)
        if known and any(check.tool == run.tool for check in known.checks):
            return has_moved
    return False


def _commit_at(revision: str, head: str, time: float, history: History) -> str:
    """A branch may have moved since the run, so its reflog comes first. Empty for no commit."""
    name, *steps = re.split(r"(?=[~^])", revision, maxsplit=1)
    names = [name, "master"] if name == DEFAULT_BRANCH else [name]
    forms = [head] if name in ("HEAD", "@") else [form for each in names for form in (f"{each}@{{{int(time)}}}", each)]
    commits = (history.commit_of(form + "".join(steps)) for form in forms)
    return next(filter(None, commits), "")


def _picking(changed: list[str], run: Run, tree: Tree) -> Selection:
    selection = run.selection
    if selection.by_package:
        is_whole = any(is_affected(path, changed, tree) for path in selection.paths)
        return selection if is_whole else selection._replace(related_to=())
    triggers = next((tool.runs_all_for for _, tool in TOOLS if tool.name == run.tool), "")
    if triggers and any(re.search(triggers, path) for path in changed):
        return selection
    return selection._replace(related_to=tuple(changed))
