"""The command line's grammar and help."""

import argparse
from collections.abc import Callable, Sequence

from verifier import __version__, hosts

Parser = argparse.ArgumentParser
EXAMPLES = """\
examples:
  verify                          run the steps that are missing
  verify test                     run one step
  verify --dry-run                show what is owed, and run nothing
  verify --dry-run --base main    the same, for everything since main
  verify prove --base main        show what the tests prove of a branch
  verify replay                   see what past sessions would have met
  verify init --mode audit        set a team up to record, without blocking

exit status: 0 verified, 1 steps missing or failed, 2 wrong use or a fault"""


def _replay(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", metavar="FILE", help="transcripts, or folders of them")


def _log(parser: Parser) -> None:
    parser.add_argument("--commands", action="store_true", help="list what the agent ran, with secrets masked")
    parser.add_argument("--session", metavar="ID", help="only this session; the start of its id will do")
    parser.add_argument("-n", "--limit", type=_positive, default=20, metavar="N", help="the latest N (default: 20)")


def _stats(parser: Parser) -> None:
    parser.add_argument("--days", type=_positive, default=30, metavar="N", help="the last N days (default: 30)")


def _base(parser: Parser) -> None:
    parser.add_argument("--base", metavar="REF", help="the commits since REF (default: the main branch)")


def _commits(parser: Parser) -> None:
    _base(parser)
    _timeout(parser)
    parser.add_argument("--pre-push", action="store_true", help="be git's pre-push hook: judge each ref on the input")


def _timeout(parser: Parser) -> None:
    parser.add_argument("--timeout", type=_positive, metavar="SECONDS", help="stop a step that takes longer")


def _status(parser: Parser) -> None:
    parser.add_argument(
        "--session", metavar="ID", help="by default the one that a status line names, or that we are in"
    )


def _wrong(parser: Parser) -> None:
    parser.add_argument("why", nargs="*", metavar="WHY", help="what was wrong with it, in a few words")
    parser.add_argument("--last", action="store_true", help="the very last verdict, even where its turn had a block")


def _init(parser: Parser) -> None:
    parser.add_argument("--mode", choices=("block", "warn", "audit"), help="for a new policy (default: block)")
    about_hosts = f"the agents to set up, one or more of {', '.join(hosts.NAMES)} (default: {hosts.DEFAULT})"
    parser.add_argument("--host", action="extend", type=_host_names, metavar="NAME", help=about_hosts)
    parser.add_argument("--hooks", action="store_true", help="write plain hook entries in place of the plugin")
    parser.add_argument("--marketplace", metavar="SOURCE", help="owner/repo, a git URL or a folder with the plugin")
    parser.add_argument("--undo", action="store_true", help="take out what init put in")
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and write nothing")


COMMANDS: dict[str, tuple[str, str, Callable[[Parser], None] | None]] = {
    "detect": ("detect", "list the projects, their steps, and where each was inferred from", None),
    "replay": ("replay", "judge the stops of past transcripts (default: this project's)", _replay),
    "status": ("status", "print the present state in a few words, for a status line", _status),
    "report": ("report", "print the evidence for a branch's commits, as Markdown", _base),
    "commits": ("commits", "run what a branch's commits owe, for CI or a pre-push hook", _commits),
    "wrong": ("wrong", "mark the last verdict as mistaken, and write a file to report it with", _wrong),
    "review": ("review", "ask the host's model whether a task was done; for the policy's review", None),
    "log": ("log", "list past verdicts", _log),
    "stats": ("stats", "count stops, blocks, what they caught and what the hooks cost", _stats),
    "init": ("init", "write a policy, and enable the verifier for the team", _init),
    "doctor": ("doctor", "find why the hooks would not fire, and prove that they do", None),
    "off": ("switch", "switch the hooks off in this clone", None),
    "on": ("switch", "switch them on again", None),
}


# These take the options of `verify` itself.
RUN, PROVE = "run", "prove"
SUMMARIES = {
    RUN: "run the named steps, whatever they are called",
    PROVE: "show that the tests run the change, and fail without it",
    **{name: summary for name, (_, summary, _) in COMMANDS.items()},
    "hook": "answer one hook event",
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """A command's name always means the command, since status lines and skills call some unasked."""
    command = next((word for word in argv if word not in ("--json", "--dry-run")), "")
    if command not in COMMANDS:
        return _parse_steps(argv)
    module, summary, add_arguments = COMMANDS[command]
    parser = Parser(f"verify {command}", description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(module=module, command=command)
    parser.add_argument("--json", action="store_true", help="print JSON")
    if add_arguments:
        add_arguments(parser)
    return parser.parse_args([*argv[: argv.index(command)], *argv[argv.index(command) + 1 :]])


def _parse_steps(argv: Sequence[str]) -> argparse.Namespace:
    parser = _main_parser()
    arguments = parser.parse_intermixed_args(argv)
    arguments.command = ""
    match arguments.steps:
        case ["run"]:
            parser.error("name the steps to run")
        case ["run", *steps]:
            arguments.command = RUN
            arguments.steps = steps
        case ["prove"]:
            arguments.command = PROVE
        case steps:
            for name in steps:
                if name in SUMMARIES and name != PROVE:
                    parser.error(f"{name} is a command, and comes first; for a step of that name: verify run {name}")
    return arguments


def _main_parser() -> Parser:
    commands = "".join(f"  {name:9}{summary}\n" for name, summary in SUMMARIES.items())
    parser = Parser(
        "verify",
        usage="verify [[run] STEP ...] [options]\n       verify COMMAND [options]",
        description="Runs the tests, build and lint that the changed code still owes.",
        epilog=f"commands (each has its own --help):\n{commands}\n{EXAMPLES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(module="verify")
    parser.add_argument("steps", nargs="*", metavar="STEP", help="run these steps, owed or not")
    parser.add_argument("--dry-run", action="store_true", help="print the verdict; run and write nothing")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--session", metavar="ID", help="give the hook's verdict for this session")
    parser.add_argument("--transcript", metavar="FILE", help="the same, for the session of this transcript")
    parser.add_argument("--base", metavar="REF", help="judge all changes since REF, whoever made them")
    _timeout(parser)
    parser.add_argument("--version", action="version", version=f"verify {__version__}")
    return parser


def _host_names(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    if unknown := [name for name in names if name not in hosts.NAMES]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(hosts.NAMES)}")
    return names


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)
