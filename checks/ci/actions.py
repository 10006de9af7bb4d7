"""Published actions that are checks, and the command that each runs."""

import re
from collections.abc import Mapping

# `{name=default}` stands for one of the action's inputs.
COMMANDS = {
    "actions-rs/cargo": "cargo {command=} {args=}",
    "actions-rs/clippy-check": "cargo clippy {args=}",
    "actions-rust-lang/rustfmt": "cargo fmt --all --check",
    "astral-sh/ruff-action": "ruff {args=check} {src=.}",
    "bnjbvr/cargo-machete": "cargo machete",
    "chartboost/ruff-action": "ruff {args=check} {src=.}",
    "codespell-project/actions-codespell": "codespell {path=}",
    "crate-ci/typos": "typos {files=}",
    "davidanson/markdownlint-cli2-action": "markdownlint-cli2 {globs=*.md}",
    "dominikh/staticcheck-action": "staticcheck ./...",
    "dprint/check": "dprint check",
    "embarkstudios/cargo-deny-action": "cargo deny {command=check}",
    "editorconfig-checker/action-editorconfig-checker": "editorconfig-checker",
    "fsfe/reuse-action": "reuse lint",
    "golang/govulncheck-action": "govulncheck {go-package=./...}",
    "golangci/golangci-lint-action": "golangci-lint run {args=}",
    "gradle/gradle-build-action": "./gradlew {arguments=--version}",
    "hadolint/hadolint-action": "hadolint {dockerfile=Dockerfile}",
    "hynek/build-and-inspect-python-package": "python -m build {path=}",
    "ibiqlik/action-yamllint": "yamllint {file_or_dir=.}",
    "isort/isort-action": "isort {configuration=--check-only --diff} {sort-paths=.}",
    "j178/prek-action": "prek run --all-files",
    "jakebailey/pyright-action": "pyright {extra-args=}",
    "karancode/yamllint-github-action": "yamllint {yamllint_file_or_dir=.}",
    "ludeeus/action-shellcheck": "git ls-files -z '*.sh' | xargs -0 shellcheck",
    "nick-fields/retry": "{command=}",
    "nick-invision/retry": "{command=}",
    "obi1kenobi/cargo-semver-checks-action": "cargo semver-checks",
    "pre-commit/action": "pre-commit run --all-files",
    "psf/black": "black {options=--check --diff} {src=.}",
    "raven-actions/actionlint": "actionlint",
    "reviewdog/action-actionlint": "actionlint",
    "securego/gosec": "gosec {args=./...}",
    "streetsidesoftware/cspell-action": "cspell {files=.}",
    "zizmorcore/zizmor-action": "zizmor {inputs=.}",
}
FOLDER_INPUTS = ("working-directory", "workdir", "work-dir")
_NAMED_AS_A_CHECK = r"lint|\btest|analy[sz]e|audit|scan|fuzz|check(?!out)"
_NAMED_AS_PLUMBING = r"setup|install|cache|upload|report|publish|result|matcher"


def command_of(action: str, inputs: Mapping[str, str]) -> str:
    """Return the command that the action runs, or an empty string if we do not know it."""
    template = COMMANDS.get(action.lower(), "")
    filled = re.sub(r"\{([\w-]+)=([^{}]*)\}", lambda field: inputs.get(field[1]) or field[2], template)
    if action == "crate-ci/typos" and "config" in inputs:
        filled += f" --config {inputs['config']}"
    return filled if template == "{command=}" else " ".join(filled.split())


def seems_to_check(action: str) -> bool:
    return bool(re.search(_NAMED_AS_A_CHECK, action)) and not re.search(_NAMED_AS_PLUMBING, action)
