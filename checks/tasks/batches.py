"""Programs that run a list of commands: npm-run-all, concurrently, lint-staged and lefthook."""

import posixpath
import re
from fnmatch import fnmatchcase

from checks.paths import resolve
from checks.tasks.definitions import entries, nearest_file, split, string, strings, table
from checks.tasks.flags import Flags
from checks.tasks.model import Invocation, Task, Tasks
from checks.tasks.package_json import nearest_package, script_tasks, scripts
from checks.tasks.workspaces import manifest
from checks.tree import Tree, lookup

_RUN_ALL = Flags(
    switches="""
        -c -l -n -p -s --aggregate-output --continue-on-error --parallel --print-label --print-name --sequential
        --serial --silent
    """,
    values="--max-parallel --npm-path",
    runs_nothing="-v",
    narrows="-r --race",
)
FLAGS = {
    **dict.fromkeys(("npm-run-all", "npm-run-all2", "run-s", "run-p"), _RUN_ALL),
    "concurrently": Flags(
        switches="""
            -g -i -k -P -r --color --group --handle-input --kill-others --kill-others-on-fail --pad-prefix
            --passthrough-arguments --raw --timings
        """,
        values="""
            -c -l -m -n -p -s -t --default-input-target --hide --kill-signal --kill-timeout --ks --max-processes
            --name-separator --names --prefix --prefix-colors --prefix-length --restart-after --restart-tries --success
            --teardown --timestamp-format
        """,
        runs_nothing="-v -V",
        narrows="-s=[!a]* --success=[!a]*",
    ),
    "lint-staged": Flags(
        switches="""
            -d -q -r -v --allow-empty --continue-on-error --debug --fail-on-changes --hide-partially-staged
            --hide-unstaged --quiet --relative --revert --stash --verbose
        """,
        values="-c -p --concurrent --config --diff --diff-filter --max-arg-length",
        chdir="--cwd",
        runs_nothing="-V",
        narrows="--diff-filter",
    ),
    "lefthook": Flags(
        switches="""
            -f -v --all-files --fail-on-changes --force --no-auto-install --no-stage-fixed --no-tty --skip-lfs --verbose
        """,
        values="--colors --command --commands --enabled --exclude --file --job --jobs --skip --tag",
        runs_nothing="--enabled=0 --enabled=false",
        narrows="--exclude --file --files-from-stdin",
        variables={"LEFTHOOK": "--enabled", "LEFTHOOK_EXCLUDE": "--skip"},
    ),
}


def expand(call: Invocation) -> Tasks | None:
    words = call.options.words
    package = nearest_package(call.folder, call.tree)
    if call.program == "lint-staged":
        return _lint_staged(call.options.last("-c --config"), package, call.tree)
    if call.program == "lefthook":
        return _lefthook(words[1], call) if words[:1] == ("run",) and words[1:] else ()
    tasks = []
    for word in words:
        request = re.sub(r"^(?:npm|pnpm|yarn|bun):", "", word)
        if call.program == "concurrently" and request == word:
            tasks.append(Task("", call.folder, (word,)))
        else:
            tasks += _scripts(request, package, call.tree)
    return tuple(tasks)


def _scripts(request: str, package: str, tree: Tree) -> list[Task]:
    """A pattern of names, which arguments may follow: `test:* -- --bail`."""
    pattern, _, rest = request.partition(" ")
    arguments = [word for word in split(rest) if word != "--" and not word.startswith("{")]
    names = [name for name in scripts(package, tree) if fnmatchcase(name, pattern)]
    return [task for name in names for task in script_tasks(name, package, arguments, tree)]


def _lint_staged(named: str, package: str, tree: Tree) -> Tasks | None:
    if named:
        settings = tree.json(resolve(package, named))
    else:
        own_file = nearest_file(package, [".lintstagedrc", ".lintstagedrc.json"], tree)
        settings = manifest(package, tree).get("lint-staged") or tree.json(own_file)
    lines = [f'{line} "$_"' for setting in table(settings).values() for line in strings(setting)]
    return tuple(Task("", package, (line,), hides_output=True) for line in lines) or None


def _lefthook(hook: str, call: Invocation) -> Tasks:
    path = nearest_file(call.folder, ["lefthook.yml", "lefthook.yaml", ".lefthook.yml"], call.tree)
    settings = call.tree.yaml(path).get(hook)
    jobs = [*table(lookup(settings, "commands")).items()]
    jobs += [(string(lookup(job, "name")), job) for job in entries(lookup(settings, "jobs"))]
    wanted = set(call.options.items("--command --commands --job --jobs --tag"))
    skipped = set(call.options.items("--skip"))
    tasks = []
    for name, job in jobs:
        labels = {name, *" ".join(strings(lookup(job, "tags"))).split()}
        if (line := string(lookup(job, "run"))) and not labels & skipped and (not wanted or labels & wanted):
            inside = resolve(posixpath.dirname(path), string(job.get("root")))
            tasks.append(Task("", inside, (re.sub(r"\{\w+\}", "$_", line),), source=path))
    return tuple(tasks)
