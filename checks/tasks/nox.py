"""nox: the `session.run` calls whose words are written out."""

import ast
import functools
import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence

from checks.documents import parse_python
from checks.options import Options
from checks.paths import resolve
from checks.tasks.definitions import nearest_file, unreadable
from checks.tasks.flags import Flags
from checks.tasks.model import Task
from checks.tree import Tree

_SESSIONS = "-s -e --session --sessions"
FLAGS = Flags(
    switches="""
        -N -r -R -ts -v -x --add-timestamp --allow-parallel --error-on-external-run --error-on-missing-interpreters
        --force-color --forcecolor --json --no-color --no-dependencies --no-install --no-venv --nocolor
        --non-interactive --reuse-existing-virtualenvs --stop-on-first-error --verbose
    """,
    values="""
        -db -f -fb -j -k --default-venv-backend --download-python --envdir --force-venv-backend --keywords --noxfile
        --parallel --report --reuse-venv --script-mode --script-venv-backend
    """,
    lists="""
        -e -p -P -s -t --extra-python --extra-pythons --force-python --force-pythons --python --pythons --session
        --sessions --tags
    """,
    runs_nothing="-l --install-only --list --list-sessions --usage",
    variables={"NOXSESSION": "--sessions"},
)


def expand(argv: Sequence[str], folder: str, tree: Tree, environment: Mapping[str, str]) -> tuple[Task, ...] | None:
    options = FLAGS.parse(argv[1:])
    if not options.has(_SESSIONS):
        options = options.or_else(FLAGS.parse(FLAGS.from_variables(environment)))
    if FLAGS.run_nothing(options):
        return ()
    named = options.last("-f --noxfile")
    path = resolve(folder, named) if named else nearest_file(folder, ["noxfile.py"], tree)
    body, sessions = _parse(tree.text(path))
    wanted = _named(options)
    if options.has("-k --keywords -t --tags"):
        wanted = [name for name in wanted or sessions if _is_picked(name, sessions.get(name), options)]
    else:
        wanted = wanted or _defaults(body) or list(sessions) or ["test"]
    tasks = []
    for name in wanted:
        if lines := _lines(sessions.get(name.replace("-", "_")), options.rest):
            tasks.append(Task(name, posixpath.dirname(path), lines, source=path, arguments=options.rest))
        else:
            tasks.append(unreadable(name, folder, options.rest))
    return FLAGS.doubting(tasks, options)


@functools.lru_cache(maxsize=4)  # CI may call nox twenty times, at 8 ms each
def _parse(text: str) -> tuple[list[ast.stmt], dict[str, ast.FunctionDef]]:
    """A noxfile's statements, and its sessions by name."""
    body = (parse_python(text) or ast.Module([], [])).body
    functions = (node for node in body if isinstance(node, ast.FunctionDef))
    return body, {node.name: node for node in functions if "session" in "".join(map(ast.unparse, node.decorator_list))}


def _named(options: Options) -> list[str]:
    """NOXSESSION has commas between names, and a name may have them between its parameters."""
    values = (re.sub(r"\([^()]*\)", "", value) for value in options.values(_SESSIONS))
    return [name.rstrip("0123456789.-") for value in values for name in value.split(",")]


def _is_picked(name: str, session: ast.FunctionDef | None, options: Options) -> bool:
    """Of an expression, only `a or b` and `not a and not b` are told apart."""
    calls = (decorator for decorator in session.decorator_list if isinstance(decorator, ast.Call)) if session else ()
    listed = (keyword.value for call in calls for keyword in call.keywords if keyword.arg == "tags")
    tags = [str(node.value) for item in listed for node in ast.walk(item) if isinstance(node, ast.Constant)]
    if options.has("-t --tags") and set(tags).isdisjoint(options.values("-t --tags")):
        return False
    terms = re.findall(r"(not +)?(?!(?:and|or|not)\b)\b([\w.-]+)", options.last("-k --keywords"))
    wanted = [word in " ".join([name, *tags]) for negated, word in terms if not negated]
    unwanted = [word in " ".join([name, *tags]) for negated, word in terms if negated]
    return (not wanted or any(wanted)) and not any(unwanted)


def _defaults(body: list[ast.stmt]) -> list[str]:
    settings = (n for n in body if isinstance(n, ast.Assign) and ast.unparse(n.targets[0]).endswith("options.sessions"))
    return [str(node.value) for setting in settings for node in ast.walk(setting) if isinstance(node, ast.Constant)]


def _lines(session: ast.FunctionDef | None, arguments: Sequence[str]) -> tuple[str, ...]:
    calls = [node for node in ast.walk(session) if isinstance(node, ast.Call)] if session else []
    runs = [call for call in calls if isinstance(call.func, ast.Attribute) and call.func.attr == "run"]
    lists = _lists_in(session) if session else {}
    return tuple(" ".join(_word(node, arguments, lists) for node in call.args) for call in runs)


def _lists_in(session: ast.FunctionDef) -> dict[str, list[ast.expr]]:
    """By how a call unpacks each: `*coverage` for `coverage = ["python", "-m", "coverage"]`."""
    assignments = (node for node in session.body if isinstance(node, ast.Assign))
    return {
        f"*{ast.unparse(node.targets[0])}": node.value.elts for node in assignments if isinstance(node.value, ast.List)
    }


def _word(node: ast.expr, arguments: Sequence[str], lists: Mapping[str, list[ast.expr]]) -> str:
    if isinstance(node, ast.Starred) and (items := lists.get(ast.unparse(node))):
        return " ".join(_word(item, arguments, {}) for item in items)
    if isinstance(node, ast.Constant):
        return shlex.quote(str(node.value))
    return shlex.join(arguments) if "posargs" in ast.unparse(node) else "$_"
