"""A policy, once checked. Its defaults are declared here and nowhere else."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from verifier.values import Json


class ChosenStep(NamedTuple):
    run: str  # empty where the step is dropped
    paths: tuple[str, ...] = ()


class Protection(NamedTuple):
    paths: tuple[str, ...] = ()
    exempt_worktrees: tuple[str, ...] = ()
    exempt_branches: tuple[str, ...] = ()
    secrets: bool = False
    max_read_kb: int = 0  # no limit
    confirm: tuple[str, ...] = ()
    # `paths` as regular expressions, each with whether it protects or frees, so that the guard needs no library.
    patterns: tuple[tuple[str, bool], ...] = ()


class Policy(NamedTuple):
    mode: Literal["block", "warn", "audit", "off", "run"] = "block"
    scope: Literal["near", "related", "full"] | None = None  # by default, the time that a suite takes decides
    gates: tuple[Literal["stop", "push", "commit"], ...] = ("stop", "push")
    max_blocks: int = 3
    run_timeout: int = 300
    quiet: bool = False
    parallel: bool = True
    format: bool = False
    review: str = ""
    notify: str = ""
    notify_on: tuple[Literal["verdict", "waiting"], ...] = ("verdict",)
    ignore: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    # By a project's folder and the step's name. Under the empty folder are those for every project.
    steps: Mapping[str, Mapping[str, ChosenStep]] = {}
    timeouts: Mapping[str, Mapping[str, int]] = {}  # in seconds, and arranged as the steps are
    protect: Protection = Protection()
    source: str = ""  # the file that had the last word
    problems: tuple[str, ...] = ()

    def at_a_stop(self) -> Policy:
        """A stop that is no gate is still judged, for the log."""
        return self if "stop" in self.gates or self.mode == "off" else self._replace(mode="audit")

    def timeout_of(self, folder: str, step: str) -> int | None:
        return self.timeouts.get(folder, {}).get(step) or self.timeouts.get("", {}).get(step)

    def notifies_of(self, occasion: Literal["verdict", "waiting"]) -> bool:
        return bool(self.notify) and occasion in self.notify_on


def policy_from(settings: Json) -> Policy:
    """`settings` has the shape of a policy file, and holds only what was set and found sound."""
    fields = _frozen(settings)
    tables = {"": settings, **fields.pop("projects", {})}
    fields["steps"] = {
        folder: {name: ChosenStep(**_frozen(step or {"run": ""})) for name, step in table["steps"].items()}
        for folder, table in tables.items()
        if table.get("steps")
    }
    fields["timeouts"] = {folder: table["timeouts"] for folder, table in tables.items() if "timeouts" in table}
    fields["protect"] = Protection(**_frozen(settings.get("protect", {})))
    return Policy(**fields)


def _frozen(table: Json) -> Json:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
