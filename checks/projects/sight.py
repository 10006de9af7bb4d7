"""Which source files a suite's tests can see: those that they import, name or start."""

import functools
import itertools
import posixpath
import re

from checks.ecosystems import file_kinds
from checks.edits.difference import COMPONENTS
from checks.paths import relative
from checks.projects.near_tests import NearTests
from checks.projects.step_tests import is_collected, is_set_to
from checks.projects.users import LOADS_ALL, SOURCE_FOLDERS, Users

MAX_FOLLOWED_FILES = 100  # a file with more users than these is taken to be seen
MAX_SEARCHED_FILES = 10_000  # and so is any file of a project that is larger than this
MAX_SAMPLED_FILES = 10
_NAMED_LIKE_A_TEST = r"(?:(?<![A-Za-z])(?:test|spec)|Test|Spec)(?:s|ing)?(?![a-z])"
_ENTRY_POINT = r"/(?:main|index|cli|__main__|bin/[^/]+)\.\w+$"
_RUNS_BY_ITSELF = r"\A#!/|\nif __name__ == "
_STARTS_A_PROGRAM = (  # other than git, with which many tests make their samples
    r"(?:subprocess\.\w+|\bspawn(?:Sync)?|(?<!\.)exec(?:File|Sync|a)\w*|\bPopen|Deno\.Command|exec\.Command|Command::new)"
    r"""\([\s\[]*+(?!["'`]git\b)|script_runner|CARGO_BIN_EXE|assert_cmd|testscript"""
)
_HOLDS_A_DOCTEST_OR_MACRO = r"//[/!] *```|macro_rules!"


class Sight:
    def __init__(self, suite: NearTests) -> None:
        self.suite = suite
        self.tree = suite.tree
        self.root = suite.root
        self.users = Users(suite)
        self._sees = functools.cache(self._is_seen)

    def can_do_without(self, path: str) -> bool:
        """True where the tests miss the file, and it is not one that they may load in a way that we do not know."""
        step = self.suite.step
        if step.is_chosen or not (step.tools or self.suite.tests):
            return False
        if file_kinds.type_of(path) != step.type:
            return self._is_unnamed_data(path)
        is_a_program = bool(re.search(_ENTRY_POINT, path) or re.search(_RUNS_BY_ITSELF, self.tree.text(path)))
        if self.suite.is_test(path) and is_a_program and self.users.is_aside(path):  # it may only be named like one
            return not self.suite.cases(path)
        stands_alone = path.endswith(COMPONENTS) or self.users.is_aside(path) or is_a_program
        return self.misses(path) and (stands_alone or not self._is_a_stray_among_tested_files(path))

    def misses(self, path: str) -> bool:
        suite = self.suite
        if file_kinds.type_of(path) != suite.step.type or self._is_read_anyway(path) or not self._can_be_searched():
            return False
        return self.tree.exists(path) and not self._sees(path) and not self._may_see_anything

    def _can_be_searched(self) -> bool:
        return bool(self.suite.ecosystem.imports) and len(self.tree.files(self.root)) <= MAX_SEARCHED_FILES

    def _is_unnamed_data(self, path: str) -> bool:
        """True where no code that the tests reach has the file's name or its folder's. Templates name each other."""
        is_code = file_kinds.type_of(path) not in ("", "unknown") and not path.endswith(COMPONENTS)
        if is_code or "/templates/" in path or self._is_read_anyway(path) or not self._can_be_searched():
            return False
        *folders, name = relative(path, self.root).split("/")
        words = {name.lstrip(".").partition(".")[0], *folders[-1:]} - {"index", *SOURCE_FOLDERS}
        as_paths = (rf"""["'`/ ]{re.escape(word)}(?:/|["'`])""" for word in words)
        pattern = "|".join([re.escape(name), *as_paths])
        holding = (file for word in (name, *words) for file in self.users.holding(word))
        naming = (file for file in holding if re.search(pattern, self.tree.text(file)))
        return not any(map(self._sees, naming)) and not self._may_see_anything

    def _is_a_stray_among_tested_files(self, path: str) -> bool:
        if any(self.suite.graph.imports_by_name(file, path) for file in self.suite.sources):
            return False
        beside = self.users.sources_in(posixpath.dirname(path))[:MAX_SAMPLED_FILES]
        return any(not self._is_read_anyway(file) and self._sees(file) for file in beside)

    def _is_read_anyway(self, path: str) -> bool:
        is_support = file_kinds.is_test_support(relative(path, self.root)) and is_collected(path, self.suite.step)
        return is_support or self.users.is_loaded_by_the_runner(path)

    def _is_seen(self, path: str) -> bool:
        """Walk from the file to those that use it. To walk from the tests would mean parsing the whole project."""
        met = [path]
        for file in met:
            for user in itertools.chain([file], self.users.of(file)):
                if self._is_a_start(user) or len(met) > MAX_FOLLOWED_FILES:
                    return True
                if user not in met:
                    met.append(user)
        return False

    def _is_a_start(self, file: str) -> bool:
        """True for a test, for what its runner loads, and for a program that the tests may start."""
        if self._holds_tests(file) or self.users.is_loaded_by_the_runner(file):
            return True
        if file in self.users.named_in(f"{self.root}/pyproject.toml"):  # among its scripts
            return self._tests_start_programs
        if self.users.is_aside(file):
            return False
        return not self._tests_import_the_source or bool(re.search(_ENTRY_POINT, file) and self._tests_start_programs)

    def _holds_tests(self, file: str) -> bool:
        inline = self.suite.ecosystem.inline_tests
        if inline and re.search(f"{inline}|{_HOLDS_A_DOCTEST_OR_MACRO}", self.tree.text(file)):
            return True
        return file in self.suite.tests

    @functools.cached_property
    def _tests_start_programs(self) -> bool:
        helpers = (file for file in self.suite.sources if file.endswith("/conftest.py"))
        return any(re.search(_STARTS_A_PROGRAM, self.tree.text(file)) for file in (*self.suite.tests, *helpers))

    @functools.cached_property
    def _may_see_anything(self) -> bool:
        suite = self.suite
        if not any(map(self._holds_tests, self.users.tests_first)):
            return not self._has_nothing_like_a_test()
        loads_all = any(re.search(LOADS_ALL, self.tree.text(test)) for test in suite.tests)
        return loads_all or is_set_to("doctest-modules", suite.step, self.tree)

    def _has_nothing_like_a_test(self) -> bool:
        """As where a template left a `test` script. A command that names its own paths may know better."""
        if any(selection.paths != (self.root,) for selection in self.suite.step.selections):
            return False
        sources = (file for file in self.suite.sources if not self.users.is_loaded_by_the_runner(file))
        return not any(re.search(_NAMED_LIKE_A_TEST, relative(file, self.root)) for file in sources)

    @functools.cached_property
    def _tests_import_the_source(self) -> bool:
        """False where they start the product, or import it as built or by its published name."""
        sources = {file for file in self.suite.sources if not file_kinds.is_test_support(relative(file, self.root))}
        sample = self.suite.tests[:MAX_SAMPLED_FILES]
        importing = [test for test in sample if not sources.isdisjoint(self.suite.graph.imports(test))]
        return not sample or len(importing) * 2 > len(sample)
