"""The files that decide what a step does, whatever it reads: its definition, its tools' settings and their versions."""

import posixpath
import re

from checks.ecosystems.file_kinds import configured_by
from checks.file_table import is_lock_file
from checks.model import Step
from checks.paths import is_within, resolve
from checks.projects.discovery import Projects
from checks.shell.prefixes import program_of
from checks.steps.inspection import PLUMBING

_REQUIREMENTS = r"(?:requirements|constraints)[^/]{0,50}(?:/[^/]{0,50})?\.(?:txt|in)$"
_NAMED_AFTER_A_TOOL = r"[._]?(?P<tool>[a-z\d]+?)(?:rc|file|ignore|config)?\b"  # `.prettierrc`, `Makefile`, `knip.json`


def is_a_setting_of(step: Step, path: str, projects: Projects) -> bool:
    folder, name = posixpath.split(path)
    is_above = is_within(step.project, folder) or is_within(step.folder, folder)
    if re.search(_REQUIREMENTS, path):
        return step.type == "python" and (is_above or is_within(path, step.project))
    if is_lock_file(path):
        return is_above and any(type == step.type for type, _ in configured_by(path))
    inspection = projects.inspect(step.command, step.folder)
    commands = list(inspection.scanned.script.every_command()) if inspection else []
    definitions = {step.source, *(command.task.source for command in commands if command.task)}
    if path in definitions and not configured_by(path):  # a manifest goes by its keys
        return True
    if any(resolve(command.folder, word.rpartition("=")[2]) == path for command in commands for word in command.argv):
        return True
    programs = {program_of(command.argv[0]).partition("-")[0] for command in commands if command.argv}
    named_after = re.match(_NAMED_AFTER_A_TOOL, name.lower())
    return is_above and named_after is not None and named_after["tool"] in programs - PLUMBING
