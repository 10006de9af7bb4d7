import posixpath
import re
from collections.abc import Iterator

from checks.ecosystems.base import Candidate, Description, Ecosystem, affecting, find_above
from checks.ecosystems.tool import Tool, formatter, servers
from checks.model import LINT, STEPS, TEST
from checks.paths import resolve
from checks.tree import Tree


def imports(path: str, project: str, tree: Tree) -> Iterator[str]:
    """A package's own name stands for its folder `lib`. Generated parts, such as `a.g.dart`, are left out."""
    own = f"package:{tree.yaml(f'{project}/pubspec.yaml').get('name')}/"
    for name in re.findall(r"""["']((?:[\w:.-]++/)*+\w++\.dart)["']""", tree.text(path)):
        yield resolve(posixpath.dirname(path), name.replace(own, f"{project}/lib/"))


def describe(root: str, tree: Tree) -> Description:
    program = "flutter" if "sdk: flutter" in tree.text(f"{root}/pubspec.yaml") else "dart"
    candidates = (
        Candidate(TEST, "dart test", f"{program} test"),
        Candidate(LINT, "dart analyze", f"{program} analyze", find_above(root, ("analysis_options.yaml",), tree)),
    )
    return Description(candidates, "pub", program)


ECOSYSTEM = Ecosystem(
    type="dart",
    manifests=("pubspec.yaml",),
    suffixes=(".dart",),
    test_files=(r"_test\.dart$",),
    configuration={**affecting(STEPS, "pubspec.yaml pubspec.lock"), "analysis_options.yaml": (LINT,)},
    describe=describe,
    imports=imports,
    tools=(
        Tool(
            "dart test",
            "dart test, flutter test",
            TEST,
            skips="-t --tag --tags --total-shards --shard-index",
            redefines="-P --preset --configuration --precompiled",
            values="-j -r --test-randomize-ordering-seed",
            harmless="--pub",
            names="-n --name -N --plain-name",
        ),
        Tool("dart analyze", "dart analyze, flutter analyze", LINT, adds="--fatal-infos"),
        formatter("dart format"),
        servers("flutter run"),
    ),
)
