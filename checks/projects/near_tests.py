"""Which test files have to do with a change."""

import functools
import itertools
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from checks.ecosystems import BY_TYPE, file_kinds
from checks.edits.cases import PlacedCase, cases_in, placed_cases
from checks.edits.definitions import Definition, changed_definitions, definitions_in
from checks.edits.difference import steps_affected
from checks.edits.mentions import names_in
from checks.file_table import MARKUP, STYLESHEET, kind_of
from checks.model import DISPLAY, Edit, Step
from checks.paths import relative
from checks.projects.discovery import Projects
from checks.projects.import_graph import ImportGraph
from checks.projects.page_tests import Views, page_tests
from checks.projects.routes import routes_in, routes_to, sources_of, visits
from checks.projects.step_tests import runs_test, tests_of

_TEST_AFFIXES = r"^tests?[_-]|[._-](?:tests?|spec|unit|integration|e2e)$|(?<=[a-z\d])(?:Tests?|Spec|IT)$|^Test(?=[A-Z])"
_SLOW_TEST = r"(?i)e2e|integration|bench|acceptance|smoke"
_CALLED_THROUGH_ITS_CLASS = r"__\w+|constructor|initialize|init"


class NearTests:
    """For one step's project."""

    def __init__(self, projects: Projects, step: Step) -> None:
        self.projects, self.step = projects, step
        self.tree, self.root, self.ecosystem = projects.tree, step.project, BY_TYPE[step.type]
        self.graph = ImportGraph(self.tree, self.root, self.ecosystem)
        self._callers = functools.cache(self._find_callers)

    def is_test(self, path: str) -> bool:
        return file_kinds.is_own_test(relative(path, self.root), self.step.type)

    def is_asked_for(self, test: str) -> bool:
        return runs_test(self.step, test, self.tree)

    def cases(self, test: str) -> tuple[PlacedCase, ...]:
        return placed_cases(test, self.tree.text(test))

    def near(self, path: str, edits: Sequence[Edit] = ()) -> Iterator[str]:
        """The best come first, and each is found only when asked for.

        They name a changed definition. Failing those, they are named after the file, or else import it.
        A test that names a caller of the changed definition is near in any case.
        """
        is_display_text = bool(edits) and all(DISPLAY in steps_affected(edit) for edit in edits)
        if is_display_text or kind_of(path) in (MARKUP, STYLESHEET):
            yield from dict.fromkeys(page_tests(self.projects, self.step, path, edits))
        elif file_kinds.type_of(path) == self.step.type:
            yield from self._near_source(path, edits)

    def _near_source(self, path: str, edits: Sequence[Edit]) -> Iterator[str]:
        changed = self.changed(edits)
        found = []
        for test in self.naming(path, changed):
            found.append(test)
            yield test
        if not any(self.cases(test) and not self._is_slow(test) for test in found):
            by_file = self.named_after(path)
            if all(map(self._is_slow, by_file)):
                importers = self.importers(path)
                by_file += [*importers, *self._of_users(path, changed)] if importers else []
            yield from (test for test in dict.fromkeys(by_file) if test not in found)
            found += by_file
        if found:  # where nothing is near, any test will do, and callers are not to narrow that
            yield from (test for test in self.naming(path, self.callers(path, changed)) if test not in found)

    def _of_users(self, path: str, definitions: Sequence[Definition]) -> list[str]:
        """The tests named after a file beside this one that uses a definition. An importer may want another part."""
        folder, names = posixpath.dirname(path), {each.owner or each.name for each in definitions}
        beside = (f"{folder}/{name}" for name in self.tree.names(folder))
        tested = (file for file in beside if file_kinds.is_source(file) and self.named_after(file))
        users = (file for file in tested if self.graph.imports_by_name(file, path))
        return [test for file in users if names & names_in(self.tree.text(file)) for test in self.named_after(file)]

    def best_of(self, near: Sequence[str], path: str, edits: Sequence[Edit]) -> str:
        """Any test of a Go package is near, but few have to do with one file."""
        if not self.ecosystem.folder_is_package:
            return min(near, key=self._is_slow)
        changed = self.changed(edits)
        telling = itertools.chain(
            self.naming(path, changed),
            self._by_subject.get(_plain(file_kinds.module_name(path)), []),
            self.naming(path, self.callers(path, changed)),
        )
        return next((test for test in telling if test in near and not self._is_slow(test)), near[0])

    def related(self, path: str) -> list[str]:
        """Every test file that reaches the file through imports."""
        if not self.ecosystem.imports:
            return list(dict.fromkeys(filter(self.is_test, [path, *self.named_after(path), *self.importers(path)])))
        return self.related_to_any([path])

    def related_to_any(self, paths: Sequence[str]) -> list[str]:
        tests = self._tests
        if self.ecosystem.inline_tests:
            tests = [*tests, *filter(self._has_inline_tests, self.tree.files(self.root))]
        return self.graph.reaching(paths, tests)

    def changed(self, edits: Sequence[Edit]) -> list[Definition]:
        """The changed definitions that are not themselves tests."""
        tests = {case.name for edit in edits for text in edit[1:] for case in cases_in(edit.path, text)}
        return [each for edit in edits for each in changed_definitions(edit) if each.name not in tests]

    def callers(self, path: str, definitions: Sequence[Definition]) -> list[Definition]:
        """The definitions beside these, in their file or Go package, that lead to them, and their classes."""
        return self._callers(path, tuple(definitions)) if definitions else []

    def _find_callers(self, path: str, definitions: Sequence[Definition]) -> list[Definition]:
        files = self.graph.package_of(path)
        tests = {placed.case.name for placed in self.cases(path)}
        others = [
            each for file in files for each in definitions_in(file, self.tree.text(file)) if each.name not in tests
        ]
        reached = list(definitions)
        for called in reached:
            name = _public_name(called)
            reached += [each for each in others if name in names_in(each.text) and each not in reached]
            others = [each for each in others if name not in names_in(each.text)]
        classes = [each._replace(name=each.owner, owner="") for each in definitions if each.owner]
        return reached[len(definitions) :] + classes

    def naming(self, path: str, definitions: Sequence[Definition]) -> Iterator[str]:
        """The tests that name one of the file's `definitions`."""
        for test in dict.fromkeys([*self.named_after(path), *self._tests]) if definitions else ():
            text = self.tree.text(test)
            if any(_public_name(each) in text and self._names(test, path, each) for each in definitions):
                yield test

    def cases_naming(self, test: str, definitions: Iterable[Definition]) -> list[PlacedCase]:
        names = set(map(_public_name, definitions))
        return [case for case in self.cases(test) if names & names_in(case.code)]

    def cases_visiting(self, test: str, path: str, definitions: Sequence[Definition]) -> list[PlacedCase]:
        """Those that reach a template, or the views among `definitions`, by an address."""
        if kind_of(path) == MARKUP:
            views = Views(self.projects, self.step, path)
            return [case for case in self.cases(test) if views.are_used_by(case.code)]
        names = {each.owner or each.name for each in definitions}
        routes = routes_to(names, map(self.tree.text, sources_of(self.step, self.tree))) if names else set()
        routes.update(route for each in definitions for route in routes_in(each.text, after=r"@[\w.]*"))
        return [case for case in self.cases(test) if visits(case.code, routes)]

    def named_after(self, path: str) -> list[str]:
        """Its own inline tests, and those named after it or in a folder that is. In Go, those of its package."""
        subject = _plain(file_kinds.module_name(path))
        named = self._by_subject.get(subject, [])
        if self.ecosystem.folder_is_package:
            folder = posixpath.dirname(path)
            return [test for test in dict.fromkeys([*named, *self._tests]) if posixpath.dirname(test) == folder]
        modules = [self.ecosystem.test_module(path)] if self.ecosystem.test_module else []
        inline = filter(self._has_inline_tests, [path, *modules])
        return list(dict.fromkeys([*inline, *named, *self._by_folder.get(subject, [])]))

    def importers(self, path: str) -> list[str]:
        return [test for test in self._tests if self.graph.imports_by_name(test, path)]

    @functools.cached_property
    def _tests(self) -> list[str]:
        return tests_of(self.step, self.projects)

    @functools.cached_property
    def _by_subject(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for test in self._tests:
            index.setdefault(_subject(file_kinds.module_name(test)), []).append(test)
        return index

    @functools.cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for test in self._tests:
            for folder in relative(test, self.root).split("/")[:-1]:
                index.setdefault(_subject(folder), []).append(test)
        return index

    def _names(self, test: str, path: str, definition: Definition) -> bool:
        name = _public_name(definition)
        names = self._names_in_tests(test)
        if name not in names:
            return False
        is_its_own = test in self.named_after(path)
        if name == definition.name and definition.owner:  # many classes have a `get`
            return is_its_own or definition.owner in names or self.graph.imports_by_name(test, path)
        return is_its_own or self.graph.takes_from(test, name, path)

    def _names_in_tests(self, test: str) -> frozenset[str]:
        if self.is_test(test):
            return names_in(self.tree.text(test))
        return frozenset[str]().union(*(names_in(case.code) for case in self.cases(test)))

    def _is_slow(self, test: str) -> bool:
        """Few would run it for one change, so it is never the only choice where there is another."""
        return bool(re.search(_SLOW_TEST, relative(test, self.root)))

    def _has_inline_tests(self, path: str) -> bool:
        pattern = self.ecosystem.inline_tests
        return bool(pattern and file_kinds.type_of(path) == self.step.type and re.search(pattern, self.tree.text(path)))


def _public_name(definition: Definition) -> str:
    """What a caller writes to use it."""
    is_implicit = definition.owner and re.fullmatch(_CALLED_THROUGH_ITS_CLASS, definition.name)
    return definition.owner if is_implicit else definition.name


def _subject(test: str) -> str:
    return _plain(re.sub(_TEST_AFFIXES, "", re.sub(_TEST_AFFIXES, "", test)))


def _plain(name: str) -> str:
    return re.sub(r"[_-]", "", name).lower()
