"""The made-up projects and sessions that the benchmark plays."""

import json
from collections.abc import Callable
from typing import NamedTuple

PYTHON_CHECKS = "ruff check . && pytest -q 2>&1 | tail -3"
PYTHON_OUTPUT = "All checks passed!\n.   [100%]\n1 passed in 0.01s\n"
PROVED_CODE = "VALUE = 0\n\n\ndef double(number):\n    return 2 * number\n"
PROVING_TEST = "from shop.part0 import m0\n\n\ndef test_double():\n    assert m0.double(2) == 4\n"


class Input(NamedTuple):
    files: Callable[[], dict[str, str]]
    edited_file: str = "shop/part0/m0.py"
    edit: str = "VALUE = {}\n"  # the file's new text, with a place for a number
    checks: str = PYTHON_CHECKS
    output: str = PYTHON_OUTPUT  # of the checks, which are not really run
    sweep: str = ""  # a command that changes many files, which then stay uncommitted
    is_proved: bool = True
    earlier_calls: int = 0
    transcript_megabytes: float = 0.6


def python_project(modules: int, functions_in_each: int = 0) -> dict[str, str]:
    function = 'def part_{0}(order):\n    """The price of a part."""\n    return order["count"] * {0}  # in cents\n\n\n'
    functions = "".join(map(function.format, range(functions_in_each)))
    files = {f"shop/part{number // 100}/m{number}.py": f"{functions}VALUE = {number}\n" for number in range(modules)}
    files["pyproject.toml"] = "[project]\nname = 'shop'\n[tool.pytest.ini_options]\npythonpath = '.'\n[tool.ruff]\n"
    files[".gitignore"] = "__pycache__\n"
    files["tests/test_m0.py"] = "from shop.part0 import m0\n\n\ndef test_value():\n    assert m0.VALUE >= 0\n"
    return files


def npm_workspace(packages: int) -> dict[str, str]:
    root_scripts = {"lint": "npm run lint --workspaces", "test": "npm test --workspaces"}
    root = {"private": True, "workspaces": ["packages/*"], "scripts": root_scripts, "devDependencies": {"eslint": "9"}}
    files = {"package.json": json.dumps(root), "eslint.config.js": "export default [];\n"}
    for number in range(packages):
        manifest = {"name": f"p{number}", "type": "module", "scripts": {"lint": "eslint .", "test": "vitest run"}}
        files[f"packages/p{number}/package.json"] = json.dumps(manifest)
        files[f"packages/p{number}/src/price.js"] = f"export function price() {{\n  return {number} + 500;\n}}\n"
        files[f"packages/p{number}/src/price.test.js"] = (
            f'import {{ price }} from "./price.js";\n\ntest("price", () => expect(price()).toBe({number + 500}));\n'
        )
    return files


def npm_workspace_output(packages: int) -> str:
    """npm does not name a package that has no version, which makes this the harder output to read."""
    lint = "\n> lint\n> eslint .\n\n"
    test = "\n> test\n> vitest run\n\n Test Files  1 passed (1)\n      Tests  1 passed (1)\n\n"
    return lint * packages + test * packages


INPUTS = {
    "small": Input(lambda: python_project(200)),
    "files": Input(lambda: python_project(50_000), is_proved=False),  # its copies take minutes
    "changes": Input(
        lambda: python_project(3_000, functions_in_each=40),
        sweep="find shop -name '*.py' | xargs sed -i '1i # SPDX-License-Identifier: MIT'",
    ),
    "packages": Input(
        lambda: npm_workspace(200),
        edited_file="packages/p0/src/price.js",
        edit="export function price() {{\n  return 500 + 0 * {};\n}}\n",
        checks="npm run lint && npm test",
        output=npm_workspace_output(200),
        sweep=r"sed -i 's/return \(.*\) + 500/return 500 + \1/' packages/*/src/price.js",
    ),
    "calls": Input(lambda: python_project(200), earlier_calls=2_000),
    "transcript": Input(lambda: python_project(200), transcript_megabytes=100),
}
