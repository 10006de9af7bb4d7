"""Autoconf with Automake."""

import re

from checks.ecosystems.base import ANY_LANGUAGE, Candidate, Description, Ecosystem, affecting, find_in
from checks.ecosystems.cpp import COMPILER
from checks.ecosystems.tool import Check, Checks, Operands, Reader, Tool
from checks.model import BUILD, TEST, Selection
from checks.options import Options, is_listed
from checks.paths import resolve
from checks.shell.words import is_known
from checks.tasks.make import AUTOMAKE_GOALS, FLAGS, TAKE_AS_MADE, is_automakes
from checks.tree import Tree

MANIFESTS = ("configure.ac", "configure.in")
_DEFINES_TESTS = r"(?m)^[ \t]*(?:TESTS\s*\+?=|check-local:)"
_DECIDE_WHAT_RUNS = "TESTS TEST_LOGS XFAIL_TESTS RECHECK_LOGS SUBDIRS DEJATOOL check_* *LOG_DRIVER"
# Autotest's and DejaGnu's arguments. No Makefile sets them, so they may also come from the environment.
_DRIVER_FLAGS = ("TESTSUITEFLAGS", "RUNTESTFLAGS")
_HARMLESS = r"(?:\s*(?:-[devx]+|-j\S*|--(?:all|color|debug|errexit|jobs|trace|verbose)\S*)(?!\S))*\s*"


def describe(root: str, tree: Tree) -> Description | None:
    if not tree.exists(f"{root}/Makefile.am"):
        return None
    makefiles = (path for path in tree.files(root) if path.endswith(".am"))
    tested = next((path for path in makefiles if re.search(_DEFINES_TESTS, tree.text(path))), "")
    make = _make(root, tree)
    build = Candidate(BUILD, "automake all", make, find_in(root, MANIFESTS, tree))
    test = Candidate(TEST, "automake check", f"{make} check", tested)
    return Description((test, build) if tested else (build,), build_system="autotools")


def _make(root: str, tree: Tree) -> str:
    if tree.exists(f"{root}/Makefile"):
        return "make"
    if configured := next((name for name in ("build", "_build") if tree.exists(f"{root}/{name}/config.status")), ""):
        return f"make -C {configured}"
    return "./configure && make" if tree.exists(f"{root}/configure") else "autoreconf -i && ./configure && make"


def _goals(check: Check, options: Options, tree: Tree) -> Checks | None:
    goals = {word for word in options.words if "=" not in word and not word.isdecimal() and is_known(word)}
    if not is_automakes(check.folder, tree) or not AUTOMAKE_GOALS.issuperset(goals):
        return None
    selection = check.selection._replace(paths=(_source_folder(check.folder, tree),))
    check = check._replace(type=ANY_LANGUAGE, selection=selection)
    if check.step == BUILD and goals <= {"all"}:
        return (check,)
    selection = _by_variables(selection, options).skipping(*goals & {"recheck"})
    return (check._replace(tool="automake check", step=TEST, reader=CHECK, proves=(BUILD,), selection=selection),)


def _by_variables(selection: Selection, options: Options) -> Selection:
    for word in dict.fromkeys(word for word in options.words if "=" in word):
        name, _, value = word.partition("=")
        if name in ("TESTS", "TEST_LOGS") and value.split():  # a test is a program or a script, named after its file
            selection = selection._replace(matching=tuple(test.removesuffix(".log") for test in value.split()))
        elif is_listed(name, "", _DECIDE_WHAT_RUNS) or (name in _DRIVER_FLAGS and not re.fullmatch(_HARMLESS, value)):
            selection = selection.skipping(word)
    return selection


def _source_folder(folder: str, tree: Tree) -> str:
    named = re.search(r"(?m)^srcdir = (.+)", tree.text(f"{folder}/Makefile"))
    return resolve(folder, named[1]) if named else folder


CHECK = Reader(
    passed=(r"# (?P<summary>PASS: +[1-9]\d*)\n# SKIP: .*\n# XFAIL: .*\n# FAIL: +0\n# XPASS: 0\n# ERROR: 0",),
    failed=(r"# (?:FAIL|XPASS|ERROR): +(?P<count>[1-9]\d*)$", *COMPILER.failed),
    empty=(r"# PASS: +0$",),
    failures=(r"(?:FAIL|XPASS|ERROR): (?P<name>\S+)$",),
)
_MAKE = Tool(
    "automake all",
    "make, gmake",
    BUILD,
    COMPILER,
    operands=Operands.GOALS,
    chdir="-C --directory",
    redefines="-f --file --makefile",
    partial=f"{TAKE_AS_MADE} -e --environment-overrides",
    no_check=FLAGS.runs_nothing,
    exit_zero="-i --ignore-errors",
    harmless=FLAGS.switches,
    values=FLAGS.values,
    variables={**FLAGS.variables, **{name: name for name in _DRIVER_FLAGS}},
    respell=lambda arg: re.sub(r"(?s)^(-[jlO]).+", r"\1", arg),
    refine=_goals,
)

ECOSYSTEM = Ecosystem(
    type="autotools",
    manifests=MANIFESTS,
    suffixes=(),
    test_files=(),
    configuration=affecting((TEST, BUILD), "configure.ac configure.in *.am *.m4"),
    describe=describe,
    tools=(_MAKE, _MAKE._replace(name="automake check", spellings="make check", step=TEST, reader=CHECK)),
    compiled=True,
    builds=("cpp",),
)
