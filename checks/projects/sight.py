"""Which source files a suite's tests can see: those that they import, name or start."""

import functools
import itertools
import posixpath
import re

from checks.ecosystems import file_kinds
from checks.ecosystems.members import LINKS
from checks.edits.difference import COMPONENTS
from checks.paths import folders_up, is_within, relative
from checks.projects.near_tests import NearTests
from checks.projects.step_tests import is_collected, is_set_to
from checks.projects.users import LOADS_ALL, Users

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
_CALLS_A_SERVER = r"localhost|127\.0\.0\.1|\bfetch\(|[cC]lient\."
_IMPORTS_A_PATH = r"""(?:from|import|require)[ (]["'](?:\.|[@~#]/|[#$]\w)"""  # that we could not follow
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
        if self._can_be_searched and not self._has_tests and self._has_nothing_like_a_test:
            return True
        if file_kinds.type_of(path) != step.type:
            return not self._may_open(path)
        is_a_program = bool(re.search(_ENTRY_POINT, path) or re.search(_RUNS_BY_ITSELF, self.tree.text(path)))
        if self.suite.is_test(path) and is_a_program and self.users.is_aside(path):  # it may only be named like one
            return not self.suite.cases(path)
        stands_alone = path.endswith(COMPONENTS) or self.users.is_aside(path) or is_a_program
        return self.misses(path) and (stands_alone or not self._is_a_stray_among_tested_files(path))

    def misses(self, path: str) -> bool:
        suite = self.suite
        if file_kinds.type_of(path) != suite.step.type or self._is_read_anyway(path) or not self._can_be_searched:
            return False
        return self.tree.exists(path) and not self._sees(path) and not self._may_see_anything

    @functools.cached_property
    def _can_be_searched(self) -> bool:
        return bool(self.suite.ecosystem.imports) and len(self.tree.files(self.root)) <= MAX_SEARCHED_FILES

    def _may_open(self, path: str) -> bool:
        """For data, and for code in another language. Templates name each other, and an extension is built in."""
        name = relative(path, self.root)
        if self.users.is_loaded_by_the_runner(path) or "/templates/" in path or not self._can_be_searched:
            return True
        if file_kinds.is_test_support(name):
            is_taken_as_read = self._is_read_anyway(path) and self._is_data_beside_our_source(path)
        else:
            is_taken_as_read = file_kinds.type_of(path) not in ("", "unknown") and not path.endswith(COMPONENTS)
        return is_taken_as_read or any(map(self._sees, self.users.of_data(path))) or self._may_see_anything

    def _is_data_beside_our_source(self, path: str) -> bool:
        """False in the test folder of a part that is in another language."""
        folders = folders_up(posixpath.dirname(path), self.root)
        owners = (folder for folder in folders if not file_kinds.is_test_support(relative(f"{folder}/-", self.root)))
        owner = next(owners, self.root)
        return not file_kinds.is_source(path) and any(is_within(file, owner) for file in self.suite.sources)

    def _is_a_stray_among_tested_files(self, path: str) -> bool:
        if any(self.suite.graph.imports_by_name(file, path) for file in self.suite.sources):
            return False
        beside = self.users.sources_in(posixpath.dirname(path))[:MAX_SAMPLED_FILES]
        are_seen = [self._sees(file) for file in beside if file != path and not self._is_read_anyway(file)]
        return sum(are_seen) * 2 > len(are_seen)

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
        return self._tests_use_it_from_outside or bool(re.search(_ENTRY_POINT, file) and self._tests_start_programs)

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
        if not self._has_tests:
            return not self._has_nothing_like_a_test
        loads_all = any(re.search(LOADS_ALL, self.tree.text(test)) for test in suite.tests)
        return loads_all or is_set_to("doctest-modules", suite.step, self.tree)

    @functools.cached_property
    def _has_tests(self) -> bool:
        holding = filter(self._holds_tests, self.users.tests_first)
        return any(file_kinds.holds_real_tests(file, self.tree) for file in holding)

    @functools.cached_property
    def _has_nothing_like_a_test(self) -> bool:
        """As where a template left a `test` script. A command that names its own paths may know better."""
        if any(selection.paths != (self.root,) for selection in self.suite.step.selections):
            return False
        sources = (file for file in self.suite.sources if not self.users.is_loaded_by_the_runner(file))
        named_so = (file for file in sources if re.search(_NAMED_LIKE_A_TEST, relative(file, self.root)))
        return not any(file_kinds.holds_real_tests(file, self.tree) for file in named_so)

    @functools.cached_property
    def _tests_use_it_from_outside(self) -> bool:
        """True where most tests start or call the product, or import it as built or by its published name."""
        sources = {file for file in self.suite.sources if not file_kinds.is_test_support(relative(file, self.root))}
        sample = self.suite.tests[:MAX_SAMPLED_FILES]
        links = LINKS.get(self.suite.step.type)
        signs = [_STARTS_A_PROGRAM, _CALLS_A_SERVER, _IMPORTS_A_PATH]
        signs += [links.imported_as(self.root, self.tree)] if links and links.imported_as else []
        apart = (test for test in sample if sources.isdisjoint(self.suite.graph.imports(test)))
        outside = [test for test in apart if re.search("|".join(signs), self.tree.text(test))]
        return len(outside) * 2 > len(sample)
