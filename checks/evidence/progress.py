"""Whether a run got through all that it was given."""

from checks.commands.scan import Found
from checks.ecosystems.tool import Reader
from checks.evidence import runners
from checks.evidence.observations import Observed, Observer
from checks.evidence.output import matches


def shows_every_part(found: Found, seen: Observed, observer: Observer) -> bool:
    """False where a module or a package may have reported in output that we do not have."""
    return bool(seen.stdout and seen.stdout.is_whole()) or not _has_more_parts(found, seen, observer)


def _has_more_parts(found: Found, seen: Observed, observer: Observer) -> bool:
    has_more = seen.reader.progress.has_more
    return has_more(seen.text, found.check, observer.tree) if has_more else not seen.reader.closes


def checked_nothing(found: Found, seen: Observed, observer: Observer) -> bool:
    return seen.report.empty and (found.check.selection.partial or shows_every_part(found, seen, observer))


def halted(found: Found, seen: Observed, observer: Observer) -> bool:
    """For a run that failed: there are tests that it never came to."""
    progress = seen.reader.progress
    if seen.report.stopped or _has_flag(found, progress.halts_with):
        return True
    halts_by_default = progress.goes_on_with and not _has_flag(found, progress.goes_on_with)
    return bool(halts_by_default) and _has_more_parts(found, seen, observer)


def stopped_early(found: Found, seen: Observed, observer: Observer) -> bool:
    """For a run that shows no failure: something ended the process under it, as `os._exit(0)` in a test does."""
    reader, progress = seen.reader, seen.reader.progress
    if reader.closes and seen.report.passed and seen.report.stopped:
        return True
    if not (progress.starts or progress.always_speaks) or not _shows_its_end(found, seen, observer):
        return False
    starts, closings = len(matches((progress.starts,), seen.text)), closing_lines(reader, seen.text)
    if starts and not reader.closes:
        return closings < starts
    if closings or starts:
        return not closings
    if matches((progress.dots,), seen.text):
        return not _has_flag(found, progress.only_dots_with)
    return progress.always_speaks and _printed_nothing(found, seen, observer)


def closing_lines(reader: Reader, text: str) -> int:
    patterns = (*reader.passed, *reader.warned, *reader.failed, *reader.empty, reader.progress.ends)
    return len({match.start() for match in matches(patterns, text)})


def _shows_its_end(found: Found, seen: Observed, observer: Observer) -> bool:
    is_kept = all(view and view.keeps_the_end() for view in (seen.stdout, seen.stderr))
    return is_kept and observer.ended and not observer.split.is_cut


def _printed_nothing(found: Found, seen: Observed, observer: Observer) -> bool:
    if not observer.call.ended:  # a call that we did not watch, whose output may never have been kept
        return False
    summaries = [other.report.summary for other in observer.observed if other.report.summary]
    lines = [line for line in seen.text.split("\n") if not any(summary in line for summary in summaries)]
    return runners.is_only_noise("\n".join(lines), found.command.typed)


def _has_flag(found: Found, flags: str) -> bool:
    return any(word.partition("=")[0] in flags.split() for word in found.command.argv[1:])
