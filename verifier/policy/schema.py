"""The keys of a policy, and what each may hold. The JSON Schema for editors is generated from these models."""

import difflib
import shlex
from typing import Annotated, Literal, Self

from pathspec import GitIgnoreSpec
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from checks.model import STEPS
from verifier.policy.texts import defaults_path
from verifier.policy.values import Policy

DEFAULTS = Policy()
MAX_RUN_TIMEOUT_S = 540  # a host gives a stop's hook 600
# A newer setting cannot be among these, since a policy may already have a step of its name.
MISTAKEN_FOR_STEPS = "mode scope max_blocks ignore wrappers steps projects protect notify run_timeout".split()


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _in_lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _is_pattern(pattern: str) -> str:
    GitIgnoreSpec.from_lines([pattern])
    return pattern.removeprefix(".") if pattern.startswith("./") else pattern


def _is_shell(command: str) -> str:
    words = shlex.split(command, comments=True)
    if words and "\u00a0" in words[0]:
        raise ValueError("has a no-break space, which a shell takes for a letter; type a plain one")
    return command


def _is_tool_glob(glob: str) -> str:
    if "(" in glob:
        raise ValueError("should hold globs for the names of tools, with no arguments in brackets")
    return glob


Command = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(_is_shell)]
Pattern = Annotated[str, AfterValidator(_is_pattern)]
OneOrMore = BeforeValidator(_as_list, json_schema_input_type=list[str] | str)
Patterns = Annotated[list[Pattern], OneOrMore]
Commands = Annotated[list[Command], OneOrMore]
Names = Annotated[list[str], OneOrMore]
ToolGlobs = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(_is_tool_glob)]], OneOrMore
]
Occasion = Annotated[Literal["verdict", "waiting"], BeforeValidator(_in_lower_case)]
Occasions = Annotated[list[Occasion], BeforeValidator(_as_list, json_schema_input_type=list[Occasion] | Occasion)]
Gate = Annotated[Literal["stop", "push", "commit"], BeforeValidator(_in_lower_case)]
Gates = Annotated[list[Gate], BeforeValidator(_as_list, json_schema_input_type=list[Gate] | Gate)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_keys(cls, table: object) -> object:
        if isinstance(table, dict) and (unknown := sorted(table.keys() - cls.model_fields.keys())):
            raise ValueError(f"has the unknown key {unknown[0]}; {_advice(unknown[0], list(cls.model_fields))}")
        return table


class StepTable(Table):
    run: Command | None = None
    """The step's own command, in place of the detected one."""
    paths: Patterns = Field(default=[])
    """Only changes to files that match these gitignore patterns owe the step."""
    timeout: Annotated[int, Field(ge=1, strict=False)] | None = None
    """The seconds after which `verify` and mode "run" stop the step."""

    @model_validator(mode="after")
    def _says_what_to_run(self) -> Self:
        if not self.run and (self.paths or not self.timeout):
            raise ValueError('needs run = "…", unless it sets only a timeout')
        return self


def _as_step_table(step: object) -> object:
    if isinstance(step, str) and step.strip().lower() not in ("", "false", "off"):
        return {"run": step}
    if not isinstance(step, dict | bool):
        raise ValueError('should be a command in quotes, false, or { run = "…", paths = ["…"] }')
    return step


def _holds_only_steps(steps: object) -> object:
    """In TOML, a key that is typed at the end of the file falls into the last table."""
    for name, step in steps.items() if isinstance(steps, dict) else ():
        if name.replace("-", "_") in MISTAKEN_FOR_STEPS and not isinstance(step, dict):
            raise ValueError("is a setting, not a step; move it above the first [table]")
    return steps


Step = Annotated[StepTable | bool, BeforeValidator(_as_step_table, json_schema_input_type=Command | bool | StepTable)]
Steps = Annotated[dict[str, Step], BeforeValidator(_holds_only_steps)]


class ProjectTable(Table):
    steps: Steps = {}
    """As the top-level steps, for this project alone. Its commands run in its folder."""


class ProtectTable(Table):
    paths: Patterns = list(DEFAULTS.protect.paths)
    """Gitignore patterns for files that the agent may not change."""
    exempt_worktrees: Names = list(DEFAULTS.protect.exempt_worktrees)
    """Globs for the folder names of worktrees in which it may."""
    exempt_branches: Names = list(DEFAULTS.protect.exempt_branches)
    """Globs for the branches on which it may."""
    secrets: bool = DEFAULTS.protect.secrets
    """Whether to refuse edits to .env files, keys and credentials, and to ask before one outside the repository."""
    max_read_kb: Annotated[int, Field(ge=0, strict=False)] = DEFAULTS.protect.max_read_kb
    """A text file of more kilobytes may not be read whole. 0 is no limit."""
    confirm: ToolGlobs = list(DEFAULTS.protect.confirm)
    """Globs for the names of tools that run only once the person has agreed."""


class PolicyFile(Table):
    """verifier.toml, the [tool.verifier] table of pyproject.toml, or the user's defaults."""

    mode: Annotated[Literal["block", "warn", "audit", "off", "run"], BeforeValidator(_in_lower_case)] = DEFAULTS.mode
    """What an unverified stop meets. Only the user's defaults can choose "run"."""
    scope: Annotated[Literal["near", "related", "full"] | None, BeforeValidator(_in_lower_case)] = DEFAULTS.scope
    """Which tests must have passed."""
    gates: Gates = list(DEFAULTS.gates)
    """Where missing steps hold the agent up. "push" includes opening a pull request."""
    max_blocks: Annotated[int, Field(ge=1, strict=False)] = DEFAULTS.max_blocks
    """The most blocks for one prompt, after which the stop is released."""
    quiet: bool = DEFAULTS.quiet
    """Whether to leave out the line that tells of a verified turn."""
    ignore: Patterns = list(DEFAULTS.ignore)
    """Gitignore patterns for files that owe nothing."""
    wrappers: Commands = list(DEFAULTS.wrappers)
    """More command prefixes to look through."""
    steps: Steps = {}
    """A command replaces or adds a step; false drops it. `prove = true` adds the step `verify prove`."""
    projects: dict[str, ProjectTable] = {}
    """Settings for one project, by its folder."""
    protect: ProtectTable = ProtectTable()
    notify: Annotated[str, AfterValidator(_is_shell)] = DEFAULTS.notify
    """A command that gets each verdict as JSON on standard input. Only in the user's defaults."""
    notify_on: Occasions = list(DEFAULTS.notify_on)
    """What that command is told of: each verdict, that the agent is waiting for you, or both."""
    format: bool = DEFAULTS.format
    """Whether to run the project's formatter on the files that the agent changed. Only in the user's defaults."""
    review: Annotated[str, AfterValidator(_is_shell)] = DEFAULTS.review
    """A command that says whether the task was done, once the steps pass. Only in the user's defaults."""
    parallel: bool = DEFAULTS.parallel
    """Whether `verify` and mode "run" run the steps of independent projects side by side."""
    run_timeout: Annotated[int, Field(ge=1, le=MAX_RUN_TIMEOUT_S, strict=False)] = DEFAULTS.run_timeout
    """The seconds that mode "run" may spend on steps at one stop."""

    @field_validator("mode", "notify", "notify_on", "format", "review")
    @classmethod
    def _is_the_persons_to_set(cls, value: object, info: ValidationInfo) -> object:
        """A repository must not be able to run commands on the machine of whoever clones it."""
        runs_commands = value == "run" if info.field_name == "mode" else bool(value)
        if runs_commands and not (info.context or {}).get("is_the_persons"):
            raise ValueError(f"runs commands, so only the user's own {defaults_path()} can set it")
        return value


def _advice(key: str, known: list[str]) -> str:
    if key in STEPS:
        return "put it under [steps]"
    if close := difflib.get_close_matches(key, known, n=1):
        return f"did you mean {close[0]}?"
    return "move it above the first [table]" if key in PolicyFile.model_fields else f"use one of {', '.join(known)}"
