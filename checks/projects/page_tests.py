"""The tests that read a page, a template or a stylesheet: they name it, its view, or a text that it displayed."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from checks.edits.definitions import definitions_in
from checks.edits.difference import plain, steps_affected
from checks.edits.markup import page_of, texts_removed
from checks.edits.mentions import literals_in, names_in
from checks.file_table import MARKUP, kind_of
from checks.model import DISPLAY, Edit, Step
from checks.projects.discovery import Projects
from checks.projects.routes import routes_in, routes_to, sources_of, visits
from checks.projects.step_tests import tests_of

MIN_PHRASE_CHARACTERS = 3


def page_tests(projects: Projects, step: Step, path: str, edits: Sequence[Edit]) -> list[str]:
    tests = tests_of(step, projects)
    quoting = [test for edit in edits for test in tests if _quotes(_with_snapshots(test, projects), edit)]
    if edits and all(DISPLAY in steps_affected(edit) for edit in edits):
        return quoting
    if kind_of(path) != MARKUP:
        return [test for test in tests if _names_file(projects.tree.text(test), path)]
    return [*quoting, *Views(projects, step, path).tests(tests)]


class Views:
    """The code that renders a template, or one that includes it, and the addresses at which it does."""

    def __init__(self, projects: Projects, step: Step, template: str) -> None:
        self.tree, files = projects.tree, projects.tree.files(step.project)
        self.templates = [template]
        pages = [file for file in files if kind_of(file) == MARKUP and file != template]
        for included in self.templates:
            self.templates += [page for page in pages if _names_file(self.tree.text(page), included)]
            pages = [page for page in pages if page not in self.templates]
        self.sources = sources_of(step, self.tree)
        self.names: set[str] = set()
        self.routes: set[str] = set()
        for each in self.templates:
            self._add_views(each)
        self.routes |= routes_to(self.names, map(self.tree.text, self.sources))

    def tests(self, tests: Sequence[str]) -> Iterator[str]:
        """Those that name the template itself come first."""
        yield from (test for each in self.templates for test in tests if _names_file(self.tree.text(test), each))
        # In Rails, `app/views/users/` belongs to `users_controller_test.rb` and `requests/users_spec.rb`.
        controllers = tuple(f"{name}_" for each in self.templates for name in re.findall(r"/views/(\w+)/", each))
        for test in tests:
            if posixpath.basename(test).startswith(controllers) or self.are_used_by(self.tree.text(test)):
                yield test

    def are_used_by(self, code: str) -> bool:
        is_named = any(_names_file(code, each) for each in self.templates) or bool(self.names & names_in(code))
        return is_named or visits(code, self.routes)

    def _add_views(self, template: str) -> None:
        # Django's `AuthorListView` renders `author_list.html` without naming it.
        generic = posixpath.basename(template).partition(".")[0].title().replace("_", "")
        for source in self.sources:
            text = self.tree.text(source)
            if f"class {generic}" in text:
                self.names.update(re.findall(rf"class ({re.escape(generic)}(?:View)?)\(.*View", text))
            for place in _places_of(text, template):
                line = text.count("\n", 0, place) + 1
                around = [each for each in definitions_in(source, text) if line in each.lines]
                self.names.update(each.name for each in around if each.name not in ("get", "post"))
                # A decorator or an inline handler has its route just above.
                start = around[-1].lines[0] if around else 1
                above = "\n".join(text.split("\n")[start - 1 : line])
                self.routes.update(routes_in(above)[-1:])


def _names_file(text: str, path: str) -> bool:
    return any(True for _ in _places_of(text, path))


def _places_of(text: str, path: str) -> Iterator[int]:
    """Where the text names the file: as `catalog/list.html`, or without its suffix as in `render("catalog/list")`."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    if stem not in text:
        return
    # A folder before the name must be the file's own, since many folders have an `index.html`.
    own = re.escape(posixpath.basename(folder))
    for found in re.finditer(rf"(?<![\w-]){re.escape(name)}\b", text):
        before = text[: found.start()].rpartition("\n")[2]
        if not re.search(r"\w/$", before) or re.search(rf"\b{own}/$", before):
            yield found.start()
    if re.search(r"/(?:templates|views)/", path):
        rendered = rf"""(?:render\w*|view|return|include|extends)[ (]+["'](?:[\w/]*\b{own}/)?{re.escape(stem)}["']"""
        yield from (found.start() for found in re.finditer(rendered, text))


def _with_snapshots(test: str, projects: Projects) -> str:
    folder, name = posixpath.split(test)
    stem = posixpath.splitext(name)[0]
    snapshots = [each for each in projects.tree.names(f"{folder}/__snapshots__") if each.startswith(f"{stem}.")]
    return "\n".join(map(projects.tree.text, [test, *(f"{folder}/__snapshots__/{each}" for each in snapshots)]))


def _quotes(test: str, edit: Edit) -> bool:
    """True if the test holds a text that the edit took away, or a part of one that is now nowhere on the page."""
    removed = texts_removed(edit.path, plain(edit.before), plain(edit.after))
    if not removed:
        return False
    page = page_of(edit.path, plain(edit.after))
    left = "\n".join(page.texts if page else ())
    worded = [text for text in removed if re.search(r"\w", text)]
    return any(
        _holds(literal, text) or (_holds(text, literal) and not _holds(left, literal))
        for literal in literals_in(test)
        for text in worded
    )


def _holds(text: str, phrase: str) -> bool:
    """A single word must match in case too, or the route `books` would be taken for the heading `Books`."""
    if " " in phrase or phrase.startswith("(?i)"):
        text, phrase = text.lower(), phrase.lower().removeprefix("(?i)")
    if phrase not in text or (phrase.isascii() and len(phrase) < MIN_PHRASE_CHARACTERS and phrase != text):
        return False
    return bool(re.search(rf"(?<![A-Za-z]){re.escape(phrase)}(?![A-Za-z])", text))
