"""Manifests and tool configuration as values, whatever their format."""

import functools
import json
import posixpath
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import ast

Keys = tuple[str, ...]
MAX_VALUES = 200_000  # YAML's aliases can make a few lines stand for billions of values
MAX_YAML_DEPTH = 300  # much more would overflow the C loader's stack
PLAIN_JSON = ("package.json", "composer.json")  # their tools allow no comment and no trailing comma

_JSON_EXTRAS = r'("(?:[^"\\\n]|\\.)*+")|//.*|/\*(?s:.*?)(?:\*/|\Z)'
_JSON_TRAILING_COMMA = r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*+[\]}])'


def parse(path: str, text: str) -> Any:
    """None where the format is unknown or the text is not in it. An empty file is an empty table."""
    try:
        return _parse(path, text)
    except (ValueError, RecursionError):
        return None


def syntax_error(path: str, text: str) -> str:
    """Why the text is not in the format that its name stands for, or an empty string."""
    try:
        if posixpath.basename(path) in PLAIN_JSON:
            json.loads(text)
        else:
            _parse(path, text)
    except RecursionError:
        return "it is nested too deeply"
    except ValueError as error:
        return " ".join(str(error).split())
    return ""


def _parse(path: str, text: str) -> object:
    name = posixpath.basename(path)
    parser = _PARSERS.get(name) or _PARSERS.get(posixpath.splitext(name)[1])
    if parser is None:
        return None
    return parser(text) if text.strip() else {}


def parse_python(text: str) -> "ast.Module | None":
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def leaves(document: object) -> Iterator[tuple[Keys, Any]]:
    """Each plain value, in order, with the keys that lead to it. A list adds no key."""
    pending: list[tuple[Keys, object]] = [((), document)]
    while pending:
        keys, value = pending.pop()
        if isinstance(value, dict):
            pending += [((*keys, str(key)), inner) for key, inner in reversed(value.items())]
        elif isinstance(value, list):
            pending += [(keys, inner) for inner in reversed(value)]
        else:
            yield keys, value


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:  # tsconfig.json and its like allow comments and trailing commas
        return json.loads(re.sub(_JSON_TRAILING_COMMA, r"\1", re.sub(_JSON_EXTRAS, r"\1", text)))


def _yaml(text: str) -> object:
    """Several documents in one file make a table, by their places."""
    import yaml

    try:
        _refuse_if_deep(text)
        found = [document for document in yaml.load_all(text, _loader()) if document is not None]
    except yaml.MarkedYAMLError as error:
        place = f" (at line {error.problem_mark.line + 1})" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{place}") from error
    except (yaml.YAMLError, TypeError, AttributeError, LookupError) as error:
        raise ValueError(error) from error
    _refuse_if_vast(found)
    return found[0] if len(found) == 1 else dict(enumerate(found))


@functools.cache
def _loader() -> Any:
    """A tool's own tags, such as GitLab's `!reference` and MkDocs' `!!python/name`, are passed over."""
    import yaml

    def untagged(loader: Any, tag: str, node: yaml.Node) -> object:
        if isinstance(node, yaml.MappingNode):
            return loader.construct_mapping(node)
        return loader.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else node.value

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    loader.add_multi_constructor("", untagged)
    # In YAML 1.2, which GitHub reads, `on`, `off`, `yes` and `no` are words.
    loader.yaml_implicit_resolvers = {
        initial: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith(":bool") or initial in "tTfF"]
        for initial, resolvers in loader.yaml_implicit_resolvers.items()
    }
    return loader


def _refuse_if_deep(text: str) -> None:
    import yaml

    depth = 0
    for event in yaml.parse(text, _loader()):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_YAML_DEPTH:
            raise RecursionError


def _refuse_if_vast(document: object) -> None:
    pending, seen = [document], 0
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
            if (seen := seen + len(value)) > MAX_VALUES:
                raise ValueError("too many values")


def _ini(text: str) -> object:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:
        raise ValueError(error) from error
    return {section: dict(parser[section]) for section in parser if parser[section]}


_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys((".toml", "Pipfile", "uv.lock", "poetry.lock", "Cargo.lock"), tomllib.loads),
    **dict.fromkeys((".json", ".jsonc", ".eslintrc", ".babelrc", ".nycrc", ".c8rc"), _json),
    **dict.fromkeys((".yaml", ".yml", ".clang-tidy"), _yaml),
    **dict.fromkeys((".ini", ".cfg", ".flake8", ".pylintrc", "pylintrc", ".coveragerc"), _ini),
}
