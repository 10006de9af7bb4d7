"""Which source files a suite's tests can see. In doubt, they see a file."""

import functools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from checks.ecosystems import file_kinds
from checks.model import TEST
from checks.paths import folders_up, is_within, relative, resolve
from checks.projects.near_tests import NearTests
from checks.projects.reach import SIDE_FOLDERS
from checks.projects.step_tests import is_set_to

# Frameworks and test runners load these without anyone naming them.
LOADED_BY_TESTS = (
    r"(?:^|/)(?:migrations?|migrate|initializers|templatetags|management|plugins|support|__mocks__)/"
    r"|(?:^|/)(?:conftest|sitecustomize|setup\w*|nuxt\.config)\.\w+$"
)
COMPONENTS = (".jsx", ".tsx", ".vue", ".svelte", ".astro")
MAX_FOLLOWED_FILES = 2_000
MAX_SAMPLED_TESTS = 10
SOURCE_FOLDERS = ("src", "lib", "app")  # a string names these for an alias, and not to load them
_LOADS_BY_COMPUTED_NAME = (
    r"import_module\(|__import__\(|iter_modules\(|walk_packages\(|import\.meta\.glob|(?:import|require)\((?!\s*['\"])"
    r"|defineNuxtConfig|unplugin-"
)
_NAMED_LIKE_A_TEST = r"(?:(?<![A-Za-z])(?:test|spec)|Test|Spec)(?:s|ing)?(?![a-z])"
_ENTRY_POINT = r"/(?:main|index|cli|__main__)\.\w+$"
_STARTS_A_PROGRAM = (  # other than git, with which many tests make their samples
    r"(?:subprocess\.\w+|\bspawn\w*|(?<!\.)exec(?:File|Sync|a)\w*|\bPopen|Deno\.Command|exec\.Command|Command::new)"
    r"""\([\s\[]*+(?!["'`]git\b)|script_runner|CARGO_BIN_EXE|assert_cmd|testscript"""
)
_HOLDS_A_DOCTEST_OR_MACRO = r"//[/!] *```|macro_rules!"
_IMPORTS_FROM_ELSEWHERE = r"doctest-modules|pythonpath *=(?:[^\w\n]|src)*+\w|pythonpath *= *\[?\n"
_IMPORT_BY_PATH = r"""\b(?:from|import|require|mock)\s*+\(?["'][.@~][^"']*"""  # which the graph follows
_QUOTED_PATH = r"""(?:["'`]|\}/)(\.{0,2}+/?+\w[\w./-]*?)/?(?:/\*[^"'`\s]*|:\w+)?["'`]"""


