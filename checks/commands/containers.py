"""Whether a command in a container sees the worktree's files, or the copy that an image holds."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any

from checks.commands.script import Command
from checks.ecosystems.file_kinds import is_source
from checks.options import Options, parse
from checks.paths import is_within, resolve
from checks.shell.prefixes import CONTAINER_FLAGS, ContainerCommand, program_of
from checks.shell.words import is_known
from checks.tasks.definitions import entries, file_in, string, table, upwards
from checks.tree import Tree, lookup

COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
ENGINES = ("docker", "podman", "docker-compose")


class Code(Enum):
    """What a command ran on."""

    WORKTREE = auto()
    OLD_IMAGE = auto()  # one that the line did not build first
    UNKNOWN = auto()


def find_code(command: Command, earlier: Iterable[Command], tree: Tree) -> Code:
    """`earlier` are the programs that come before it in its line."""
    container = command.container
    if not container:
        return Code.WORKTREE
    code = _code_of_service(container, tree) if container.is_compose else _code_of_container(container, tree)
    builders = (program.argv for program in earlier if "build" in program.argv or "--build" in program.argv)
    built = container.options.has("--build") or any(_builds_for(container, argv) for argv in builders)
    return Code.WORKTREE if built and (container.is_new or container.is_compose) else code


def builds_image(command: Command) -> bool:
    if command.container:
        return command.container.options.has("--build")
    options = _engine_options(command.argv)
    return "build" in options.words[:2] or options.has("--build")


def _builds_for(container: ContainerCommand, argv: Sequence[str]) -> bool:
    """A container that is already running keeps its old image, until `up` replaces it."""
    options = _engine_options(argv)
    return options.has("--build") or (container.is_new and "build" in options.words[:2])


def _engine_options(argv: Sequence[str]) -> Options:
    return parse(argv[1:] if argv and program_of(argv[0]) in ENGINES else (), CONTAINER_FLAGS)


def _code_of_container(container: ContainerCommand, tree: Tree) -> Code:
    if not container.is_new or container.options.has("--volumes-from"):
        return Code.UNKNOWN
    return _code_behind(_mounts_on_the_line(container), "", tree)


def _code_of_service(container: ContainerCommand, tree: Tree) -> Code:
    files = _find_compose_files(container, tree)
    parts = [table(lookup(tree.yaml(path), "services", container.name)) for path in files]
    if not any(parts):
        return Code.UNKNOWN
    folder = resolve(files[0], "..")
    sources = (_source_of(volume) for part in parts for volume in entries(part.get("volumes")))
    mounts = [*_resolve_mounts(sources, folder), *_mounts_on_the_line(container)]
    builds = [part["build"] for part in parts if "build" in part]
    context = resolve(folder, string(lookup(builds[-1], "context") or builds[-1]) or ".") if builds else ""
    code = _code_behind(mounts, context, tree)
    may_get_files = any(key in part for part in parts for key in ("develop", "extends", "volumes_from"))
    return Code.UNKNOWN if code is Code.OLD_IMAGE and may_get_files else code


def _find_compose_files(container: ContainerCommand, tree: Tree) -> list[str]:
    if named := container.options.values("-f --file"):
        return [resolve(container.folder, name) for name in named]
    for folder in upwards(container.folder, tree):
        if path := file_in(folder, COMPOSE_FILES, tree):
            stem = path.rpartition(".")[0]
            return [path, f"{stem}.override.yaml", f"{stem}.override.yml"]
    return []


def _source_of(volume: Any) -> str:
    return string(volume.get("source")) if isinstance(volume, dict) else string(volume).rpartition(":/")[0]


def _mounts_on_the_line(container: ContainerCommand) -> list[str]:
    sources = [_source_of(volume) for volume in container.options.values("-v --volume")]
    fields = (field.partition("=") for field in container.options.items("--mount"))
    sources += [value for name, _, value in fields if name in ("source", "src")]
    return _resolve_mounts(sources, container.folder)


def _resolve_mounts(sources: Iterable[str], folder: str) -> list[str]:
    """A source that is only a name is a volume of the engine's."""
    paths = (source.replace("${PWD}", ".").replace("$PWD", ".") for source in sources)
    return [resolve(folder, path) for path in paths if not is_known(path) or path[:1] in tuple("./$") or ":" in path]


def _code_behind(mounts: Sequence[str], context: str, tree: Tree) -> Code:
    """`context` is the folder that the image is built from, where that is known."""
    if any(is_within(context or tree.root, mount) for mount in mounts):
        return Code.WORKTREE
    if any("$" in mount or not is_known(mount) for mount in mounts):
        return Code.UNKNOWN
    inside = (mount for mount in mounts if is_within(mount, tree.root))
    if not any(is_source(path) for mount in inside for path in (mount, *tree.files(mount))):
        return Code.OLD_IMAGE
    return Code.UNKNOWN if context else Code.WORKTREE
