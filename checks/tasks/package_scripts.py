"""Package scripts, as npm, pnpm, yarn and bun run them."""

import posixpath
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from checks.options import Options
from checks.paths import is_within, resolve
from checks.tasks import workspaces
from checks.tasks.definitions import nearest_file, string, unreadable
from checks.tasks.flags import Flags
from checks.tasks.model import Listed, Task
from checks.tasks.package_json import nearest_package, script_tasks, scripts
from checks.tree import Tree

FOLDER_FLAGS = "--prefix -C --dir --cwd"
# To npm and bun, any other flag is a setting of their own, which never reaches the script.
FLAGS = {
    "npm": Flags(
        switches="*",
        values="-C -w --cache --loglevel --prefix --registry --script-shell --userconfig --workspace",
        variables={"npm_config_workspace": "--workspace", "npm_config_ignore_scripts": "--ignore-scripts"},
    ),
    "pnpm": Flags(
        switches="""
            -c -r -s -w -y --aggregate-output --bail --color --config.* --fail-if-no-match --if-present --ignore-scripts
            --ignore-workspace --include-workspace-root --json --offline --parallel --progress --recursive
            --report-summary --reporter-hide-prefix --reverse --sequential --shell-mode --silent --sort --stream
            --use-stderr --workspace-root --yes
        """,
        values="""
            -C -F --changed-files-ignore-pattern --dir --env-file --filter --filter-prod --http-proxy --https-proxy
            --loglevel --no-proxy --npmrc-auth-file --prefix --registry --reporter --resume-from --state-dir --store-dir
            --test-pattern --workspace-concurrency --workspace-packages
        """,
        runs_nothing="--dry-run",
        narrows="--resume-from --workspace-packages",
    ),
    "yarn": Flags(
        switches="""
            -A -B -i -p -R -s -t -T -v -W --all --binaries-only --check-files --disable-pnp --emoji --enable-pnp --flat
            --focus --force --frozen-lockfile --har --ignore-* --inspect* --interlaced --json --link-duplicates
            --no-bin-links --no-default-rc --no-lockfile --no-node-version-check --no-progress --non-interactive
            --offline --parallel --pnp --prefer-offline --prod --production --pure-lockfile --recursive
            --scripts-prepend-node-path --silent --since --skip-integrity-check --strict-semver --top-level
            --topological --topological-dev --update-checksums --verbose --workspaces --worktree
        """,
        values="""
            -j --cache-folder --cwd --exclude --from --global-folder --https-proxy --include --jobs --link-folder
            --modules-folder --mutex --network-concurrency --network-timeout --otp --preferred-cache-folder --proxy
            --registry --use-yarnrc
        """,
        runs_nothing="-n --dry-run",
        narrows="--no-private",
    ),
    "bun": Flags(
        switches="*",
        values="""
            -d -F -r --conditions --cwd --define --elide-lines --env-file --filter --import --preload --require --shell
            --tsconfig-override
        """,
        narrows="--hot --watch",
    ),
}
RUN = frozenset({"run", "run-script", "rum", "urn"})
NPM_SHORTCUTS = {"t": "test", "tst": "test", "test": "test", "it": "test", "cit": "test", "start": "start"}
PNPM_SHORTCUTS = {"t": "test", "tst": "test", "it": "test"}

# Commands of the manager's own, which a script of the same name does not replace.
_SHARED = "add audit create help i info init install link outdated pack patch publish remove unlink why"
BUILT_IN = {
    "pnpm": f"{_SHARED} approve-builds bin config dedupe deploy dlx doctor env fetch import licenses list ln"
    " ls patch-commit prune rebuild rm root self-update setup store un uninstall up update upgrade view",
    "yarn": f"{_SHARED} bin cache config constraints dedupe dlx explain global import licenses list login"
    " npm plugin rebuild set unplug up upgrade upgrade-interactive version workspaces",
    "bun": f"{_SHARED} a build pm repl rm test update upgrade x",
}
# Where the manifest cannot be read, these are taken for programs and other words for scripts.
PROGRAMS = frozenset(
    "ava biome cypress eslint jest lerna lint-staged mocha next node nx oxlint playwright prettier stylelint"
    " svelte-check tsc tsgo tsx turbo vite vitest vue-tsc".split()
)


class Request(NamedTuple):
    options: Options  # the manager's own
    words: tuple[str, ...]  # the script and its arguments
    verb: str = ""  # `run`, `exec`, or nothing


def expand(argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str]) -> tuple[Task, ...] | None:
    manager, flags = argv[0], FLAGS[argv[0]]
    args = [*flags.from_variables(environment), *argv[1:]]
    request = _npm_request(args) if manager == "npm" else _request(manager, args)
    if request is None:
        return None
    if not request.words or flags.run_nothing(request.options):
        return ()
    tasks = _requested(manager, request, folder, tree)
    return tasks and flags.doubting(tasks, request.options)


