"""What a program would do that a step must never do."""

import os
import posixpath
import re
from collections.abc import Iterator

from checks.ci.model import NEEDS_SERVICE
from checks.commands.script import Command
from checks.commands.writers import is_verify, writer_of
from checks.file_table import SOURCE, kind_of
from checks.model import Effect
from checks.options import parse
from checks.paths import is_within, relative, resolve
from checks.shell.prefixes import program_of
from checks.shell.words import is_known
from checks.tree import Tree

INSTALLS, PUBLISHES, REWRITES = "it installs", "it publishes", "it rewrites files"
NEVER_ENDS, IS_VERIFY, RUNS_HOOKS = "it never ends", "it is verify itself", "its hooks are read one by one"

# Searched for in a command's words, which start with its program.
_BY_WORDS = {
    NEEDS_SERVICE: r"^(?:docker|podman|kubectl|kind|minikube|systemctl|service|psql|mysql|createdb|redis-\w+|aws|gcloud"
    r"|az|ssh|(?:terraform|tofu) plan|start-server-and-test|wait-on)\b|^(?:manage\.py|artisan|prisma) migrate"
    r"|^alembic |^(?:rails|rake) db:",
    INSTALLS: r"^(?:sudo )?(?:apt|apt-get|apk|brew|choco|dnf|yum|pacman|snap|rustup|conda|mamba|nvm|corepack)\b"
    r"|^(?:pip3?|pipx|uv|poetry|pdm|pipenv|npm|pnpm|yarn|bun|deno|cargo|go|gem|bundle|composer|mix|dotnet|dart|flutter"
    r"|playwright|cypress|mise|make|cmake|pre-commit|prek)(?: -\S*| pip| tool| python| mod| pub| bin \S+)* "
    r"(?:-*install\S*|binstall|i|ci|add|sync|venv|update|upgrade|require|get|download|deps\.get|restore|link"
    r"|config) "
    r"|^(?:yarn|bundle)(?: -\S+)* $|^(?:mvnw?|gradlew?) (?:.* )?install |^(?:venv|virtualenv) ",
    "it needs sudo": r"^(?:sudo|doas|su) ",
    PUBLISHES: r"^(?:gh|glab|codecov|coveralls|semantic-release|goreleaser|scp|rsync|twine upload)\b"
    r"|^(?:[\w-]+ ){1,2}(?:deploy|publish|release|push|upload|apply) "
    r"|^(?:mvnw?|gradlew?) .*(?:deploy|[pP]ublish|release:|jib|sonar)",
    "it uses the network": r"^(?:curl|wget|lychee|govulncheck|pip-audit|bundle-audit)\b|^(?:\w+ ){1,2}audit ",
    "it needs another toolchain": r"^cargo (?:\+(?!stable)|.*--target[ =]|miri )|^cross |^(?:tox|nox) .*pypy",
    REWRITES: r"^(?:mvnw?|gradlew?) .*(?:[aA]pply|:set|:format|Format |Dump |[wW]rite)"
    r"| --(?:update-?[sS]napshots?|snapshot-update|bless|install-types) "
    r"|^(?:jest|vitest|ava) (?:.* )?(?:-u|--update) |^go generate ",
    "it stops processes": r"^(?:pkill|killall) ",
    RUNS_HOOKS: r"^(?:pre[-_]commit|prek|lefthook) ",
}
_PATTERNS = {harm: re.compile(pattern) for harm, pattern in _BY_WORDS.items()}
_NAMED_TO_PUBLISH = r"(?:^|[\W_])(?:deploy|publish|release|upload)(?:$|[\W_])"
_GIT_READS = "diff status log show ls-files rev-parse rev-list describe grep merge-base blame check-ignore".split()
# In the text of a script that is not shell.
_HARMFUL_TEXT = r"""\b(?:sudo|(?:pip|npm|apt-get)\W{1,4}install|(?:npm|cargo)\W{1,4}publish|twine|git\W{1,4}push)\b"""
_NOT_MADE_ANEW = r"\.|env|node_modules|vendor|data|db|uploads|storage|media|local|config|secret"
# Where builds and tests put what they make.
_OUTPUT = re.compile(
    r"(?:^|[/._-])(?:build|dist|out|output|target|bin|obj|lib|site|te?mp|cache|__pycache__|(?:html)?cov|cover"
    r"|coverage|lcov|nyc|reports?|results?|junit|logs?|actual|next|turbo|tsbuildinfo|egg-info|o|a|so|pyc)"
    r"(?:$|[/.*_-])"
)


def harm_of(command: Command, tree: Tree, *, has_scratch_folder: bool = False) -> str:
    """Empty where none can be seen. `has_scratch_folder` excuses the writing of paths that we cannot tell."""
    launchers = [word for word in command.prefixes if word in ("sudo", "docker", "podman", "docker-compose")]
    words = " ".join([*launchers, program_of(command.argv[0]), *command.argv[1:], ""])
    for harm, pattern in _PATTERNS.items():
        if pattern.search(words):
            return harm
    if is_verify(command.argv, command.folder, tree.root):
        return IS_VERIFY
    if command.argv[0] == "git" and set(_GIT_READS).isdisjoint(command.argv[1:4]):
        return "it changes the repository"
    for path in _written_paths(command, tree):
        if not (_is_output(path, tree) if is_known(path) else has_scratch_folder):
            return REWRITES
    return ""


def is_named_to_publish(name: str) -> bool:
    """For a task or a script."""
    return bool(re.search(_NAMED_TO_PUBLISH, name.lower()))


def has_harmful_text(script: str, tree: Tree) -> bool:
    return bool(re.search(_HARMFUL_TEXT, tree.text(script)))


def _written_paths(command: Command, tree: Tree) -> Iterator[str]:
    yield from (outlet.file for outlet in command.streams.stdout + command.streams.stderr if outlet.file)
    if command.inner is not None:
        return
    program = program_of(command.argv[0])
    operands = [word for word in command.argv[1:] if not word.startswith("-")]
    if program in ("rimraf", "del", "del-cli", "premove", "ln") or (
        program == "rm" and not all(map(is_known, operands))
    ):
        yield from (resolve(command.folder, operand) for operand in operands)
    elif program == "find" and not {"-delete", "rm", "-i"}.isdisjoint(command.argv):
        yield resolve(command.folder, parse(command.argv[1:], "-name", single_dash=True).last("-name", "."))
    elif (writer := writer_of(command.argv, command.folder, tree.root)) and writer.effect is Effect.EDIT:
        yield from writer.paths or [command.folder]
    elif writer and program in ("sed", "mv", "cp", "tee"):
        yield next((word for word in operands if not is_known(word)), command.folder)


def _is_output(path: str, tree: Tree) -> bool:
    if not is_within(path, tree.root):
        is_the_users = is_within(path, os.path.expanduser("~")) or is_within(tree.root, path.removesuffix("/*"))
        return path.startswith(("/dev/", "/tmp/")) and not is_the_users
    path = path.removesuffix("/*")
    ignored = {line.strip("/ ") for line in tree.text(f"{tree.root}/.gitignore").split("\n")}
    is_ignored_folder = posixpath.basename(path) in ignored and not re.search(_NOT_MADE_ANEW, posixpath.basename(path))
    return (is_ignored_folder or bool(_OUTPUT.search(relative(path, tree.root)))) and not holds_source(path, tree)


def holds_source(path: str, tree: Tree) -> bool:
    """Whether the path is, or has beneath it, a source file that git does not ignore."""
    if not tree.exists(path):
        return False
    return any(kind_of(file) == SOURCE and is_within(file, path) for file in tree.files(tree.root))
