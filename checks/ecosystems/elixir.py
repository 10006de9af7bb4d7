from checks.ecosystems.base import Candidate, Description, Ecosystem, affecting, find_above
from checks.ecosystems.tool import Operands, Tool, formatter, servers
from checks.model import BUILD, LINT, TEST, TYPECHECK
from checks.tree import Tree


def describe(root: str, tree: Tree) -> Description:
    candidates = (
        Candidate(TEST, "mix test", "mix test"),
        Candidate(BUILD, "mix compile", "mix compile", f"{root}/mix.exs"),
        Candidate(LINT, "mix credo", "mix credo", find_above(root, (".credo.exs",), tree)),
    )
    return Description(candidates, "mix", "mix")


ECOSYSTEM = Ecosystem(
    type="elixir",
    manifests=("mix.exs",),
    suffixes=(".ex", ".exs", ".heex"),
    test_files=(r"_test\.exs$",),
    configuration={"mix.lock": (TEST, BUILD), **affecting((LINT,), ".credo.exs")},
    describe=describe,
    tools=(
        Tool(
            "mix test",
            step=TEST,
            proves=(BUILD,),
            names="-n --name-pattern",
            skips="--only --partitions",
            partial="--failed --no-compile",
            no_check="--dry-run",
            watch="--listen-on-stdin",
            values="--max-cases --max-failures --slowest",
            harmless="--trace --cover",
            strict="--warnings-as-errors",
        ),
        Tool(
            "mix compile",
            step=BUILD,
            operands=Operands.OTHER,
            harmless="--force",
            strict="--warnings-as-errors",
            stands_in=True,
        ),
        Tool("mix credo", step=LINT, adds="--strict"),
        Tool("mix dialyzer", step=TYPECHECK, operands=Operands.OTHER),
        formatter("mix format", no_check="--check-formatted"),
        servers("mix phx.server"),
    ),
    compiled=True,
)
