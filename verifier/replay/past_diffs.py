"""What a past command did to the files that its session had edited.

Without snapshots, all that can be told is that such a file was removed, put back, stashed or taken out of the stash.
"""

from collections.abc import Iterator

from checks.model import Effect, ParsedCall, Program, Writer
from checks.options import Options, parse
from checks.paths import resolve
from verifier.attribute.authorship import Diff
from verifier.entries import Change
from verifier.values import ABSENT


class EditedFiles:
    def __init__(self) -> None:
        self.latest: dict[str, Change] = {}
        self._committed: dict[str, str] = {}  # the id of what git holds, for each file that was edited since
        self._stashed: dict[str, str] = {}

    def note(self, change: Change) -> None:
        path = f"{change.root}/{change.path}"
        self._committed.setdefault(path, change.before)
        self.latest[path] = change

    def diffs(self, parsed: ParsedCall) -> list[Diff]:
        contents: dict[str, str] = {}
        effects = {writer.effect for writer in parsed.writers}
        for program in parsed.programs:
            verb, options = split_verb(program)
            if verb == "git commit":
                self._committed.clear()
            elif verb == "git stash":
                contents |= self._stash(options, contents)
            elif verb in ("rm", "mv", "git rm", "git mv") and Effect.EDIT in effects:
                sources = options.words[:-1] if verb.endswith("mv") else (*options.words, *options.rest)
                contents |= dict.fromkeys(self._named(sources, program.folder), ABSENT)
            elif verb in ("git checkout", "git restore", "git reset") and Effect.RESTORE in effects:
                paths = self.latest if options.has("--hard") else self._named(program.argv[2:], program.folder)
                contents |= {path: self._committed[path] for path in paths if self._is_tracked(path)}
        return [
            Diff(last.root, path, last.after, content, is_committed=content != ABSENT)
            for path, content in contents.items()
            if (last := self.latest[path]).after != content
        ]

    def _stash(self, options: Options, contents: dict[str, str]) -> dict[str, str]:
        action = options.words[0] if options.words else "push"
        if action in ("pop", "apply"):
            restored = self._stashed
            self._stashed = {}
            return restored
        if action not in ("push", "save") or options.rest:
            return {}
        takes_new_files = options.has("-u --include-untracked -a --all")
        paths = [path for path in self._committed if takes_new_files or self._is_tracked(path)]
        self._stashed = {path: contents.get(path, self.latest[path].after) for path in paths}
        return {path: self._committed[path] for path in paths}

    def _is_tracked(self, path: str) -> bool:
        return self._committed.get(path, ABSENT) != ABSENT

    def _named(self, words: tuple[str, ...], folder: str) -> Iterator[str]:
        writer = Writer(Effect.EDIT, tuple(resolve(folder, word) for word in words if word and word[0] != "-"))
        return filter(writer.names, self.latest)


def split_verb(program: Program) -> tuple[str, Options]:
    """The program with git's subcommand, such as `rm` or `git stash`, and the arguments that follow."""
    name, *arguments = program.argv or ("",)
    if name == "git":
        own = parse(arguments, "-C -c", words=1)
        name = " ".join(("git", *own.words))
        arguments = list(own.rest)
    return name, parse(arguments, "-m --message")
