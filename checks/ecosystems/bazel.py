"""Bazel, for source of any language that has no manifest of its own."""

import posixpath
import re

from checks.ecosystems.base import (
    ANY_LANGUAGE,
    Candidate,
    Description,
    Ecosystem,
    affecting,
    find_above,
    find_in,
    mentioning,
)
from checks.ecosystems.tool import Check, Checks, Operands, Reader, Tool, formatter, others, servers
from checks.model import BUILD, TEST
from checks.options import Options
from checks.paths import resolve
from checks.shell.words import is_known
from checks.tree import Tree

MANIFESTS = ("MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE")
ALL_TARGETS = ("all", "*", "all-targets")


def describe(root: str, tree: Tree) -> Description | None:
    packages = [path for path in tree.files(root) if path.endswith(("/BUILD", "/BUILD.bazel"))]
    if not packages:
        return None
    build = Candidate(BUILD, "bazel build", "bazel build //...", find_in(root, MANIFESTS, tree))
    test = Candidate(TEST, "bazel test", "bazel test //...", mentioning("_test(", packages, tree))
    return Description((test, build) if test.source else (build,), "bazel", "bazel")


def _targets(check: Check, options: Options, tree: Tree) -> Checks:
    root = posixpath.dirname(find_above(check.folder, MANIFESTS, tree)) or check.folder
    patterns = (*options.words, *options.rest)
    check = check._replace(type=ANY_LANGUAGE)
    if not all(map(is_known, patterns)):
        return (check,)
    paths = [_files(pattern, check, root) for pattern in patterns if not pattern.startswith("-")]
    excluded = [_files(pattern.removeprefix("-"), check, root) for pattern in patterns if pattern.startswith("-")]
    return (check.selecting(paths=tuple(paths), excluded=tuple(excluded)),)


def _files(pattern: str, check: Check, root: str) -> str:
    """A test target is named after its file. To build one target is taken for building its package."""
    package, _, target = pattern.partition(":")
    base = root if package.startswith("//") else check.folder
    folder = resolve(base, package.lstrip("/").removesuffix("...") or ".")
    if package.endswith("..."):
        return folder
    if check.step == TEST and target and target not in ALL_TARGETS:
        return f"{folder}/*{target}*"
    return f"{folder}/*"


_NOT_BUILT = r"(?:FAILED|ERROR): Build did NOT complete successfully"
BUILT = Reader(
    passed=(r"INFO: (?P<summary>Build completed successfully)",),
    failed=(_NOT_BUILT,),
    broken=(
        r"ERROR: (?:Error computing the main repository mapping|An error occurred during the fetch)",
        r"ERROR: The '\w+' command is only supported",
    ),
)
TESTED = Reader(
    passed=(r"Executed \d+ out of \d+ tests?: (?P<summary>[1-9]\d* tests? pass(?:es)?)\.$",),
    failed=(r"Executed \d+ out of \d+ tests?: .*?\b(?P<count>\d+) fails? .*", _NOT_BUILT),
    empty=(r"ERROR: No test targets were found",),
    broken=BUILT.broken,
    failures=(r"(?P<name>@{0,2}[\w+~]*//\S+) +(?:FAILED|TIMEOUT) in ",),
    stopped=(_NOT_BUILT,),
)
_BUILD = Tool(
    "bazel build",
    "bazel build, bazelisk build",
    BUILD,
    BUILT,
    operands=Operands.OTHER,
    values="-c --compilation_mode --config -j --jobs --test_output --test_env",
    tightens="--config",
    no_check="--no-build",
    respell=lambda arg: re.sub(r"^--no", "--no-", arg),
    refine=_targets,
)

ECOSYSTEM = Ecosystem(
    type="bazel",
    manifests=MANIFESTS,
    suffixes=(),
    test_files=(),
    configuration=affecting((TEST, BUILD), "MODULE.bazel WORKSPACE WORKSPACE.bazel BUILD BUILD.bazel *.bzl .bazelrc"),
    describe=describe,
    tools=(
        _BUILD._replace(
            name="bazel test",
            spellings="bazel test, bazel coverage, bazelisk test, bazelisk coverage",
            step=TEST,
            reader=TESTED,
            proves=(BUILD,),
            names="--test_filter",
            skips="--test_arg --deleted_packages --target_pattern_file",
            markers="--test_tag_filters --build_tag_filters --test_lang_filters --test_size_filters"
            " --test_timeout_filters",
            partial="--compile_one_dependency",
            harmless="-k --keep_going --*cache_test_results --test_summary --test_timeout --verbose_failures",
        ),
        _BUILD,
        others("bazel query, bazel cquery, bazel info, bazel version, bazel clean, bazel shutdown"),
        servers("ibazel"),
        formatter("buildifier", no_check="--mode=check --mode=diff"),
    ),
    compiled=True,
    builds=("cpp", "java", "go", "rust", "swift", "python"),
)
