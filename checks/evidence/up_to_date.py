"""Checks that a task runner left out, because the files that their task lists had not changed.

People write those lists, and often leave out the very code that is being checked. A tool that tracks its own inputs,
as Gradle and `go test` do, is believed.
"""

from collections.abc import Iterator

from checks.commands.scan import Found
from checks.commands.script import Command
from checks.evidence.observations import Observed, Observer
from checks.evidence.output import matches
from checks.evidence.progress import closing_lines
from checks.evidence.runners import Runner
from checks.model import BUILD
from checks.paths import resolve
from checks.tasks.model import Task


def skipping_runner(found: Found, seen: Observed, observer: Observer) -> Runner | None:
    """The runner that took the check's task for up to date, if one did."""
    for command, runner in observer.runners:
        if not runner.up_to_date or not any(inner is found.command for inner in command.and_inner()):
            continue
        tasks = _tasks_that_decide(found, command)
        if any(_is_reported(task, runner, found, observer) for task in tasks):
            return runner
        if runner.tasks_are_files and any(_is_a_stamp(task, observer) for task in tasks) and _is_absent(found, seen):
            return runner
    return None


def _tasks_that_decide(found: Found, runner_command: Command) -> list[Command]:
    """The check is left out if one of these is: the tasks around it, and those that need one of them."""
    tasks = [command for command in runner_command.and_inner() if command.task]
    around = {task.typed for task in tasks if any(inner is found.command for inner in task.and_inner())}
    if found.check.step == BUILD and (own := found.command.task) and not own.lines and len(own.needs) == 1:
        around.add(own.needs[0].name)  # a default goal that builds, under a task that is named after the step
    return [task for task in tasks if task.task and not around.isdisjoint(_with_needs(task.task))]


def _with_needs(task: Task) -> Iterator[str]:
    yield task.name
    for need in task.needs:
        yield from _with_needs(need)


def _is_reported(task: Command, runner: Runner, found: Found, observer: Observer) -> bool:
    split = observer.split
    span = split.span(task)
    reports = [match for match in matches((runner.up_to_date,), split.text(*span)) if match["task"] == task.typed]
    if found.check.step == BUILD:  # a build's nested makes say so of every folder in which nothing changed
        reports = [match for match in reports if not match.groupdict().get("level")]
    # Of several runs of one task, it is the later ones that find nothing to do.
    twins = [
        command.node
        for command in split.commands
        if command.task and command.typed == task.typed and split.span(command) == span
    ]
    return task.node in twins[::-1][: len(reports)]


def _is_a_stamp(task: Command, observer: Observer) -> bool:
    """make says nothing of a file that is up to date, if it runs some other recipe or is told to be silent."""
    path = resolve(task.folder, task.typed)
    return observer.tree.exists(path) and not observer.tree.is_folder(path)


def _is_absent(found: Found, seen: Observed) -> bool:
    """The tool would have printed a summary, and neither that nor its command line is there."""
    is_shown = all(view and view.is_whole() for view in (seen.stdout, seen.stderr))
    if not is_shown or not seen.reader.passed or seen.report.shows_a_run() or closing_lines(seen.reader, seen.text):
        return False
    return found.command.typed not in seen.text and bool(seen.reader.progress.starts)