class Sight:
    def __init__(self, suite: NearTests) -> None:
        self.suite = suite
        self.tree = suite.tree
        self.root = suite.root

    def can_do_without(self, path: str) -> bool:
        """True where the tests miss the file, and it is not one that they may load in a way that we do not know."""
        step = self.suite.step
        if step.is_chosen or not step.tools or not self.misses(path):
            return False
        stands_alone = path.endswith(COMPONENTS) or self._is_aside(path) or re.search(_ENTRY_POINT, path)
        return bool(stands_alone) or not self._is_a_stray_among_tested_files(path)

    def misses(self, path: str) -> bool:
        suite = self.suite
        if not suite.ecosystem.imports or file_kinds.type_of(path) != suite.step.type or self._is_read_anyway(path):
            return False
        if any(suite.importers(path)):  # which spares following every import
            return False
        return self.tree.exists(path) and self._seen is not None and path not in self._seen

    def _is_a_stray_among_tested_files(self, path: str) -> bool:
        beside = (file for file in self._seen or () if posixpath.dirname(file) == posixpath.dirname(path))
        if all(map(self._is_read_anyway, beside)):
            return False
        return not any(self.suite.graph.imports_by_name(file, path) for file in self.suite.sources)

    def _is_aside(self, path: str) -> bool:
        return relative(path, self.root).partition("/")[0] in SIDE_FOLDERS

    def _is_read_anyway(self, path: str) -> bool:
        return file_kinds.is_test_support(relative(path, self.root)) or self._is_loaded_by_the_runner(path)

    def _is_loaded_by_the_runner(self, path: str) -> bool:
        name = relative(path, self.root)
        configures_it = any(TEST in kinds for _, kinds in file_kinds.configured_by(name))
        return configures_it or bool(re.search(LOADED_BY_TESTS, name))

    @functools.cached_property
    def _seen(self) -> set[str] | None:
        """What the tests import or name in a string, and so on from there. None where that cannot be told."""
        suite = self.suite
        if is_set_to(_IMPORTS_FROM_ELSEWHERE, suite.step, self.tree):
            return None
        if not self._tests:
            return set() if self._has_nothing_like_a_test() else None
        pending = list(self._list_starts())
        seen = set(pending)
        while pending:
            if len(seen) > MAX_FOLLOWED_FILES:
                return None
            file = pending.pop()
            loaded = set(filter(self.tree.exists, {*suite.graph.imports(file), *self._list_named_in(file)} - seen))
            pending += loaded
            seen |= loaded
        return seen

    @functools.cached_property
    def _tests(self) -> list[str]:
        """The test files, and the source files that hold tests of their own."""
        suite = self.suite
        if not suite.ecosystem.inline_tests:
            return suite.tests
        pattern = f"{suite.ecosystem.inline_tests}|{_HOLDS_A_DOCTEST_OR_MACRO}"
        return [*suite.tests, *(file for file in suite.sources if re.search(pattern, self.tree.text(file)))]

    def _list_starts(self) -> Iterator[str]:
        suite = self.suite
        yield from self._tests
        yield from filter(self._is_loaded_by_the_runner, suite.sources)
        helpers = (file for file in suite.sources if file.endswith("/conftest.py"))
        may_run_it = any(re.search(_STARTS_A_PROGRAM, self.tree.text(file)) for file in (*suite.tests, *helpers))
        if may_run_it or not self._do_tests_import_the_source():
            yield from (file for file in suite.sources if not self._is_aside(file))

    def _list_named_in(self, file: str) -> Iterator[str]:
        """Yield the files that a string names: `"jobs/seed.py"`, `"jobs.seed:main"`, or in a test all of `"jobs"`."""
        text = self.tree.text(file)
        folder = posixpath.dirname(file)
        is_for_tests = self._is_read_anyway(file)
        for quoted in set(re.findall(_QUOTED_PATH, re.sub(_IMPORT_BY_PATH, "", text))):
            is_a_word = re.fullmatch(r"[\w-]+", quoted)
            for base in (folder, self.root, f"{self.root}/src") if is_for_tests or not is_a_word else (folder,):
                for name in {quoted, quoted.replace(".", "/").removeprefix("/")}:
                    yield from self._by_place.get(resolve(base, name), ())
        if not re.search(_LOADS_BY_COMPUTED_NAME, text):
            return
        if self.suite.is_test(file):
            yield from self.suite.sources
        beneath = (source for source in self.suite.sources if is_within(source, folder))
        yield from (source for source in beneath if self._is_aside(source) == self._is_aside(file))

    @functools.cached_property
    def _by_place(self) -> dict[str, list[str]]:
        """The source files by their paths, with and without the suffix, and by the folders that hold them."""
        index = defaultdict(list)
        aliased = {self.root, *(f"{self.root}/{name}" for name in SOURCE_FOLDERS)}
        for file in self.suite.sources:
            folders = set(folders_up(posixpath.dirname(file), self.root)) - aliased
            for place in (file, posixpath.splitext(file)[0], *folders):
                index[place].append(file)
        return index

    def _has_nothing_like_a_test(self) -> bool:
        """As where a template left a `test` script. A command that names its own paths may know better."""
        if any(selection.paths != (self.root,) for selection in self.suite.step.selections):
            return False
        sources = (file for file in self.suite.sources if not self._is_loaded_by_the_runner(file))
        return not any(re.search(_NAMED_LIKE_A_TEST, relative(file, self.root)) for file in sources)

    def _do_tests_import_the_source(self) -> bool:
        """False where they start the product, or import it as built or by its published name."""
        sources = {file for file in self.suite.sources if not file_kinds.is_test_support(relative(file, self.root))}
        sample = self.suite.tests[:MAX_SAMPLED_TESTS]
        importing = [test for test in sample if not sources.isdisjoint(self.suite.graph.imports(test))]
        return not sample or len(importing) * 2 > len(sample)
