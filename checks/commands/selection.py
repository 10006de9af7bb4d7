"""The files and tests that a tool's options and operands select."""

import itertools
import posixpath
import re
from collections.abc import Sequence

from checks.ecosystems.file_kinds import is_source
from checks.ecosystems.tool import ALWAYS_HARMLESS, ALWAYS_HARMLESS_VALUES, Operands, Tool
from checks.model import STRICT, Selection
from checks.options import Options, is_listed, parse
from checks.paths import resolve
from checks.shell.patterns import split_alternatives
from checks.shell.words import is_known
from checks.tree import Tree

_ONLY_LEAVES_OUT = r"\s*(?:not\s+|[~!-])[\w:-]+(?:\s*(?:and|&&?|,)\s*(?:not\s+|[~!-])[\w:-]+)*\s*"
COMPUTED_ARGUMENTS = "arguments that the shell works out"
_MATCHES_ANY_NAME = ("", ".", ".*")
_NO_OPERAND = r"-.*|[\d.]*\d%?|true|false|[A-Z_]+=.*|"


def read_options(tool: Tool, args: Sequence[str], folder: str, tree: Tree) -> Options:
    """The word after an unknown flag is taken for its value, unless it names code."""
    args = [tool.respell(arg) for arg in args if arg != "--" or not tool.passes_on]
    pairs = itertools.pairwise(args) if tool.operands is not Operands.GOALS else ()
    unknown = [flag for flag, word in pairs if _is_unknown_flag(flag, tool) and not _names_code(word, folder, tree)]
    optional = _spelled_for(tool, " ".join((ALWAYS_HARMLESS_VALUES, *unknown)))
    return parse(
        args,
        tool.valued,
        optional=f"{tool.optional} {optional}",
        lists=tool.lists,
        switches=tool.classed,
        single_dash=tool.single_dash,
    )


def _is_unknown_flag(arg: str, tool: Tool) -> bool:
    is_one_flag = re.fullmatch(r"--?[\w.-]+" if tool.single_dash else r"--[\w.-]+|-\w", arg)
    return bool(is_one_flag) and not arg.startswith("--no-") and not is_classed(_spelled_for(tool, arg), tool)


def _names_code(word: str, folder: str, tree: Tree) -> bool:
    is_pattern = "*" in word or word.endswith("...")
    return is_pattern or is_source(word.partition("::")[0]) or tree.is_folder(resolve(folder, word))


def _spelled_for(tool: Tool, flags: str) -> str:
    return flags.replace("--", "-") if tool.single_dash else flags


def selection_of(tool: Tool, options: Options, folder: str, tree: Tree) -> Selection:
    others = options.without(tool.strict)
    selection = Selection(
        (folder,),
        excluded=tuple(resolve(folder, path) for path in options.items(tool.excludes)),
        names=tuple(name for name in options.values(tool.names) if name not in _MATCHES_ANY_NAME),
        crosses_projects=tool.crosses_projects,
        since=_git_base(tool, options),
        widened_by=(*others.only(tool.adds).as_typed(), *([STRICT] if options.has(tool.strict) else [])),
        tightened_by=tuple(others.only(tool.tightens).as_typed()),
        in_doubt=tuple(_list_doubts(tool, options)),
    )
    by_name = options.only(tool.names).unless(lambda value: value in _MATCHES_ANY_NAME)
    selection = selection.narrowed(*by_name.as_typed()).skipping(*_skipping(tool, options))
    operands = [*options.words, *options.rest, *options.values(tool.selects)]
    if not all(map(is_known, operands)):  # such as `$(git ls-files)`
        return selection.doubted(COMPUTED_ARGUMENTS)
    operands = [operand for operand in operands if not re.fullmatch(_NO_OPERAND, operand)]
    if tool.operands is Operands.SOURCES or options.has(tool.related):
        return selection._replace(related_to=tuple(resolve(folder, operand) for operand in operands))
    if tool.operands is Operands.PATHS and operands:
        return _with_paths(selection, operands, folder, tree)
    if tool.operands is Operands.FILTERS and operands:
        return _with_filters(_in_suites(selection, tool, options, tree) or selection, operands)
    return _in_suites(selection, tool, options, tree) or selection.doubted(*options.only(tool.suites).as_typed())


