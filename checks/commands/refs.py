"""Where a repository's refs would stand after the git commands of a line, in terms of what exists before it."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from checks.options import Options
from checks.paths import resolve
from checks.shell.words import is_known

EVERYTHING = "/"  # as a path
HEAD = "HEAD"
BRANCHES = "refs/heads/"
TAGS = "refs/tags/"
MERGING = ("merge", "rebase", "cherry-pick")  # their operands' commits come in
MOVING = (*MERGING, "pull", "revert", "am")


class NewCommit(NamedTuple):
    """What a line commits besides what is staged already. Each tuple holds files, folders and globs."""

    added: tuple[str, ...] = ()
    tracked: tuple[str, ...] = ()  # only the files that git knows
    written: tuple[str, ...] = ()  # what the line first edits; `EVERYTHING` after `git apply` or `xargs sed -i`
    may_be_rewritten: bool = False  # a formatter, a `stash pop` or an unknown program comes first


class Tip(NamedTuple):
    """The commit that a ref would point to."""

    start: str = HEAD  # a revision as git reads it before the line runs, or a glob such as `refs/tags/*`
    new_commit: NewCommit | None = None  # made on top of it, from the worktree
    moved_by: tuple[str, ...] = ()  # those of `MOVING` that make a content which does not exist yet
    merged: tuple[str, ...] = ()  # the revisions that they bring in, where the line names them


class Refs:
    """Follows the git commands of one repository. `branch` is empty where HEAD is detached."""

    def __init__(self, branch: str) -> None:
        self._head = BRANCHES + branch if branch else HEAD
        self._tips = {self._head: Tip()}  # by full name
        self._staged = NewCommit()

    def find_tip(self, revision: str) -> Tip:
        """A name that only running the line would show, such as `$(git branch --show-current)`, is taken for HEAD."""
        if revision in (HEAD, "@") or not is_known(revision):
            return self._tips[self._head]
        names = (revision, TAGS + revision, BRANCHES + revision)
        return next((self._tips[name] for name in names if name in self._tips), Tip(revision))

    def find_tips(self, pattern: str) -> list[Tip]:
        """A glob stands for the refs that exist now, and for those that the line makes or moves."""
        if "*" not in pattern:
            return [self.find_tip(pattern)]
        return [Tip(pattern), *(tip for name, tip in self._tips.items() if fnmatchcase(name, pattern))]

    def stage(self, subcommand: str, options: Options, folder: str) -> None:
        words = (*options.words, *options.rest)
        paths = tuple(resolve(folder, word) if is_known(word) and word != ":/" else EVERYTHING for word in words)
        if not paths and options.has("-a -A --all -u --update"):
            paths = (EVERYTHING,)
        if subcommand == "add" and not options.has("-u --update"):
            self._staged = self._staged._replace(added=self._staged.added + paths)
        else:
            self._staged = self._staged._replace(tracked=self._staged.tracked + paths)

    def commit(self, written: tuple[str, ...], may_be_rewritten: bool) -> None:
        new_commit = self._staged._replace(written=written, may_be_rewritten=may_be_rewritten)
        self._tips[self._head] = self._tips[self._head]._replace(new_commit=new_commit)

    def follow(self, subcommand: str, options: Options) -> None:
        """Follow a command that makes or moves a ref without a commit from the worktree."""
        words = options.words
        if subcommand in ("checkout", "switch"):
            self._switch(options)
        elif subcommand in ("tag", "branch") and words and not options.has("-d -D --delete -l --list -v --verify"):
            prefix = TAGS if subcommand == "tag" else BRANCHES
            self._name(prefix, words, renames=subcommand == "branch" and options.has("-m -M --move"))
        elif subcommand == "reset" and words and options.has("--hard --keep"):
            self._tips[self._head] = self.find_tip(words[0])
        elif subcommand in MOVING and not options.has("--abort --quit"):
            self._move(subcommand, words if subcommand in MERGING else ())

    def _switch(self, options: Options) -> None:
        if new_branch := options.last("-b -B -c -C --create --orphan"):
            self._name(BRANCHES, (new_branch, *options.words), renames=False)
            self._head = BRANCHES + new_branch
        elif len(options.words) == 1 and not options.rest and options.words != (".",):
            name = "@{-1}" if options.words == ("-",) else options.words[0]
            self._tips[BRANCHES + name] = self.find_tip(name)
            self._head = BRANCHES + name

    def _name(self, prefix: str, words: tuple[str, ...], *, renames: bool) -> None:
        """The words are `NEW [START]`, or `[OLD] NEW` for a rename."""
        new, *start = reversed(words) if renames else words
        self._tips[prefix + new] = self.find_tip(start[0] if start else HEAD)

    def _move(self, subcommand: str, revisions: tuple[str, ...]) -> None:
        tip = self._tips[self._head]
        for incoming in map(self.find_tip, revisions):
            merged = (*tip.merged, incoming.start, *incoming.merged)
            tip = tip._replace(merged=merged, new_commit=tip.new_commit or incoming.new_commit)
        self._tips[self._head] = tip._replace(moved_by=(*tip.moved_by, subcommand))
