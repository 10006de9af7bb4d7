"""What a commit, a push or a pull request would take out of the worktree."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checks.commands.pushes import Kind, PushCommand
from checks.commands.refs import EVERYTHING, NewCommit, Tip
from checks.model import Effect, Writer
from checks.paths import is_within, relative
from verifier.attribute.project_files import ProjectFiles
from verifier.git import outgoing
from verifier.git.history import History
from verifier.values import ABSENT, Content, make_up_id

MAX_TIPS = 10
UNWRITTEN = make_up_id("unwritten")  # what the line has yet to write


class OutgoingContent(NamedTuple):
    head: Content
    base: Content  # the head, with each file that the leaving commits change as the remote has it
    checked: Content  # what a check in the same line would see
    written: tuple[str, ...] = ()  # the files that the line edits first
    is_rewritten: bool = False  # by git or by a program in the line, in a way that cannot be told beforehand
    is_edited_anywhere: bool = False  # as by `git apply`


def find_outgoing_contents(push: PushCommand, files: ProjectFiles, root: str) -> Iterator[OutgoingContent]:
    """Yield one for each commit that a ref would carry and the remote lacks."""
    history = History(root)
    excluded = _find_excluded(push, history)
    for tip in list(dict.fromkeys(_resolve_tips(push, history, excluded)))[:MAX_TIPS]:
        leaving = outgoing.Outgoing(tip.start, frozenset())
        if tip.start and push.kind is not Kind.COMMIT:
            leaving = outgoing.find_outgoing(history, tip.start, excluded)
        if leaving.paths or tip.new_commit:
            yield _describe(tip, leaving, files, root)


def _find_excluded(push: PushCommand, history: History) -> list[str]:
    """Return what the remote has. A pull request puts forward all of its branch, pushed or not."""
    base = outgoing.base_branch(history, push.target) if push.kind is Kind.PULL_REQUEST else ""
    if base:
        return [history.commit_of(base)]
    is_known = push.remote and history.line("for-each-ref", "--count=1", f"refs/remotes/{push.remote}/")
    return [f"--remotes={push.remote}" if is_known else "--remotes"]


def _resolve_tips(push: PushCommand, history: History, excluded: Sequence[str]) -> Iterator[Tip]:
    """Yield each tip with a commit as its start. What a line merges first leaves too."""
    tips = [*push.tips, *(Tip(start, moved_by=tip.moved_by) for tip in push.tips for start in tip.merged)]
    if push.is_bare:
        tips += map(Tip, outgoing.find_default_refs(history, push.remote or "origin"))
    for tip in tips:
        if "*" in tip.start:
            yield from map(Tip, outgoing.find_unpushed_tips(history, tip.start, excluded))
        else:
            yield tip._replace(start=history.commit_of(tip.start))


def _describe(tip: Tip, leaving: outgoing.Outgoing, files: ProjectFiles, root: str) -> OutgoingContent:
    worktree = files.worktree(root)
    commit = tip.new_commit
    written = _find_written(commit, files, root) if commit else ()
    on_disk = worktree.present._replace(overlay={**worktree.present.overlay, **dict.fromkeys(written, UNWRITTEN)})
    head = Content(tip.start, _find_committed(commit, on_disk, files, root) if commit else {})
    # A moved submodule stands for the files in it.
    moved = worktree.compare(Content(leaving.base), Content(tip.start))
    changed = [
        path
        for path in moved
        if path in leaving.paths or any(is_within(path, name) for name in leaving.paths - moved.keys())
    ]
    base = Content(tip.start, {path: moved[path].before for path in changed})
    return OutgoingContent(
        head,
        base,
        checked=head if tip.moved_by else on_disk,
        written=written,
        is_rewritten=bool(tip.moved_by) or bool(commit and commit.may_be_rewritten),
        is_edited_anywhere=bool(commit and EVERYTHING in commit.written),
    )


def _find_written(commit: NewCommit, files: ProjectFiles, root: str) -> tuple[str, ...]:
    patterns = tuple(path for path in commit.written if is_within(path, root))
    if not patterns:
        return ()
    existing = filter(Writer(Effect.EDIT, patterns).names, files.projects(root).tree.files(root))
    new = (path for path in patterns if "*" not in path and not files.projects(root).tree.is_folder(path))
    return tuple(relative(path, root) for path in dict.fromkeys([*existing, *new]))


def _find_committed(commit: NewCommit, on_disk: Content, files: ProjectFiles, root: str) -> dict[str, str]:
    """Return the id of each file that is staged, or that the line stages."""
    ids = History(root).find_staged_ids()
    untracked = files.worktree(root).find_untracked(on_disk, on_disk.overlay) - ids.keys()
    added = Writer(Effect.EDIT, commit.added)
    tracked = Writer(Effect.EDIT, commit.tracked)
    for path, file_id in on_disk.overlay.items():
        if added.names(f"{root}/{path}") or (path not in untracked and tracked.names(f"{root}/{path}")):
            ids[path] = file_id
    return {path: file_id for path, file_id in ids.items() if file_id != ABSENT or path not in untracked}
