"""CircleCI, Travis, Azure and Bitbucket. Their conditions are not read, so their commands displace nothing."""

import re
from collections.abc import Iterator

from checks.ci.model import NEEDS_SERVICE, SERVICES, Line, Origin, line_number
from checks.ci.scripts import split_script
from checks.paths import resolve
from checks.tasks.definitions import entries, string, strings, table
from checks.tree import Tree

FILES = (".circleci/config.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml")
SCRIPT_KEYS = ("run", "script", "command", "bash")
FOLDER_KEYS = ("workingDirectory", "working_directory")


def read_lines(tree: Tree) -> Iterator[Line]:
    for name in FILES:
        path = f"{tree.root}/{name}"
        service = NEEDS_SERVICE if re.search(SERVICES, tree.text(path)) else ""
        line = Line("", tree.root, path, origin=Origin.ADDITION, obstacle_to_tests=service)
        yield from _lines_in(tree.yaml(path), line, tree)


def _lines_in(node: object, line: Line, tree: Tree) -> Iterator[Line]:
    keys = table(node)
    text = tree.text(line.source)
    if keys.get("continueOnError") is True:
        return
    for key in FOLDER_KEYS:
        if folder := string(keys.get(key)):
            # CircleCI names the checkout too, as in `~/project/api`.
            line = line._replace(folder=resolve(tree.root, re.sub(r"^~/[^/]*", ".", folder)))
    for key in SCRIPT_KEYS:
        if script := "\n".join(strings(keys.get(key))):
            yield from split_script(line._replace(command=script, number=line_number(text, script)), text)
    for child in keys.values() if isinstance(node, dict) else entries(node):
        if isinstance(child, dict | list):
            yield from _lines_in(child, line, tree)
