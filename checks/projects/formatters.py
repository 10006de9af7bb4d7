"""The formatter that a project has chosen for a file. Each reads the file on standard input, and prints the result."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from checks import ci
from checks.ci import filters, pre_commit
from checks.ecosystems.base import find_above, find_in
from checks.file_table import is_lock_file
from checks.paths import folders_up, relative
from checks.tasks.definitions import entries, string, table
from checks.tree import Tree, lookup


class Formatter(NamedTuple):
    name: str  # its program's too
    suffixes: str
    arguments: str  # `{path}` stands for the file, and `{edition}` for its crate's
    files: str = ""  # globs for those that show by their presence that the project uses it
    mark: str = ""  # a pattern that shows the same in a manifest, a task, a hook or a CI job
    hooks: str = ""  # a pattern for its ids in pre-commit
    home: str = ""  # globs for the files in whose folder it must run, to find its settings


SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .json .jsonc .css .graphql"
FORMATTERS = (
    Formatter(
        "ruff",
        ".py .pyi",
        "format --force-exclude --stdin-filename {path}",
        mark=r"^\[(?:tool\.ruff\.)?format\]|\bruff[\"', -]+format\b",  # many use it only to lint
        hooks="ruff-format",
    ),
    Formatter(
        "black",
        ".py .pyi",
        "--quiet --stdin-filename {path} -",
        mark=r"^\[tool\.black\]|\bid: *black\b|\bblack +(?:--check|--diff|\.)|psf/black@",
        hooks="black",
    ),
    Formatter(
        "prettier",
        f"{SCRIPTS} .scss .less .vue .html .md .mdx .yaml .yml",
        "--stdin-filepath {path}",
        files=".prettierrc* prettier.config.* .prettierignore",
        mark=r'"prettier": *(?:\{|"(?!latest|catalog:|workspace:)[@a-z.])|\bid: *prettier\b'
        r"|\bprettier +(?:\S+ +)?(?:--write|--check|-[wcl])\b",
        hooks="prettier",
        home=".prettierignore",
    ),
    Formatter(
        "biome",
        SCRIPTS,
        "format --stdin-file-path={path}",
        files="biome.json biome.jsonc",
        hooks="biome-.*",
        home="biome.json biome.jsonc",
    ),
    Formatter("gofmt", ".go", "", files="go.mod", hooks="go-?fmt"),
    Formatter("rustfmt", ".rs", "--edition {edition}", files="Cargo.toml", hooks="(?:rust)?fmt"),
)
MARKED_FILES = (
    f"pyproject.toml ruff.toml .ruff.toml package.json {pre_commit.FILE} lefthook.yml .lintstagedrc.json"
    " Makefile justfile Taskfile.yml mise.toml tox.ini noxfile.py"
).split()
PROGRAM_FOLDERS = (".venv/bin", "venv/bin", ".venv/Scripts", "node_modules/.bin")
NOT_WRITTEN_BY_HAND = r"(?:^|/)(?:vendor|node_modules|testdata)/|\.min\.\w+$"
GENERATED = r"@generated|Code generated .{0,200} DO NOT EDIT"
HEAD_CHARACTERS = 1_000  # in which a file says that it is generated
OLDEST_EDITION = "2015"  # that of a crate that names none


class Formatting(NamedTuple):
    name: str
    argv: list[str]
    folder: str


def formatting_of(path: str, tree: Tree) -> Formatting | None:
    """Return how the project formats a file. None where it has no formatter for it, or leaves it out."""
    folder = posixpath.dirname(path)
    candidates = [formatter for formatter in FORMATTERS if path.endswith(tuple(formatter.suffixes.split()))]
    formatter = next(_chosen(candidates, folder, tree), None)
    if not formatter or _is_left_out(path, formatter, tree):
        return None
    values = {"path": path, "edition": _edition(folder, tree)}
    arguments = [word.format_map(values) for word in formatter.arguments.split()]
    home = posixpath.dirname(find_above(folder, tuple(formatter.home.split()), tree)) or folder
    return Formatting(formatter.name, [_program(formatter.name, folder, tree), *arguments], home)


def _chosen(candidates: list[Formatter], folder: str, tree: Tree) -> Iterator[Formatter]:
    """Yield the formatters that the project uses, the nearest choice first."""
    for above in folders_up(folder, tree.root):
        marked = [f"{above}/{name}" for name in MARKED_FILES]
        if above == tree.root:
            marked += ci.files(tree)
        settings = re.sub(r"(?m)^[ \t]*#.*", "", "\n".join(map(tree.text, marked)))
        for formatter in candidates:
            is_marked = formatter.mark and re.search(formatter.mark, settings, re.MULTILINE)
            if is_marked or find_in(above, formatter.files.split(), tree):
                yield formatter


def _program(name: str, folder: str, tree: Tree) -> str:
    """The project's own copy, or else whichever is on PATH. A launcher such as npx might download one."""
    folders = (f"{above}/{programs}" for above in folders_up(folder, tree.root) for programs in PROGRAM_FOLDERS)
    return next(filter(None, (find_in(place, (name, f"{name}.exe"), tree) for place in folders)), name)


def _is_left_out(path: str, formatter: Formatter, tree: Tree) -> bool:
    """Tell whether the project leaves the file out, by a rule that the formatter would not apply itself."""
    name = relative(path, tree.root)
    is_generated = is_lock_file(name) or re.search(GENERATED, tree.text(path)[:HEAD_CHARACTERS])
    if is_generated or re.search(NOT_WRITTEN_BY_HAND, name):
        return True
    return _pre_commit_skips(name, formatter, tree) or (formatter.name == "black" and _black_skips(path, tree))


def _pre_commit_skips(name: str, formatter: Formatter, tree: Tree) -> bool:
    def takes(settings: object) -> bool:
        return filters.admits(pre_commit.find_filter(table(settings)), name)

    document = tree.yaml(f"{tree.root}/{pre_commit.FILE}")
    hooks = [hook for repo in entries(document.get("repos")) for hook in entries(table(repo).get("hooks"))]
    own = [hook for hook in hooks if re.fullmatch(formatter.hooks, string(lookup(hook, "id")))]
    return bool(own) and not (takes(document) and any(map(takes, own)))


def _black_skips(path: str, tree: Tree) -> bool:
    for above in folders_up(posixpath.dirname(path), tree.root):
        if settings := lookup(tree.toml(f"{above}/pyproject.toml"), "tool", "black"):
            patterns = (string(lookup(settings, key)) for key in ("exclude", "extend-exclude", "extend_exclude"))
            return any(_matches(pattern, path[len(above) :]) for pattern in patterns)
    return False


def _matches(pattern: str, name: str) -> bool:
    try:
        return bool(pattern and re.search(pattern, name, re.VERBOSE if "\n" in pattern else 0))
    except re.error:  # the project's own tools refuse it too
        return False


def _edition(folder: str, tree: Tree) -> str:
    """Return the edition of the folder's crate, which may take it from its workspace."""
    manifests = [tree.toml(f"{above}/Cargo.toml") for above in folders_up(folder, tree.root)]
    crate = next((manifest for manifest in manifests if "package" in manifest), {})
    edition = lookup(crate, "package", "edition")
    if isinstance(edition, dict):
        workspace = next((manifest for manifest in manifests if "workspace" in manifest), {})
        edition = lookup(workspace, "workspace", "package", "edition")
    return string(edition) or OLDEST_EDITION
