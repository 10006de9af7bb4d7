"""Whether any test of a suite can see a source file."""

import posixpath
import re
from collections.abc import Sequence

from checks.ecosystems import file_kinds
from checks.ecosystems.base import find_in
from checks.paths import relative
from checks.projects.near_tests import NearTests
from checks.projects.step_tests import is_set_to

# Frameworks and test runners load these without anyone naming them.
LOADED_BY_TESTS = (
    r"(?:^|/)(?:migrations?|migrate|initializers|templatetags|management|plugins|support|__mocks__)/"
    r"|(?:^|/)(?:conftest|__init__|sitecustomize|setup\w*)\.\w+$"
)
_IMPORTS_BY_COMPUTED_NAME = r"import_module\(|__import__\(|iter_modules\(|import\.meta\.glob|(?:import|require)\(`"
_STARTS_A_PROGRAM = r"subprocess|child_process|execa|Bun\.spawn|Deno\.Command|script_runner|exec\.Command|CARGO_BIN_EXE"
_HOLDS_TESTS = r"import\.meta\.vitest"
MAX_FOLLOWED_IMPORTERS = 50
MAX_SAMPLED_TESTS = 10


def is_out_of_sight(path: str, suite: NearTests) -> bool:
    """True where it is plain that no test reaches the file's folder. A compiler sees every file."""
    step = suite.step
    if step.is_chosen or not step.tools or suite.ecosystem.compiled or not _is_plain_source(path, suite):
        return False
    if is_set_to("doctest-modules", step, suite.tree):  # which imports every file
        return False
    folder = posixpath.dirname(path)
    beside = [file for file in suite.sources if posixpath.dirname(file) == folder and file != path]
    if folder == suite.root:  # where the settings lie, and often a test
        beside = [file for file in beside if _is_plain_source(file, suite)]
    return _has_no_tests(suite) or is_reached([path, *beside], suite) is False


def is_reached(paths: Sequence[str], suite: NearTests) -> bool | None:
    """Tell whether any test reaches one of the source files through imports. None where that cannot be told."""
    if not suite.ecosystem.imports or any(file_kinds.type_of(path) != suite.step.type for path in paths):
        return None
    reached = list(paths)
    for file in reached:
        if len(reached) > MAX_FOLLOWED_IMPORTERS:
            return None
        if suite.is_test(file) or file.endswith("/conftest.py") or suite.named_after(file):
            return True
        if any(suite.importers(file)):
            return True
        users = (user for user in suite.sources if suite.graph.imports_by_name(user, file))
        reached += [user for user in users if user not in reached]
    return False if _follows_the_tests_imports(suite) and not _may_be_loaded(reached, suite) else None


def _is_plain_source(path: str, suite: NearTests) -> bool:
    """False for a file that a test run reads without any import."""
    name = relative(path, suite.root)
    if file_kinds.type_of(path) != suite.step.type or file_kinds.is_test_support(name):
        return False
    is_loaded = file_kinds.configured_by(name) or re.search(LOADED_BY_TESTS, name)
    return not is_loaded and not re.search(_HOLDS_TESTS, suite.tree.text(path))


def _has_no_tests(suite: NearTests) -> bool:
    """As where a template left a `test` script. A command that names its own paths may know better."""
    if any(selection.paths != (suite.root,) for selection in suite.step.selections):
        return False
    return not any(re.search(r"(?i)test|spec", relative(file, suite.root)) for file in suite.sources)


def _follows_the_tests_imports(suite: NearTests) -> bool:
    """False where the tests start the product, or import it as built or by its published name."""
    sources = {file for file in suite.sources if not file_kinds.is_test_support(relative(file, suite.root))}
    sample = suite.tests[:MAX_SAMPLED_TESTS]
    return sum(not sources.isdisjoint(suite.graph.imports(test)) for test in sample) * 2 > len(sample)


def _may_be_loaded(paths: Sequence[str], suite: NearTests) -> bool:
    """Tell whether another file names one of these in a string, or imports its neighbours by computed names."""
    tree = suite.tree
    folders = set(map(posixpath.dirname, paths))
    names = {*map(file_kinds.module_name, paths), *map(posixpath.basename, folders - {suite.root})}
    naming = rf"""["/'.](?:{"|".join(map(re.escape, sorted(names)))})(?:[.:]\w+)?["']"""
    readers = {*suite.sources, *suite.tests}.difference(paths)
    if any(re.search(_STARTS_A_PROGRAM, tree.text(test)) for test in suite.tests):
        readers.add(find_in(suite.root, suite.ecosystem.manifests, tree))  # it says what the project's programs run
    for file in readers:
        text = tree.text(file)
        if re.search(naming, text):
            return True
        if posixpath.dirname(file) in folders and re.search(_IMPORTS_BY_COMPUTED_NAME, text):
            return True
    return False
