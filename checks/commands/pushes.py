"""Where a command line would commit, push or open a pull request, and which checks must have passed by then."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from checks.commands.refs import BRANCHES, EVERYTHING, HEAD, TAGS, Refs, Tip
from checks.commands.scan import Found, Scan
from checks.commands.script import Command
from checks.commands.writers import edits_in_place, is_verify
from checks.file_table import is_inert
from checks.model import Effect, Run, Writer
from checks.options import Options, parse
from checks.paths import is_within
from checks.shell.git import parse_git
from checks.shell.prefixes import program_of
from checks.shell.statuses import SUCCEEDED, Fact
from checks.shell.words import is_known

PUSHED_BY_FLAG = {"--all --branches": f"{BRANCHES}*", "--tags": f"{TAGS}*", "--mirror": "refs/*"}
# Each program's subcommands that open one, and its flags for the branch to merge and the branch to merge it into.
PULL_REQUESTS = {
    "gh": ((("pr", "create"), ("pr", "new")), "-H --head", "-B --base"),
    "glab": ((("mr", "create"), ("mr", "new")), "-s --source-branch", "-b --target-branch"),
}


class Kind(StrEnum):
    COMMIT = "commit"
    PUSH = "push"
    PULL_REQUEST = "pull request"


class PushCommand(NamedTuple):
    kind: Kind
    folder: str
    tips: tuple[Tip, ...] = (Tip(),)  # what leaves. `--follow-tags` adds none: its tags point into what leaves anyway
    remote: str = ""  # a name or a URL; empty where git's configuration or a variable decides
    is_bare: bool = False  # it names no ref, so `push.default` and `remote.NAME.push` may send more than HEAD
    target: str = ""  # the branch that a pull request is for, where it is named
    guards: tuple[Run, ...] = ()  # it is reached only if these pass, and the line edits nothing after them
    verified: tuple[str, ...] | None = None  # or `verify` does, with these steps named


def find_push_commands(scan: Scan, locate: Callable[[str], tuple[str, str]]) -> Iterator[PushCommand]:
    """In the order of the line. `locate` gives a folder's repository and the branch that is checked out there."""
    commands = scan.script.every_command()
    repositories: dict[str, Refs] = {}
    for number, command in enumerate(commands):
        program = program_of(command.argv[0]) if command.argv else ""
        if program != "git" and program not in PULL_REQUESTS:
            continue
        subcommand, options, folder, _ = parse_git(command.argv[1:] if program == "git" else (), command.folder)
        if options.has("--dry-run --help -h") or (options.has("-n") and subcommand in ("add", "push")):
            continue
        root, branch = locate(folder)
        refs = repositories.setdefault(root, Refs(branch))
        refs.follow(subcommand, options)
        if subcommand in ("add", "commit"):
            refs.stage(subcommand, options, folder)
        if subcommand == "commit":
            end = scan.count_writers_before(command)
            refs.commit(_find_written(scan, 0, end), any(map(_may_rewrite, scan.writers[:end])))
            push: PushCommand | None = PushCommand(Kind.COMMIT, folder, (refs.find_tip(HEAD),))
        elif subcommand == "push":
            push = _read_push(options, folder, refs)
        else:
            push = _read_pull_request(command, refs)
        if push:
            yield _with_guards(push, scan, commands, number)


def _read_push(options: Options, folder: str, refs: Refs) -> PushCommand | None:
    """None where it only deletes."""
    remote, *refspecs = (*options.words, *options.rest) or (options.last("--repo"),)
    refspecs += [pattern for flags, pattern in PUSHED_BY_FLAG.items() if options.has(flags)]
    tips = [tip for source in _list_sources(refspecs or [HEAD]) for tip in refs.find_tips(source)]
    if options.has("-d --delete") or not tips:
        return None
    remote = remote if is_known(remote) else ""
    return PushCommand(Kind.PUSH, folder, tuple(dict.fromkeys(tips)), remote, is_bare=not refspecs)


def _list_sources(refspecs: Sequence[str]) -> Iterator[str]:
    """The local side of each refspec. A deletion has none, and `:` is every branch that the remote has too."""
    words = (refspec.removeprefix("+") for refspec in refspecs)
    for word in words:
        if word == "tag":
            yield TAGS + next(words, "")
        elif word == ":":
            yield f"{BRANCHES}*"
        elif not word.startswith((":", "^")):
            yield word.partition(":")[0]


def _read_pull_request(command: Command, refs: Refs) -> PushCommand | None:
    if program_of(command.argv[0]) not in PULL_REQUESTS:
        return None
    subcommands, source, target = PULL_REQUESTS[program_of(command.argv[0])]
    options = parse(command.argv[1:], f"{source} {target} -R --repo -t --title -b --body -d --description")
    if options.words[:2] not in subcommands or options.has("--dry-run --help -h"):
        return None
    branch = options.last(source, HEAD).rpartition(":")[2]  # a fork's is `owner:branch`
    return PushCommand(Kind.PULL_REQUEST, command.folder, (refs.find_tip(branch),), target=options.last(target))


def _find_written(scan: Scan, first: int, end: int) -> tuple[str, ...]:
    """The paths that these of the line's writers edit, without the logs of its checks."""
    routes = (found.command.streams.stdout + found.command.streams.stderr for found in scan.found)
    logs = {outlet.file for route in routes for outlet in route}
    edits = (writer for writer in scan.writers[first:end] if writer.effect is Effect.EDIT)
    written = [path for writer in edits for path in writer.paths or (EVERYTHING,) if path not in logs]
    for program, place in scan.programs:
        if first <= place < end and edits_in_place(program.argv) and scan.writers[place].effect is Effect.UNKNOWN:
            written.append(EVERYTHING)
    return tuple(dict.fromkeys(written))


def _may_rewrite(writer: Writer) -> bool:
    return writer.fixes or writer.effect in (Effect.UNKNOWN, Effect.FORMAT, Effect.UNSTASH)


def _with_guards(push: PushCommand, scan: Scan, commands: Sequence[Command], number: int) -> PushCommand:
    """Add the checks that must pass for the push to be reached. One in git's own hooks guards too."""
    command = commands[number]
    end = scan.count_writers_before(command)
    states = scan.script.circuit.solve([Fact(command.node, SUCCEEDED)])
    passed = {
        earlier.node for earlier in (*commands[:number], *command.and_inner()) if states[earlier.node] <= SUCCEEDED
    }

    def is_guard(check: Command, writers_before: int) -> bool:
        if check.node not in passed:
            return False
        written = _find_written(scan, writers_before, end)
        return all(is_inert(path) or not (path == EVERYTHING or is_within(path, scan.tree.root)) for path in written)

    guards = [
        scan.with_code_seen(_as_passed(found, scan.writers[found.writers_before : end]), found.command)
        for found in scan.found
        if found.check.trusts_status and is_guard(found.command, found.writers_before)
    ]
    for program, writers_before in scan.programs:
        if is_verify(program.argv, program.folder, scan.tree.root) and is_guard(program, writers_before):
            named = parse(program.argv[1:], "--base --timeout").words
            push = push._replace(verified=named[1:] if named[:1] in (("commits",), ("run",)) else named)
    return push._replace(guards=tuple(guards))


def _as_passed(found: Found, later_writers: Sequence[Writer]) -> Run:
    is_moved = any(writer.effect in (Effect.MERGE, Effect.RESTORE, Effect.UNSTASH) for writer in later_writers)
    return found.as_run()._replace(doubt="git changes the files after it" if is_moved else "")
