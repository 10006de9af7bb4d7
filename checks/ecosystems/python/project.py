from checks.ecosystem import Candidate, Description
from checks.model import TEST
from checks.tree import Tree


def describe(root: str, tree: Tree) -> Description:
    return Description((Candidate(TEST, "pytest", "pytest"),))
