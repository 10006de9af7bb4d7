"""Which source files a suite's tests can see: those that they import, name or start."""

import functools
import itertools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from checks.ecosystems import file_kinds
from checks.ecosystems.python.imports import list_modules
from checks.edits.difference import COMPONENTS
from checks.model import TEST
from checks.paths import folders_up, is_within, relative, resolve
from checks.projects.near_tests import NearTests
from checks.projects.reach import SIDE_FOLDERS
from checks.projects.step_tests import is_collected, is_set_to

# Frameworks and test runners load these without anyone naming them.
LOADED_BY_TESTS = (
    r"(?:^|/)(?:migrations?|migrate|initializers|templatetags|management|plugins|support|__mocks__)/"
    r"|(?:^|/)(?:conftest|sitecustomize|setup|nuxt\.config)\.\w+$|(?:^|/)setup\w+\.[jt]sx?$"
)
MAX_FOLLOWED_FILES = 100  # a file with more users than these is taken to be seen
MAX_SAMPLED_TESTS = 10
SOURCE_FOLDERS = ("src", "lib", "app")  # a string names these for an alias, and not to load them
_LOADS_ALL = r"iter_modules\(|walk_packages\(|import\.meta\.glob"
_IMPORTS_BY_ITSELF = r"defineNuxtConfig|unplugin-(?:auto|vue-comp)"  # whatever a file names
_LOADS_BY_COMPUTED_NAME = rf"{_LOADS_ALL}|(?:import_module|__import__|import|require)\((?!\s*['\"][^'\"]*['\"]\s*\))"
_LISTS_A_FOLDER = r"(?i)(?:glob|globby|walk|walkdir)(?:sync)?\(|read_?dir|listdir|iterdir"
_NAMED_LIKE_A_TEST = r"(?:(?<![A-Za-z])(?:test|spec)|Test|Spec)(?:s|ing)?(?![a-z])"
_ENTRY_POINT = r"/(?:main|index|cli|__main__|bin/[^/]+)\.\w+$"
_RUNS_BY_ITSELF = r"\A#!/|\nif __name__ == "
_STARTS_A_PROGRAM = (  # other than git, with which many tests make their samples
    r"(?:subprocess\.\w+|\bspawn(?:Sync)?|(?<!\.)exec(?:File|Sync|a)\w*|\bPopen|Deno\.Command|exec\.Command|Command::new)"
    r"""\([\s\[]*+(?!["'`]git\b)|script_runner|CARGO_BIN_EXE|assert_cmd|testscript"""
)
_HOLDS_A_DOCTEST_OR_MACRO = r"//[/!] *```|macro_rules!"
_IMPORT_BY_PATH = r"""\b(?:from|import|require|mock|module)\s*+\(?["'][.@~][^"']*"""  # which the graph follows
_QUOTED_PATH = r"""(?:["'`]|\}/)(\.{0,2}+/?+\w[\w./-]*?)/?(?:(?:/\*|[./]\$?\{)[^"'`\s]*|:\w+)?["'`]"""


