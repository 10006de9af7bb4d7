"""From a command to the checks that it would run, by the ecosystems' tables of tools."""

import functools
import itertools
from collections.abc import Collection, Sequence

from checks.commands.selection import read_options, selection_of
from checks.ecosystems import ECOSYSTEMS
from checks.ecosystems.tool import ALWAYS_HARMLESS_VALUES, Check, Recognised, Tool
from checks.model import LINT, TEST, Effect, Writer
from checks.options import Options
from checks.paths import is_within, resolve
from checks.shell.prefixes import program_of
from checks.shell.words import NO_VARIABLES, Environment, arguments_in, is_known
from checks.tree import Tree

TOOLS = [(ecosystem.type, tool) for ecosystem in ECOSYSTEMS for tool in ecosystem.tools]
_BY_SPELLING = {
    tuple(spelling.split()): (type, tool)
    for type, tool in TOOLS
    for spelling in (tool.spellings or tool.name).split(",")
}
_CHOOSE_RULES = "--select --extend-select --isolated --only --rule --enable -enable -E -enable-only -no-config"
_PROGRAMS = frozenset(spelling[0] for spelling in _BY_SPELLING)


def recognise(
    argv: Sequence[str], folder: str, tree: Tree, environment: Environment = NO_VARIABLES
) -> Recognised | None:
    if not (found := _find(argv)):
        return None
    type, tool, args = found
    implied = tool.implied_arguments(folder, environment, tree) if tool.implied_arguments else []
    options = read_options(tool, [*implied, *arguments_in(environment, tool.variables), *args], folder, tree)
    if tool.runs_anything and not options.has(f"{tool.needs} {tool.watch}"):
        return None
    if options.has(f"--help -help -h --version -version {tool.no_check}") or (
        tool.formats and "--check" in options.rest
    ):
        return Recognised()
    if tool.endless or options.has(tool.watch):
        return Recognised(endless=True)
    if not tool.step or (tool.needs and not options.has(tool.needs)):
        rewrites = tool.formats and (not tool.fix or options.has(tool.fix))
        return Recognised(writer=Writer(Effect.FORMAT) if rewrites else None)
    check = _check(type, tool, options, resolve(folder, options.last(tool.chdir, ".")), tree)
    checks = tool.refine(check, options, tree) if tool.refine else (check,)
    if checks is None:
        return None
    return Recognised(checks, Writer(Effect.CHECK if checks else Effect.UNKNOWN, fixes=check.fixes))


def _find(argv: Sequence[str]) -> tuple[str, Tool, list[str]] | None:
    """Flags may stand before a subcommand, as in `cargo +nightly --offline test` and `xcodebuild -scheme A test`."""
    if not argv or (program := program_of(argv[0])) not in _PROGRAMS:
        return None
    args = [arg for arg in argv[1:] if not arg.startswith("+")]
    readings = [_places_of_words(args, {"-C"}), _places_of_words(args, _flags_with_values(program))]
    for length, places in itertools.product((2, 1, 0), readings):
        if len(places) >= length and (found := _BY_SPELLING.get((program, *(args[i] for i in places[:length])))):
            return *found, [arg for i, arg in enumerate(args) if i not in places[:length]]
    return None


def _places_of_words(args: Sequence[str], valued: Collection[str]) -> list[int]:
    return [i for i, arg in enumerate(args) if not arg.startswith("-") and not (i and args[i - 1] in valued)]


@functools.cache
def _flags_with_values(program: str) -> frozenset[str]:
    tools = [tool for spelling, (_, tool) in _BY_SPELLING.items() if spelling[0] == program]
    return frozenset(
        flag for tool in tools for flag in f"{tool.valued} {tool.optional} {ALWAYS_HARMLESS_VALUES}".split()
    )


def _check(type: str, tool: Tool, options: Options, folder: str, tree: Tree) -> Check:
    return Check(
        tool=tool.name,
        step=tool.step,
        type=type,
        folder=folder,
        selection=selection_of(tool, options, folder, tree),
        reader=tool.reader,
        proves=tool.proves,
        reports=tuple(resolve(folder, path) for path in (*options.values(tool.junit), *tool.reports)),
        trusts_status=not options.has(tool.exit_zero),
        strict=options.has(tool.strict),
        fixes=options.has(tool.fix),
        has_other_rules=tool.step == LINT and _has_other_rules(options, folder, tree),
        may_pick_files=options.has(f"{tool.suites} {tool.redefines}"),
        has_markers=options.has(tool.markers),
        stands_in=tool.stands_in or (tool.step == TEST and not tool.end_to_end),
        bundles=tool.bundles,
        end_to_end=tool.end_to_end,
        minor=tool.minor,
    )


def _has_other_rules(options: Options, folder: str, tree: Tree) -> bool:
    settings = options.values("-c --config --config-path --rcfile")
    is_foreign = any(not is_known(path) or not is_within(resolve(folder, path), tree.root) for path in settings)
    return is_foreign or options.has(_CHOOSE_RULES)
