"""Whether a run got through all that it was given."""

from checks.commands.scan import Found
from checks.commands.script import Command
from checks.evidence import runners
from checks.evidence.observations import Observer
from checks.evidence.output import matches
from checks.evidence.sections import Section
from checks.model import BUILD
from checks.paths import resolve
from checks.tree import Tree


def shows_every_part(section: Section, tree: Tree) -> bool:
    """False where a module or a package may have reported in output that we do not have."""
    return bool(section.stdout and section.stdout.is_whole()) or not _has_more_parts(section, tree)


def checked_nothing(section: Section, tree: Tree) -> bool:
    return section.report.empty and (section.found.check.selection.partial or shows_every_part(section, tree))


def halted(section: Section, tree: Tree) -> bool:
    """For a run that failed: there are tests that it never came to."""
    progress = section.reader.progress
    if section.report.stopped or _has_flag(section, progress.halts_with):
        return True
    halts_by_default = progress.goes_on_with and not _has_flag(section, progress.goes_on_with)
    return bool(halts_by_default) and _has_more_parts(section, tree)


def stopped_early(section: Section, observer: Observer) -> bool:
    """For a run that shows no failure: something ended the process under it, as `os._exit(0)` in a test does."""
    reader = section.reader
    progress = reader.progress
    if reader.closes and section.report.passed and section.report.stopped:
        return True
    keeps_the_end = all(view and view.keeps_the_end() for view in (section.stdout, section.stderr))
    if not keeps_the_end or not observer.ended or observer.split.is_cut:
        return False
    starts = len(matches((progress.starts,), section.text))
    closings = len({match.start() for match in matches((*reader.summaries, progress.ends), section.text)})
    if starts or closings:
        return not closings if reader.closes else closings < starts
    if section.shows(progress.dots):
        return not _has_flag(section, progress.only_dots_with)
    return progress.always_speaks and _printed_nothing(section, observer)


def find_skipping_runner(section: Section, observer: Observer) -> runners.Runner | None:
    """Return the task runner that left the check out, because the files that its task lists had not changed.

    People write those lists, and often leave out the very code that is being checked. A tool that tracks its own
    inputs, as Gradle and `go test` do, is believed.
    """
    if section.report.shows_a_run():
        return None
    progress = section.reader.progress
    is_absent = section.is_whole and progress.starts and not section.shows(progress.starts, progress.ends)
    for command, runner in observer.runners:
        tasks = _list_deciding_tasks(section.found, command) if runner.up_to_date else set()
        text = observer.split.text(*observer.split.span(command)) if tasks else ""
        for mark in matches((runner.up_to_date,), text):
            # A build's nested makes say so of every folder in which nothing changed.
            if mark["task"] in tasks and not (section.found.check.step == BUILD and mark.groupdict().get("level")):
                return runner
        # make says nothing of a file that is up to date, if it runs some other recipe or is told to be silent.
        stamps = (resolve(section.found.command.folder, task) for task in tasks if runner.tasks_are_files)
        if is_absent and any(observer.tree.exists(path) and not observer.tree.is_folder(path) for path in stamps):
            return runner
    return None


def find_idle_runners_line(section: Section, observer: Observer) -> str:
    """Return the line in which the runner around a check skips a task, if it brought none to an end."""
    for command, runner in observer.runners:
        if runner.skipped and _list_deciding_tasks(section.found, command) and not section.report.shows_a_run():
            text = observer.split.text(*observer.split.span(command))
            if (marks := matches((runner.skipped,), text)) and not matches((runner.passed, runner.failed), text):
                return marks[0][0]
    return ""


def _list_deciding_tasks(found: Found, runner: Command) -> set[str]:
    """The check is left out if one of these is: the tasks around it, and those that need one of them."""
    names: set[str] = set()
    for command in runner.and_inner():  # a task comes after those that it needs
        if not command.task:
            continue
        needs = {need.name for need in command.task.needs}
        if command is found.command and not command.task.lines and len(needs) == 1:
            names |= needs  # a default goal that builds, under a task that is named after the step
        if names & needs or any(inner is found.command for inner in command.and_inner()):
            names.add(command.task.name)
    return names


def _has_more_parts(section: Section, tree: Tree) -> bool:
    has_more = section.reader.progress.has_more
    return has_more(section.text, section.found.check, tree) if has_more else not section.reader.closes


def _printed_nothing(section: Section, observer: Observer) -> bool:
    if not observer.call.ended:  # a call that we did not watch, whose output may never have been kept
        return False
    summaries = [other.report.summary for other in observer.sections if other.report.summary]
    lines = [line for line in section.text.split("\n") if not any(summary in line for summary in summaries)]
    return runners.is_only_noise("\n".join(lines), section.found.command.typed)


def _has_flag(section: Section, flags: str) -> bool:
    return any(word.partition("=")[0] in flags.split() for word in section.found.command.argv[1:])
