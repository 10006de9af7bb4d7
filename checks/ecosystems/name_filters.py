"""How test runners match a filter against a test's name.

Each function is given the filter and the test's address: its file, its classes or groups, and its name.
"""

import ast
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from checks.documents import parse_python
from checks.shell.patterns import is_found


def by_regex(pattern: str, address: Sequence[str]) -> bool:
    """Most runners search the whole title. Some take a plain text, or `/regex/`."""
    return any(is_found(pattern.strip("/"), title) for title in (" ".join(address[1:]), address[-1]))


def by_module_path(pattern: str, address: Sequence[str]) -> bool:
    """Cargo looks in `module::tests::name`."""
    modules = address[0].removesuffix(".rs").removesuffix("/mod").rpartition("/src/")[2]
    in_crate = modules.split("/") if "/src/" in address[0] else []
    return pattern in "::".join([*in_crate, *address[1:]])


def by_method(pattern: str, address: Sequence[str]) -> bool:
    """Maven and Gradle take globs, which Maven joins with `+`."""
    return any(fnmatchcase(address[-1], glob) for glob in pattern.split("+"))


def by_property(pattern: str, address: Sequence[str]) -> bool:
    """`dotnet test --filter`, as in `FullyQualifiedName~Cart|Name=Adds`."""
    qualified = ".".join(address[1:]).lower()

    def holds(condition: str) -> bool:
        found = re.fullmatch(r"(?:(?:fullyqualifiedname|displayname|name)([~=]))?([\w.]+)", condition.strip("() "))
        if not found:
            return False
        value = ".".join(found[2].split(".")[-2:])  # a namespace is no part of the address
        return qualified.endswith(value) if found[1] == "=" else value in qualified

    return any(all(map(holds, choice.split("&"))) for choice in pattern.lower().split("|"))


def by_expression(pattern: str, address: Sequence[str]) -> bool:
    """The `-k` of pytest: words joined by `and`, `or` and `not`. That of unittest is one such word."""
    keywords = [keyword.lower() for keyword in (posixpath.basename(address[0]), *address[1:])]

    def holds(node: ast.AST) -> bool:
        match node:
            case ast.BoolOp(op=ast.And()):
                return all(map(holds, node.values))
            case ast.BoolOp():
                return any(map(holds, node.values))
            case ast.UnaryOp(op=ast.Not()):
                return not holds(node.operand)
            case ast.Expr():
                return holds(node.value)
            case ast.Constant(value=str(word)):
                return any(fnmatchcase(keyword, f"*{word.lower()}*") for keyword in keywords)
        return False

    quoted = re.sub(r"[^\s()]+", lambda word: word[0] if word[0] in ("and", "or", "not") else repr(word[0]), pattern)
    module = parse_python(quoted.strip())
    return module is not None and any(map(holds, module.body))
