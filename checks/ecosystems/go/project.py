from checks.ecosystem import Candidate, Description, find_above
from checks.model import BUILD, LINT, TEST
from checks.tree import Tree


def describe(root: str, tree: Tree) -> Description:
    candidates = (
        Candidate(TEST, "go test", "go test ./..."),
        Candidate(BUILD, "go build", "go build ./...", f"{root}/go.mod"),
        Candidate(LINT, "golangci-lint", "golangci-lint run", find_above(root, (".golangci.*",), tree)),
        Candidate(LINT, "staticcheck", "staticcheck ./...", find_above(root, ("staticcheck.conf",), tree)),
        Candidate(LINT, "go vet", "go vet ./..."),
    )
    return Description(candidates, package_manager="go", build_system="go")
