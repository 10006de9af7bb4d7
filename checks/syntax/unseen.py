"""Differences in source that a running program does not show: its types, and the order of its imports."""

import re

from tree_sitter import Node

from checks.syntax.comparison import Comparison
from checks.syntax.languages import Language
from checks.syntax.parsing import text_of

_IMPORTS = ("import_statement", "import_from_statement", "import_declaration")
_TYPES = ("type_annotation", "type_arguments", "type_parameters", "interface_declaration", "type_alias_declaration")
_WORD = r"\b(?!(?:from|import)\b)\w+"
_CASTS = ("as_expression", "satisfies_expression", "non_null_expression")
_PASSES_ON_TYPES = r"import type |export (?:type|interface) "


class WithoutTypes(Comparison):
    """For TypeScript, whose types are gone before it runs."""

    def code_parts(self, node: Node) -> list[Node]:
        parts = (part for part in super().code_parts(node) if part.type not in _TYPES)
        return [part for part in parts if node.parent or not re.match(_PASSES_ON_TYPES, text_of(part))]

    def unwrap(self, node: Node) -> Node:
        node = super().unwrap(node)
        return self.unwrap(node.children[0]) if node.type in _CASTS else node


def only_tidies_imports(old: Node, new: Node, language: Language) -> bool:
    """True where imports were only sorted or merged, or dropped while no code names them."""
    before = _list_imported(old)
    after = _list_imported(new)
    if not after <= before or not Comparison(language, ignored_types=_IMPORTS).is_same(old, new):
        return False
    code = " ".join(text_of(node) for node in new.children if node.type not in _IMPORTS)
    return {name for _, name in before - after}.isdisjoint(re.findall(r"\w+", code))


def _list_imported(root: Node) -> set[tuple[str, str]]:
    """Return each word of the file's imports, with the module that it is taken from."""
    imported = set()
    for node in root.children:
        if node.type in _IMPORTS:
            module = text_of(node.child_by_field_name("source") or node.child_by_field_name("module_name"))
            default, _, named = text_of(node).replace(module, "", 1).partition("{")
            imported |= {(f"default of {module}", word) for word in re.findall(_WORD, default)}
            imported |= {(module, word) for word in ("", *re.findall(_WORD, named))}
    return imported
