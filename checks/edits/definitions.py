"""The definitions that an edit changed."""

from checks.model import Edit
from checks.syntax.comparison import Comparison
from checks.syntax.definitions import Definition, definitions_in
from checks.syntax.languages import language_of


def changed_definitions(edit: Edit) -> list[Definition]:
    """Return those added or changed, as they are now, and then those removed. Comments and layout change none."""
    earlier: dict[tuple[str, str], list[Definition]] = {}
    for definition in definitions_in(edit.path, edit.before):
        earlier.setdefault((definition.owner, definition.name), []).append(definition)
    changed = []
    for definition in definitions_in(edit.path, edit.after):
        namesakes = earlier.get((definition.owner, definition.name), [])
        if not any(is_same_definition(edit.path, old, definition) for old in namesakes):
            changed.append(definition)
    return changed + removed_definitions(edit)


def removed_definitions(edit: Edit) -> list[Definition]:
    remaining = {(definition.owner, definition.name) for definition in definitions_in(edit.path, edit.after)}
    return [old for old in definitions_in(edit.path, edit.before) if (old.owner, old.name) not in remaining]


def is_same_definition(path: str, old: Definition, new: Definition) -> bool:
    """A class's methods are definitions of their own, and no part of it."""
    language = language_of(path)
    if not language or len(old.annotations) != len(new.annotations):
        return False
    is_class = new.node.type in language.classes
    members = (*language.functions, *language.annotations, "decorated_definition") if is_class else ()
    comparison = Comparison(language, ignored_types=members)
    return all(map(comparison.is_same, (*old.annotations, old.node), (*new.annotations, new.node)))
