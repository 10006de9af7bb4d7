from checks.ecosystem import Ecosystem
from checks.ecosystems.python.project import describe
from checks.model import LINT, STEPS, TEST, TYPECHECK

ECOSYSTEM = Ecosystem(
    type="python",
    manifests=("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "manage.py", "requirements.txt"),
    suffixes=(".py", ".pyi", ".pyx", ".pxd"),
    test_files=(r"(^|/)(test_[^/]*|[^/]*_tests?|tests)\.py$",),
    configuration={
        **dict.fromkeys(("pyproject.toml", "setup.cfg", "tox.ini", "tox.toml"), STEPS),
        **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "Pipfile", "Pipfile.lock"), (TEST,)),
        **dict.fromkeys(("requirements*.txt", "*-requirements.txt", "requirements/*.txt"), (TEST,)),
        **dict.fromkeys(("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"), (TEST,)),
        **dict.fromkeys(("ruff.toml", ".ruff.toml", ".flake8", "pylintrc", ".pylintrc"), (LINT,)),
        **dict.fromkeys(("mypy.ini", ".mypy.ini", "pyrightconfig.json", "ty.toml"), (TYPECHECK,)),
    },
    describe=describe,
)
