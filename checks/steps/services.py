"""The signs that a project's tests need a server, or start containers."""

import functools
import posixpath
import re
from collections.abc import Iterator

from checks.ci.model import SERVICES
from checks.ecosystems.file_kinds import TEST_FOLDERS, is_fixture, type_of
from checks.paths import is_within, relative
from checks.steps.inspection import Part
from checks.steps.outline import Outline
from checks.tree import Tree

_DRIVER = rf"""(?i:{SERVICES}|psycopg|asyncpg|npgsql|postgrex|prisma)|["']pg["']|jackc/pgx|lib/pq"""
# In a manifest or a test: a server, its driver or its address, or a secret.
_ANY_SIGN = (
    rf"{_DRIVER}|(?i:docker|tmux)|(?:localhost|127\.0\.0\.1):\d{{4}}|_(?:API_KEY|TOKEN|PASSWORD)\b|RefreshDatabase"
)
# How the tests of Laravel, Django, Rails, Phoenix and others reach the project's database.
_USES_A_DATABASE = r"DATABASE_UR[LI]|RefreshDatabase|django_db|rails/test_help|rspec/rails|SQL\.Sandbox"
_STAND_IN = r"(?i)mock|fake|stub|patch|miniredis|sqlite|memory|embedded"
_STARTS_CONTAINERS = (
    r"(?i)testcontainers|dockertest|gnomock|dktest|pytest[-_](?:docker|databases)|aspire\.hosting\.testing"
)
_LISTS_DEPENDENCIES = (
    *"/package.json /go.mod /Cargo.toml /pyproject.toml /setup.py /setup.cfg /Pipfile /Gemfile /composer.json".split(),
    *"/pom.xml .gradle .gradle.kts .versions.toml /mix.exs .gemspec .csproj .fsproj .props".split(),
)
_REQUIREMENTS = r"requirements[^/]{0,50}(?:/[^/]{1,50})?\.txt$"
_NAMED_APART = r"(?i:integration|e2e|container)|IT\.\w+$"


def names_a_service(project: Outline) -> bool:
    """Tell whether the manifest or a test so much as mentions a server or a secret."""
    return any(re.search(_ANY_SIGN, project.tree.text(path)) for path in (*_manifests(project), *_tests(project)))


def uses_a_server(project: Outline) -> bool:
    """Tell whether the manifest has a server's driver, and a test names a server and nothing to stand in for it."""
    if not any(re.search(_DRIVER, project.tree.text(path)) for path in _manifests(project)):
        return False
    texts = map(project.tree.text, _tests(project))
    return any(re.search(f"{_DRIVER}|{_USES_A_DATABASE}", text) and not re.search(_STAND_IN, text) for text in texts)


def starts_containers(tests: list[Part], project: Outline) -> bool:
    """Tell whether a command's test runners may start containers."""
    checks = [found.check for part in tests for found in part.found]
    places = [path for check in checks for path in check.selection.paths] or [project.root]
    for folder in _find_container_users(project.tree):
        is_nested = any(is_within(folder, place) for place in places) and project.ecosystem.type != "go"
        if not is_nested and not any(is_within(place, folder) for place in places):
            continue
        files = [path for path in _find_starting_files(folder, project.tree) if type_of(path) == project.ecosystem.type]
        if files and not all(_is_left_out(path, tests, project) for path in files):
            return True
        if not files and folder == project.root:  # a plugin or a JDBC address starts them without an import
            return True
    return False


def _manifests(project: Outline) -> list[str]:
    return [f"{project.root}/{name}" for name in project.ecosystem.manifests]


def _tests(project: Outline) -> Iterator[str]:
    for folder in TEST_FOLDERS:
        yield from (f"{project.root}/{folder}/{name}" for name in project.tree.names(f"{project.root}/{folder}"))
    yield from project.test_files()


@functools.lru_cache(maxsize=4)
def _find_container_users(tree: Tree) -> list[str]:
    """Return the folders whose manifests declare a library that starts containers."""
    folders = []
    for path in tree.files(tree.root):
        if path.endswith(_LISTS_DEPENDENCIES) or (path.endswith(".txt") and re.search(_REQUIREMENTS, path)):
            declared = "\n".join(line for line in tree.text(path).split("\n") if not line.endswith("// indirect"))
            if re.search(_STARTS_CONTAINERS, declared) and not is_fixture(relative(path, tree.root)):
                folders.append(re.sub(r"/(?:gradle|requirements)$", "", posixpath.dirname(path)))
    return list(dict.fromkeys(folders))


@functools.lru_cache(maxsize=16)
def _find_starting_files(folder: str, tree: Tree) -> list[str]:
    sources = (path for path in tree.files(folder) if type_of(path) and not path.endswith(_LISTS_DEPENDENCIES))
    return [path for path in sources if re.search(_STARTS_CONTAINERS, tree.text(path))]


def _is_left_out(path: str, tests: list[Part], project: Outline) -> bool:
    """Tell whether a file is of a suite that the runners do not run. Any test may use a helper that is not."""
    checks = [found.check for part in tests for found in part.found]
    if not checks:
        return False
    tag = project.ecosystem.build_tag
    if tag and re.search(tag, project.tree.text(path)):
        return not any("-tags" in " ".join([*part.command.argv, *part.command.environment.values()]) for part in tests)
    is_selected = any(check.selection.reaches(path, project.root) for check in checks)
    return not is_selected and bool(re.search(_NAMED_APART, relative(path, project.tree.root)))
