"""Which content each run of a call saw."""

import re
from collections.abc import Mapping, Sequence

from checks.commands.write_order import WriteOrder
from checks.file_table import SOURCE, is_inert, kind_of
from checks.model import OutcomeReason, ParsedCall, Run
from checks.options import Options, parse
from checks.paths import relative
from checks.tasks.git_hooks import PUT_ASIDE
from verifier.attribute.authorship import Diff
from verifier.attribute.git_bases import follows_git, with_picked_files
from verifier.attribute.project_files import ProjectFiles
from verifier.attribute.runs import OrderedRun
from verifier.entries import Cause, Change, RunEntry
from verifier.errors import VerifierError
from verifier.git.comparison import Worktree
from verifier.ledger.calls import CallRecord
from verifier.values import ABSENT, Content, Difference, make_up_id

MAX_LEFTOVERS = 2_000
_TAKE_NEW_FILES = "-u --include-untracked -a --all"
_MESSAGE = "-m --message"
_STARTS_HOOKS = r"\b(?:git|pre.commit|prek)\b"
_MAYBE_STASHED = make_up_id("maybe stashed")  # a plain stash takes a new file only if it was staged


def find_leftovers(written: Mapping[str, Difference], worktree: Worktree, after: Content) -> tuple[str, ...]:
    """Of the files that checks wrote, return the untracked ones that are new or are no source."""
    paths = [
        path
        for path, ids in written.items()
        if not is_inert(path) and (ids.before == ABSENT or kind_of(path) != SOURCE)
    ]
    return tuple(sorted(worktree.find_untracked(after, paths)))[:MAX_LEFTOVERS]


class SeenContents:
    """`diffs` are all that differs across the call, and `changes` is the call's own part of that."""

    def __init__(
        self,
        call: CallRecord,
        parsed: ParsedCall,
        diffs: Sequence[Diff],
        changes: Sequence[Change],
        files: ProjectFiles,
    ) -> None:
        self.call = call
        self.parsed = parsed
        self.diffs = diffs
        self.changes = changes
        self.files = files

    def tie_to_content(self, ordered: OrderedRun, output: str) -> RunEntry:
        """Return the run's entry with its content, where the hooks took both snapshots."""
        try:
            return self._tie(*ordered, output)
        except VerifierError:  # git has collected the commit
            return ordered.entry

    def tie_receipt(self, entry: RunEntry) -> RunEntry:
        """A run that `verify` made saw nothing that the call edited after its start."""
        edges = self._load_edges(entry.root)
        if not edges:
            return entry
        seen = self._without_others_writes(entry.root, edges[1])
        later = {diff.path for diff in self.diffs if diff.time and diff.time > entry.time}
        changes = [change for change in self.changes if change.root == entry.root]
        unseen = {
            change.path: change.before
            for change in changes
            if f"{change.root}/{change.path}" in later and change.cause is not Cause.TOOL
        }
        return entry._replace(content=self.files.ledger.keep_content(seen._replace(overlay={**seen.overlay, **unseen})))

    def _tie(self, entry: RunEntry, order: WriteOrder, output: str) -> RunEntry:
        edges = self._load_edges(entry.root)
        if not edges:
            return entry
        before, after = edges
        if entry.run.in_image:
            image = self.files.ledger.state(self.call.session).image_content(entry.root)
            return entry._replace(content=image, lacks_edits=not image)
        if order is WriteOrder.STASHED:
            seen = self._find_stashed(entry, after if self._follows_git(entry) else before)
        else:
            seen = before if order is WriteOrder.BEFORE else self._without_others_writes(entry.root, after)
        if seen is None:
            return entry
        if any(line in output for line in PUT_ASIDE) and self._had_unstaged_changes(entry, after):
            if before.tree != after.tree:
                seen = self._find_committed(entry.root, after)
            else:
                entry = entry._replace(run=entry.run.as_unknown(basis=OutcomeReason.UNSTAGED))
        if entry.run.selection.since:
            commit = after.tree if self._follows_git(entry) else before.tree
            entry = with_picked_files(entry, seen, commit, self.call.started, self.files)
        by_tools = (change for change in self.changes if change.root == entry.root and change.cause is Cause.TOOL)
        written = {change.path: Difference(change.before, change.after) for change in by_tools}
        return entry._replace(
            content=self.files.ledger.keep_content(seen),
            lacks_edits=False,
            left_behind=find_leftovers(written, self.files.find_objects(entry.root), after),
        )

    def _load_edges(self, root: str) -> tuple[Content, Content] | None:
        before = self.files.ledger.find_content(self.call.before.get(root, ""))
        after = self.files.ledger.find_content(self.call.after.get(root, ""))
        return (before, after) if before and after else None

    def _without_others_writes(self, root: str, after: Content) -> Content:
        """What others wrote while the call went on is no part of what it saw."""
        ids = {relative(diff.path, root): diff.before for diff in self.diffs if diff.root == root}
        ids |= {change.path: change.after for change in self.changes if change.root == root}
        present = self.files.find_objects(root).find_ids(after, ids)
        differing = {path: file_id for path, file_id in ids.items() if file_id != present[path]}
        return after._replace(overlay={**after.overlay, **differing})

    def _find_stashed(self, entry: RunEntry, worktree: Content) -> Content | None:
        """A stash of all changes leaves the commit. Return None for any other stash."""
        stash = _find_whole_stash(entry.run, self.parsed)
        if not stash or self.call.task_id:
            return None
        new = (
            ()
            if stash.has(_TAKE_NEW_FILES)
            else self.files.find_objects(entry.root).find_untracked(worktree, worktree.overlay)
        )
        return worktree._replace(overlay=dict.fromkeys(new, _MAYBE_STASHED))

    def _find_committed(self, root: str, after: Content) -> Content:
        """Return what a commit's hooks saw: its tree, and the untracked files that they do not put aside."""
        untracked = self.files.find_objects(root).find_untracked(after, after.overlay)
        return after._replace(overlay={path: after.overlay[path] for path in untracked})

    def _had_unstaged_changes(self, entry: RunEntry, after: Content) -> bool:
        """For a call whose hooks put unstaged changes aside. Any change that is not committed may be one."""
        if not re.search(_STARTS_HOOKS, entry.run.command):
            return False
        uncommitted = self.files.find_objects(entry.root).compare(Content(after.tree), after)
        return any(before != ABSENT and not is_inert(path) for path, (before, _) in uncommitted.items())

    def _follows_git(self, entry: RunEntry) -> bool:
        return follows_git(entry.run, self.parsed, self.files.projects(entry.root).tree)


def _find_whole_stash(run: Run, parsed: ParsedCall) -> Options | None:
    earlier = (program.argv for program in parsed.programs if program.writers_before < run.writers_before)
    stashes = [parse(argv[2:], _MESSAGE) for argv in earlier if argv[:2] == ("git", "stash")]
    if len(stashes) != 1:
        return None
    (stash,) = stashes
    names_files = stash.rest or (stash.words[1:] and stash.words[0] != "save")
    return None if names_files or stash.without(f"-q --quiet {_MESSAGE} {_TAKE_NEW_FILES}").flags else stash
