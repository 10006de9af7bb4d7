"""The keys of a policy. The JSON Schema for editors is generated from these models."""

import shlex
from typing import Annotated, Literal

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _in_lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _is_pattern(pattern: str) -> str:
    GitIgnoreSpec.from_lines([pattern])
    return pattern.removeprefix(".") if pattern.startswith("./") else pattern


def _is_shell(command: str) -> str:
    shlex.split(command, comments=True)
    return command


Command = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(_is_shell)]
Pattern = Annotated[str, AfterValidator(_is_pattern)]
Patterns = Annotated[list[Pattern], BeforeValidator(_as_list, json_schema_input_type=list[str] | str)]
Commands = Annotated[list[Command], BeforeValidator(_as_list, json_schema_input_type=list[str] | str)]
Names = Annotated[list[str], BeforeValidator(_as_list, json_schema_input_type=list[str] | str)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class StepTable(Table):
    run: Command
    """The step's own command."""
    paths: Patterns = []
    """Only changes to files that match these gitignore patterns owe the step."""


Steps = dict[str, Command | Literal[False] | StepTable]


class ProjectTable(Table):
    steps: Steps = {}
    """As the top-level steps, for this project alone. Its commands run in its folder."""


class ProtectTable(Table):
    paths: Patterns = []
    """Gitignore patterns for files that the agent may not change."""
    exempt_worktrees: Names = []
    """Globs for the folder names of worktrees in which it may."""
    exempt_branches: Names = []
    """Globs for the branches on which it may."""


class PolicyFile(Table):
    """verifier.toml, the [tool.verifier] table of pyproject.toml, or the user's defaults."""

    mode: Annotated[Literal["block", "warn", "audit", "off", "run"], BeforeValidator(_in_lower_case)] = "block"
    """What an unverified stop meets. Only the user's defaults can choose "run"."""
    scope: Annotated[Literal["near", "related", "full"], BeforeValidator(_in_lower_case)] = "near"
    """Which tests must have passed."""
    max_blocks: Annotated[int, Field(ge=1, strict=False)] = 3
    """The most blocks for one prompt, after which the stop is released."""
    ignore: Patterns = []
    """Gitignore patterns for files that owe nothing."""
    wrappers: Commands = []
    """More command prefixes to look through."""
    steps: Steps = {}
    """A command replaces or adds a step; false drops it."""
    projects: dict[str, ProjectTable] = {}
    """Settings for one project, by its folder."""
    protect: ProtectTable = ProtectTable()
    notify: Annotated[str, AfterValidator(_is_shell)] = ""
    """A command that gets each verdict as JSON on standard input. Only in the user's defaults."""
    run_timeout: Annotated[int, Field(ge=1, le=540, strict=False)] = 300
    """The seconds that mode "run" may spend on steps at one stop."""
