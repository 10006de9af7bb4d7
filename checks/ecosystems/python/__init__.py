from checks.ecosystems import name_filters
from checks.ecosystems.base import Ecosystem, affecting
from checks.ecosystems.python.imports import imports
from checks.ecosystems.python.project import MANIFESTS, describe
from checks.ecosystems.python.tools import TOOLS
from checks.model import LINT, STEPS, TEST, TYPECHECK

ECOSYSTEM = Ecosystem(
    type="python",
    manifests=(*MANIFESTS, "requirements.txt"),
    suffixes=(".py", ".pyi", ".pyx", ".pxd"),
    test_files=(r"(^|/)(test_[^/]*|[^/]*_tests?|tests)\.py$",),
    configuration={
        **affecting(STEPS, "pyproject.toml setup.cfg tox.ini tox.toml"),
        **affecting((TEST,), "uv.lock poetry.lock pdm.lock Pipfile Pipfile.lock requirements*.txt"),
        **affecting((TEST,), "requirements/*.txt pytest.ini .pytest.ini pytest.toml .pytest.toml .coveragerc"),
        **affecting((LINT,), "ruff.toml .ruff.toml .flake8 pylintrc .pylintrc"),
        **affecting((TYPECHECK,), "mypy.ini .mypy.ini pyrightconfig.json ty.toml pyrefly.toml py.typed"),
    },
    describe=describe,
    tools=TOOLS,
    imports=imports,
    name_filter=name_filters.by_expression,
    subtest=r"\[\S*",
    loosening=(r"collect_ignore", r"\.add_marker\(.{0,200}(?:skip|xfail)", r"\.outcome = .passed|\.exitstatus = 0"),
)
