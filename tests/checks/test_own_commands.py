"""The command that a block prints satisfies its step, whatever its shape."""

import json

import pytest

from tests.session import Session, is_verified

FILES = {
    "tools/check.sh": "#!/bin/sh\ntrue\n",
    "tools/gen.py": "",
    "Makefile": "a:\n\tpytest -q tests/test_text.py\nb:\n\tpython tools/gen.py\n",
}
COMMANDS = [
    "pytest -q tests/test_text.py && pytest -q tests/test_cart.py",
    "cd tests && PYTHONPATH=.. pytest -q -k 'not vat' --assert plain",
    "pytest -q $(ls tests/*.py) 2>&1 | tail -1",
    "pytest -q >/dev/null || exit 1",
    "for file in tests/*.py; do pytest -q $file || exit 1; done",
    "python tools/gen.py && sh tools/check.sh",
    "python tools/gen.py | cat",
    "python tools/gen.py || python tools/gen.py --again",
    'test -z "$(python tools/gen.py)"',
    "! grep -r breakpoint shop",
    "python tools/gen.py; git diff --exit-code -- tools",
    "find shop -name '*.py' | xargs python -m py_compile",
    "if [ -d shop ]; then python tools/gen.py; fi",
    "python -c 'import shop.text'",
    "make a b",
    "ruff format --check shop",
    "ruff check --exit-zero .",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_step_is_satisfied_by_its_own_command(command, tmp_path):
    policy = f"[steps]\nlint = false\ntest = {json.dumps(command)}\n"
    session = Session.in_sample(tmp_path, FILES | {"verifier.toml": policy})
    session.change("shop/text.py")
    assert command in session.stop()["reason"]
    session.bash(command)
    assert is_verified(answer := session.stop()), answer


@pytest.mark.parametrize("command", ["pytest -q && test -f ../ready", "make ci", "make test"])
def test_a_step_fails_with_its_own_command_though_its_tests_pass(command, tmp_path):
    policy = f"[steps]\nlint = false\ntest = {json.dumps(command)}\n"
    files = {"Makefile": "ci test:\n\tpytest -q\n\ttest -f ../ready\n", "verifier.toml": policy}
    session = Session.in_sample(tmp_path, files)
    session.change("shop/text.py")
    session.bash(command)
    session.bash("pytest -q")
    assert "failed" in session.stop()["reason"]
    session.run("touch ../ready")
    session.bash(command)
    assert is_verified(answer := session.stop()), answer