class Sight:
    def __init__(self, suite: NearTests) -> None:
        self.suite = suite
        self.tree = suite.tree
        self.root = suite.root
        self._sees = functools.cache(self._is_seen)
        self._holding = functools.cache(self._find_holding)
        self._named_in = functools.cache(lambda file: set(self._list_named_in(file)))

    def can_do_without(self, path: str) -> bool:
        """True where the tests miss the file, and it is not one that they may load in a way that we do not know."""
        step = self.suite.step
        if step.is_chosen or not (step.tools or self.suite.tests):
            return False
        if file_kinds.type_of(path) != step.type:
            return self._is_unnamed_data(path)
        is_a_program = bool(re.search(_ENTRY_POINT, path) or re.search(_RUNS_BY_ITSELF, self.tree.text(path)))
        if self.suite.is_test(path) and is_a_program and self._is_aside(path):  # it may only be named like one
            return not self.suite.cases(path)
        stands_alone = path.endswith(COMPONENTS) or self._is_aside(path) or is_a_program
        return self.misses(path) and (stands_alone or not self._is_a_stray_among_tested_files(path))

    def misses(self, path: str) -> bool:
        suite = self.suite
        if not suite.ecosystem.imports or file_kinds.type_of(path) != suite.step.type or self._is_read_anyway(path):
            return False
        return self.tree.exists(path) and not self._sees(path) and not self._may_see_anything

    def _is_unnamed_data(self, path: str) -> bool:
        """True where no code that the tests reach has the file's name or its folder's. Templates name each other."""
        is_code = file_kinds.type_of(path) not in ("", "unknown") and not path.endswith(COMPONENTS)
        if is_code or not self.suite.ecosystem.imports or "/templates/" in path or self._is_read_anyway(path):
            return False
        *folders, name = relative(path, self.root).split("/")
        words = {name.lstrip(".").partition(".")[0], *folders[-1:]} - {"index", *SOURCE_FOLDERS}
        as_paths = (rf"""["'`/ ]{re.escape(word)}(?:/|["'`])""" for word in words)
        pattern = "|".join([re.escape(name), *as_paths])
        holding = (file for word in (name, *words) for file in self._holding(word))
        naming = (file for file in holding if re.search(pattern, self.tree.text(file)))
        return not any(map(self._sees, naming)) and not self._may_see_anything

    def _is_a_stray_among_tested_files(self, path: str) -> bool:
        if any(self.suite.graph.imports_by_name(file, path) for file in self.suite.sources):
            return False
        beside = (file for file in self.suite.sources if posixpath.dirname(file) == posixpath.dirname(path))
        return any(not self._is_read_anyway(file) and self._sees(file) for file in beside)

    def _is_aside(self, path: str) -> bool:
        return relative(path, self.root).partition("/")[0] in SIDE_FOLDERS

    def _is_read_anyway(self, path: str) -> bool:
        is_support = file_kinds.is_test_support(relative(path, self.root)) and is_collected(path, self.suite.step)
        return is_support or self._is_loaded_by_the_runner(path)

    def _is_loaded_by_the_runner(self, path: str) -> bool:
        name = relative(path, self.root)
        configures_it = any(TEST in kinds for _, kinds in file_kinds.configured_by(name))
        return configures_it or bool(re.search(LOADED_BY_TESTS, name))

    def _is_seen(self, path: str) -> bool:
        """Walk from the file to those that use it. To walk from the tests would mean parsing the whole project."""
        met = [path]
        for file in met:
            for user in itertools.chain([file], self._list_users(file)):
                if self._is_a_start(user) or len(met) > MAX_FOLLOWED_FILES:
                    return True
                if user not in met:
                    met.append(user)
        return False

    def _list_users(self, path: str) -> Iterator[str]:
        graph = self.suite.graph
        naming = self._holding(file_kinds.module_name(path))
        yield from (file for file in naming if path in graph.imports(file) or self._imports_unseen(file, path))
        if graph.may_be_imported_unnamed(path):
            yield from (file for file in self._tests_first if path in graph.imports(file))
        yield from self._list_loaders(path)

    def _list_loaders(self, path: str) -> Iterator[str]:
        """Yield the files that name this one or its folder in a string, or that load what lies beneath them."""
        naming = self._holding(file_kinds.module_name(path))
        folders = set(relative(path, self.root).split("/")[:-1]).difference(SOURCE_FOLDERS)
        above = (file for file in self.suite.sources if is_within(path, posixpath.dirname(file)))
        quoting = (file for folder in folders for mark in "\"'`/" for file in self._holding(mark + folder))
        yield from (file for file in itertools.chain(naming, quoting, above) if path in self._named_in(file))

    def _find_holding(self, word: str) -> list[str]:
        return [file for file in self._tests_first if word in self.tree.text(file)]

    @functools.cached_property
    def _tests_first(self) -> list[str]:
        return list(dict.fromkeys([*self.suite.tests, *self.suite.sources]))

    def _is_a_start(self, file: str) -> bool:
        """True for a test, for what its runner loads, and for a program that the tests may start."""
        if self._holds_tests(file) or self._is_loaded_by_the_runner(file):
            return True
        if file in self._named_in(f"{self.root}/pyproject.toml"):  # among its scripts
            return self._tests_start_programs
        if self._is_aside(file):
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
        if not any(map(self._holds_tests, self._tests_first)):
            return not self._has_nothing_like_a_test()
        loads_all = any(re.search(_LOADS_ALL, self.tree.text(test)) for test in suite.tests)
        return loads_all or is_set_to("doctest-modules", suite.step, self.tree)

    def _list_named_in(self, file: str) -> Iterator[str]:
        """Yield the files that a string names: `"jobs/seed.py"`, `"jobs.seed:main"`, or to a loader all of `"jobs"`."""
        text = self.tree.text(file)
        folder = posixpath.dirname(file)
        is_for_tests = file_kinds.is_test_support(relative(file, self.root)) or self._is_loaded_by_the_runner(file)
        computes_names = re.search(_LOADS_BY_COMPUTED_NAME, text)
        is_a_loader = computes_names or re.search(_LISTS_A_FOLDER, text) or self._is_loaded_by_the_runner(file)
        for quoted in set(re.findall(_QUOTED_PATH, re.sub(_IMPORT_BY_PATH, "", text))):
            is_a_word = re.fullmatch(r"[\w-]+", quoted)
            for base in (folder, self.root, f"{self.root}/src") if is_for_tests or not is_a_word else (folder,):
                for name in {quoted, quoted.replace(".", "/").removeprefix("/")}:
                    named = self._by_place.get(resolve(base, name), ())
                    yield from (path for path in named if is_a_loader or file_kinds.module_name(path) in text)
        if computes_names and not self.suite.is_test(file):
            beneath = (source for source in self.suite.sources if is_within(source, folder))
            yield from (source for source in beneath if self._is_aside(source) == self._is_aside(file))

    def _imports_unseen(self, file: str, path: str) -> bool:
        """True where a framework imports the path for the file, or Python would if `sys.path` held its folder."""
        if self._imports_by_itself:
            return not file_kinds.module_name(path).islower()  # as `Price` or `useCart`
        dotted = "." + path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        imported = (name for level, name in list_modules(self.tree.text(file)) if not level)
        modules = (module for name in imported for module in (name, name.rpartition(".")[0]))
        return path.endswith(".py") and any(dotted.endswith(f".{module}") for module in modules)

    @functools.cached_property
    def _imports_by_itself(self) -> bool:
        settings = (name for name in self.tree.names(self.root) if ".config." in name)
        return any(re.search(_IMPORTS_BY_ITSELF, self.tree.text(f"{self.root}/{name}")) for name in settings)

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

    @functools.cached_property
    def _tests_import_the_source(self) -> bool:
        """False where they start the product, or import it as built or by its published name."""
        sources = {file for file in self.suite.sources if not file_kinds.is_test_support(relative(file, self.root))}
        sample = self.suite.tests[:MAX_SAMPLED_TESTS]
        importing = [test for test in sample if not sources.isdisjoint(self.suite.graph.imports(test))]
        return not sample or len(importing) * 2 > len(sample)