def _requested(manager: str, request: Request, folder: str, tree: Tree) -> tuple[Task, ...] | None:
    if manager == "yarn" and request.options.has("-T --top-level"):
        folder = workspaces.workspace_root(folder, tree) or folder
    folder = resolve(folder, request.options.last(FOLDER_FLAGS, "."))
    packages = _packages(manager, request.options, folder, tree)
    if request.verb == "exec":
        if packages is None and not request.options.has(FOLDER_FLAGS):
            return None
        return tuple(_program(request.words, package) for package in packages or [folder])
    if packages is None:
        return _in_package(manager, request, folder, tree)
    if not packages and not workspaces.workspace_root(folder, tree):
        return _in_package(manager, request, folder, tree) if not tree.names(folder) else ()
    if len(packages) == 1 and manager == "yarn":
        return _in_package(manager, request, packages[0], tree)
    return tuple(task for package in packages for task in _script(manager, request, package, tree))


def listed(folder: str, tree: Tree) -> list[Listed]:
    manager = workspaces.package_manager(folder, tree)
    source = posixpath.join(folder, "package.json")
    return [Listed(name, _typed(manager, name), source) for name in scripts(folder, tree)]


def _typed(manager: str, name: str) -> str:
    return shlex.join([manager, name] if name == "test" and manager != "bun" else [manager, "run", name])


def _npm_request(args: Sequence[str]) -> Request | None:
    """npm keeps every flag before `--` for itself."""
    options = FLAGS["npm"].parse(["--workspaces" if arg == "-ws" else arg for arg in args])
    verb, *words = (*options.words, *options.rest) or [""]
    if verb in NPM_SHORTCUTS:
        return Request(options, (NPM_SHORTCUTS[verb], *words), "run")
    if verb in RUN or verb in ("exec", "x"):
        return Request(options, tuple(words), "run" if verb in RUN else "exec")
    return None


def _request(manager: str, args: Sequence[str]) -> Request | None:
    """The other managers pass on whatever follows the script's name."""
    flags: list[tuple[str, str]] = []
    verb = ""
    while True:
        options = FLAGS[manager].parse(args, words=1)
        flags += options.flags
        word, args = "".join(options.words), options.rest
        if verb or not word:
            break
        if word in RUN or word == "exec":
            verb = "run" if word in RUN else word
        elif manager == "yarn" and word == "workspace" and args:
            flags.append(("--include", args[0]))
            args = args[1:]
        elif manager == "yarn" and word == "workspaces" and args[:1] in (("run",), ("foreach",)):
            flags.append(("--workspaces", ""))
            args = args[1:]
        else:
            break
    if not verb and (not word or word in BUILT_IN[manager].split()):
        return None
    if not verb and manager == "pnpm":
        word = PNPM_SHORTCUTS.get(word, word)
    if args[:1] == ("--",) and verb != "exec":
        args = args[1:]
    return Request(Options(tuple(flags), (), ()), (word, *args) if word else tuple(args), verb)


def _packages(manager: str, options: Options, folder: str, tree: Tree) -> list[str] | None:
    """The packages that flags pick, or None if there are no such flags."""
    selectors = options.values("-F --filter --filter-prod --include --from")
    selectors += [f"!{name}" for name in options.values("--exclude")]
    names = options.values("-w --workspace") if manager == "npm" else []
    at_root = manager == "pnpm" and options.has("-w --workspace-root")
    everywhere = options.has("--workspaces --ws" if manager != "pnpm" else "-r --recursive")
    if not (selectors or names or at_root or everywhere):
        return None
    if (root := workspaces.workspace_root(folder, tree)) is None:
        return [nearest_package(folder, tree)] if tree.names(folder) and not (selectors or names) else []
    members = workspaces.members(root, tree)
    roots = [root] if at_root or options.has("--include-workspace-root") else []
    if names:
        return roots + [member for member in members if _npm_picks(names, member, folder, tree)]
    if any(not selector.startswith("!") for selector in selectors):
        members = members if "*" in selectors else [root, *members]
    return roots + (workspaces.select(selectors, members, folder, tree) if selectors or everywhere else [])


def _npm_picks(names: Sequence[str], member: str, folder: str, tree: Tree) -> bool:
    return workspaces.package_name(member, tree) in names or any(
        is_within(member, resolve(folder, name)) for name in names
    )


def _in_package(manager: str, request: Request, folder: str, tree: Tree) -> tuple[Task, ...] | None:
    package = nearest_package(folder, tree)
    name, *arguments = request.words
    if tasks := _script(manager, request, package, tree):
        return tasks
    if manager == "bun" and ("/" in name or "." in name):
        return None
    may_be_program = manager in ("yarn", "bun") or (manager == "pnpm" and not request.verb)
    if not workspaces.manifest(package, tree) and not (may_be_program and name in PROGRAMS):
        return (unreadable(name, package, arguments),)
    return (_program(request.words, folder),) if may_be_program and name != "test" else ()


def _script(manager: str, request: Request, package: str, tree: Tree) -> tuple[Task, ...]:
    name, *arguments = request.words
    hooks = not request.options.has("--ignore-scripts") and not (manager == "yarn" and _berry(package, tree))
    return script_tasks(name, package, arguments, tree, pre_and_post=hooks)


def _berry(package: str, tree: Tree) -> bool:
    """Yarn 2 and later run no `pre` or `post` scripts."""
    root = workspaces.workspace_root(package, tree) or package
    declared = string(workspaces.manifest(root, tree).get("packageManager"))
    if declared.startswith("yarn@"):
        return not declared.startswith("yarn@1.")
    return bool(nearest_file(package, [".yarnrc.yml"], tree))


def _program(words: Sequence[str], folder: str) -> Task:
    return Task("", folder, (shlex.join(words),))
