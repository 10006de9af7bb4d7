from checks.ecosystem import Candidate, Description
from checks.model import BUILD, TEST
from checks.tree import Tree


def describe(root: str, tree: Tree) -> Description:
    candidates = (
        Candidate(TEST, "cargo test", "cargo test"),
        Candidate(BUILD, "cargo build", "cargo build", f"{root}/Cargo.toml"),
    )
    return Description(candidates, package_manager="cargo", build_system="cargo")
