"""Whether output alone shows a pass: by a summary, or by the lack of a mark that a failure would have left."""

from checks.evidence import progress, runners
from checks.evidence.filters import View, line_limit
from checks.evidence.lint_tasks import UNFORMATTED
from checks.evidence.observations import Observer
from checks.evidence.output import matches
from checks.evidence.sections import Section
from checks.model import TEST


def shows_a_pass(section: Section, observer: Observer, *, has_run: bool) -> bool:
    """For a check that shows no failure. Silence counts only where it is known to have run."""
    check, command = section.found[:2]
    report = section.report
    if _may_be_anothers(section, observer):
        return False
    if report.passed and section.reader.closes:
        return bool(check.reader) or not (section.stdout and section.stdout.may_cut_the_end())
    marks = section.reader.marks
    view = section.stderr if marks and marks.on_stderr else section.stdout
    if not marks or not view or not view.lets_through(marks, marks.samples):
        return False
    if any(argv[0] == "tail" and 0 < line_limit(argv) <= marks.blank_lines for argv in view.filters):
        return False
    if not marks.come_last and view.cuts_the_start() and not progress.shows_every_part(section, observer.tree):
        return False
    if marks.clean_end and (report.passed or report.empty):
        may_be_cut_short = command.may_be_killed and not view.is_whole() and not report.passed
        return observer.ended and not may_be_cut_short
    if not has_run or not observer.ran_to_its_end(command):
        return False
    would_show = bool(section.stderr) and view.lets_through(marks, marks.earlier)
    return would_show and _is_clean(section, view, marks.clean_end, observer)


def has_no_complaint(section: Section, observer: Observer) -> bool:
    """If it ran, it ended well. Tests may fail after their summary, as on a coverage threshold."""
    report = section.report
    if section.found.check.step == TEST or report.failed or report.broken or section.trouble:
        return False
    is_clean = report.passed or runners.is_only_noise(section.text, section.found.command.typed)
    return is_clean and shows_a_pass(section, observer, has_run=True)


def _may_be_anothers(section: Section, observer: Observer) -> bool:
    """A check that is known only by its name takes any summary for its own, though a known tool printed it."""
    check = section.found.check
    sharers = (other.found.check for other in observer.sections if other.text == section.text)
    return not check.type and any(other.type and other.step == check.step for other in sharers)


def _is_clean(section: Section, view: View, clean_end: str, observer: Observer) -> bool:
    """It printed nothing that a clean run would not."""
    text = section.text
    if clean_end and view.keeps_the_end():
        ends = matches((clean_end,), text)
        return bool(ends) and (not section.is_alone or runners.is_only_noise(text[ends[-1].end() :]))
    if not section.is_alone:
        return not _may_show_its_error(section, observer)
    warnings = {match[0] for match in matches(section.reader.warnings, text) if view.is_whole()}
    return runners.is_only_noise("\n".join(set(text.split("\n")) - warnings), section.found.command.typed)


def _may_show_its_error(section: Section, observer: Observer) -> bool:
    """Whether text that others may have printed could be this check's error, in words that its reader lacks."""
    if section.shows(runners.CRASH, *runners.TROUBLE):
        return True
    if runners.is_only_noise(section.text) or section.shows(*UNFORMATTED):
        return False
    beside = [other.report for other in observer.sections if other.text == section.text]
    if any(report.failed for report in beside):
        return False
    if section.found.command.node in observer.suspects:
        return True
    return not any(report.shows_a_run() for report in beside) and section.shows(runners.ANY_ERROR)
