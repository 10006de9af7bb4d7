from checks.ecosystem import Description
from checks.tree import Tree


def describe(root: str, tree: Tree) -> Description:
    return Description(package_manager="npm", uses_typescript=tree.exists(f"{root}/tsconfig.json"))
