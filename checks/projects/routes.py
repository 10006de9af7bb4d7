"""The addresses at which a site serves its views, and whether a test visits one."""

import re
from collections.abc import Collection, Iterable

from checks.ecosystems import file_kinds
from checks.edits.mentions import names_in
from checks.model import Step
from checks.paths import relative
from checks.tree import Tree

_ROUTER = r"\b(?:re_path|path|url|route|get|post|put|patch|delete|Get|GET|Route|\w+Mapping|Handle(?:Func)?)\("
_ROUTE = rf"{_ROUTER}(?:[^()]|\([^()]*+\))*+\)"
_ROUTE_PARAMETER = r"<[^>]*>|\{[^}]*\}|:\w+"


def sources_of(step: Step, tree: Tree) -> list[str]:
    files = (file for file in tree.files(step.project) if file_kinds.type_of(file) == step.type)
    return [file for file in files if not file_kinds.is_test_support(relative(file, step.project))]


def routes_to(views: Collection[str], texts: Iterable[str]) -> set[str]:
    """The addresses and names in each route such as `path("books/", views.books, name="shelf")`."""
    routers = (text for text in texts if any(view in text for view in views))
    routes = (route for text in routers for route in re.findall(_ROUTE, text) if not names_in(route).isdisjoint(views))
    return {string for route in routes for string in re.findall(r"""["']([^"']*)["']""", route)}


def routes_in(text: str, after: str = "") -> list[str]:
    """The address that each route in the text starts with. `after` is a pattern for what stands before the route."""
    return re.findall(rf"""{after}{_ROUTER}\s*["']([^"']*)""", text)


def visits(text: str, routes: Iterable[str]) -> bool:
    """By address, or by the route's name as in `reverse("shop:cart")`."""
    for route in routes:
        parts = re.split(_ROUTE_PARAMETER, route.strip("/^$"))
        address = "[^/]+".join(map(re.escape, parts))
        target = rf"(?:/[^\"'`\s]*)?/{address}/?[?\"'`]|(?:\w+:)*{address}[\"']" if address else "/[\"'`]"
        if re.search(rf"[(=]\s*f?[\"'`](?:{target})", text):
            return True
    return False
