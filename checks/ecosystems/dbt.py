"""dbt. SQL is no language of ours, since most projects hold some, so models count as the project's data."""

from checks.ecosystems.base import Candidate, Description, Ecosystem, affecting
from checks.ecosystems.python.project import command_for
from checks.ecosystems.tool import Operands, Reader, Tool, others, servers
from checks.model import BUILD, TEST
from checks.tree import Tree


def describe(root: str, tree: Tree) -> Description:
    """`dbt test` alone would test the tables that the old SQL made."""
    command = f"{command_for('dbt', root, tree)} build"
    return Description((Candidate(TEST, "dbt build", command, f"{root}/dbt_project.yml"),), "dbt", "dbt")


_TIME = r"(?:\d\d:\d\d:\d\d ++)?"
NODES = Reader(
    passed=(rf"{_TIME}Done\. (?P<summary>PASS=[1-9]\d*) WARN=\d+ ERROR=0 ",),
    failed=(rf"{_TIME}Done\. .*ERROR=(?P<count>[1-9]\d*)", rf"{_TIME}(?:Compilation|Parsing) Error"),
    empty=(rf"{_TIME}Nothing to do\.",),
    broken=(r" *(?:Could not find profile|No dbt_project\.yml found)|Error: Invalid value for '--profiles-dir'",),
    failures=(rf"{_TIME} *(?:Failure|\w+ Error) in \w+ (?P<name>\S+) \((?P<path>[^)\n]+)\)",),
    stopped=(rf"{_TIME}Done\. .*SKIP=[1-9]",),
)
_BUILD = Tool(
    "dbt build",
    step=TEST,
    reader=NODES,
    proves=(BUILD,),
    operands=Operands.OTHER,
    values="--profiles-dir --profile -t --target --vars --threads --state",
    chdir="--project-dir",
    skips="-s --select -m --model --models --selector --exclude --resource-type --resource-types"
    " --exclude-resource-type --exclude-resource-types",
    no_check="-v -V",
    harmless="-x --use-colors --partial-parse",
    strict="--warn-error",
    variables={
        "DBT_EXCLUDE_RESOURCE_TYPES": "--exclude-resource-types",
        "DBT_PROJECT_DIR": "--project-dir",
        "DBT_RESOURCE_TYPES": "--resource-types",
    },
)

ECOSYSTEM = Ecosystem(
    type="dbt",
    manifests=("dbt_project.yml",),
    suffixes=(),
    test_files=(),
    configuration=affecting((TEST,), "dbt_project.yml packages.yml dependencies.yml"),
    describe=describe,
    tools=(
        _BUILD,
        _BUILD._replace(name="dbt test", proves=()),
        _BUILD._replace(name="dbt run", step=BUILD, proves=()),
        others("dbt ls, dbt list, dbt debug, dbt parse, dbt compile, dbt show, dbt docs generate"),
        servers("dbt docs serve"),
    ),
    data_folders=("models", "macros", "seeds", "snapshots"),
)
