"""How entries are stored. A kind, a field or a value that this release does not know is passed over."""

import functools
import typing
from enum import Enum
from typing import Any

from checks.model import Failure
from verifier.entries import Change, CommitEntry, Entry, Prompt, PushEntry, RunEntry, StopEntry, TodoEntry
from verifier.values import Json

KINDS: dict[type[Entry], str] = {
    Prompt: "prompt",
    Change: "change",
    RunEntry: "run",
    CommitEntry: "commit",
    TodoEntry: "todos",
    StopEntry: "verdict",
    PushEntry: "push",
}
CLASSES = {kind: cls for cls, kind in KINDS.items()}
STORED_NAMES = {"selection": "coverage"}
COLUMNS = ("time", "agent")  # these have columns of their own


def encode(entry: Entry) -> Json:
    return {name: value for name, value in encoded(entry).items() if name not in COLUMNS}


def decode(time: float, agent: str, kind: str, data: Json) -> Entry | None:
    if kind not in CLASSES:
        return None
    try:
        entry: Entry = decoded(data | {"time": time, "agent": agent}, CLASSES[kind])
    except (TypeError, ValueError):
        return None
    return entry


def encoded(value: Any) -> Any:
    if hasattr(value, "_fields") and not isinstance(value, Failure):  # there are many of those, so they go bare
        return {STORED_NAMES.get(name, name): encoded(each) for name, each in value._asdict().items()}
    if isinstance(value, tuple):
        return [encoded(each) for each in value]
    return value


def decoded(value: Any, annotation: Any) -> Any:
    if isinstance(value, dict) and hasattr(annotation, "_fields"):
        fields = _fields_of(annotation)
        return annotation(**{name: decoded(value[key], hint) for name, key, hint in fields if key in value})
    if isinstance(value, list) and annotation is Failure:
        return Failure(*value[: len(Failure._fields)])
    if isinstance(value, list):
        item = next(iter(typing.get_args(annotation)), None)
        return tuple(decoded(each, item) for each in value)
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return annotation(value)
    return value


@functools.cache
def _fields_of(cls: type) -> list[tuple[str, str, Any]]:
    """Each with its name, its stored name and its type. An optional one has the type that it has when set."""
    fields = []
    for name, hint in typing.get_type_hints(cls).items():
        is_optional = type(None) in typing.get_args(hint)
        fields.append((name, STORED_NAMES.get(name, name), typing.get_args(hint)[0] if is_optional else hint))
    return fields