def is_classed(flag: str, tool: Tool) -> bool:
    """Whether the tables say what the flag does. To turn off a harmless one is harmless."""
    common = _spelled_for(tool, f"{ALWAYS_HARMLESS} {ALWAYS_HARMLESS_VALUES}")
    positive = re.sub(r"^(--?)no-", r"\1", flag)
    harmless = f"{common} {tool.harmless} {tool.optional}"
    return is_listed(flag, "", f"{common} {tool.classed}") or is_listed(positive, "", harmless)


def _skipping(tool: Tool, options: Options) -> list[str]:
    by_marker = options.only(tool.markers).unless(lambda value: not value or re.fullmatch(_ONLY_LEAVES_OUT, value))
    return [*by_marker.as_typed(), *options.only(f"{tool.skips} {tool.partial}").as_typed()]


def _list_doubts(tool: Tool, options: Options) -> list[str]:
    """`--config=jest.config.js` is harmless, where any other configuration may hold another suite."""
    options = options.without(f"{tool.harmless} {tool.adds} {tool.strict}")
    unknown = tuple((flag, value) for flag, value in options.flags if is_known(flag) and not is_classed(flag, tool))
    leaving_out = options.only(tool.markers).unless(lambda value: not re.fullmatch(_ONLY_LEAVES_OUT, value))
    doubts = (*unknown, *leaving_out.flags, *options.only(tool.redefines).flags)
    return options._replace(flags=doubts).as_typed()


def _git_base(tool: Tool, options: Options) -> str:
    for flags, base in tool.since.items():
        if options.has(flags):
            named = options.last(flags)
            return named if named not in ("", "true") else base
    return ""


def _in_suites(selection: Selection, tool: Tool, options: Options, tree: Tree) -> Selection | None:
    """None unless suites were picked by name, and the project's configuration shows where each lies."""
    names = options.items(tool.suites)
    if not names or not tool.find_suite:
        return None
    found = [tool.find_suite(name, selection.paths[0], tree) for name in names]
    if not all(found):
        return None
    return selection._replace(paths=tuple(path for paths in found for path in paths))


def _with_paths(selection: Selection, operands: Sequence[str], folder: str, tree: Tree) -> Selection:
    whole = []
    picked = []
    tests = []
    for operand in operands:
        file, *test = re.split(r"::|:(?=\d+$)|\[(?=[\d:]+\]$)", operand, maxsplit=1)
        path = resolve(folder, re.sub(r"\{[^{}]*\}", "*", file))
        if test:
            picked.append(path)
            tests.append(f"{path}::{test[0]}")
        elif re.search(r"[/.*]", file) or tree.exists(path) or not tree.names(folder):  # else a flag's value
            whole.append(path)
    if picked and not whole:
        return selection._replace(paths=tuple(picked), tests=tuple(tests)).narrowed(*tests)
    return selection._replace(paths=tuple(whole) or selection.paths, tests=tuple(tests))


def _with_filters(selection: Selection, operands: Sequence[str]) -> Selection:
    parts = tuple(part for operand in operands for part in _path_parts(operand))
    with_a_line = [part for part in parts if re.search(r":\d+$", part)]
    return selection._replace(matching=parts).skipping(*with_a_line)


def _path_parts(pattern: str) -> list[str]:
    """A filter, which may be a simple regular expression, as alternatives with `*` for anything."""
    plain = re.sub(r"\.[*+]|\*\*/?|/?\.{3}$", "*", pattern).replace("\\.", ".").replace("\\", "/")
    choices = split_alternatives(plain) if "|" in plain else [plain]  # a folder may be named `(shop)`
    return [posixpath.normpath(choice.strip("^$")).lstrip(".") or "*" for choice in choices]
