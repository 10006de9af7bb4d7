"""What the output says ran, which comes before what the arguments suggest."""

import math
import re
from collections.abc import Sequence

from checks.commands.scan import Found
from checks.ecosystems.tool import LastFailures
from checks.evidence import progress
from checks.evidence.files import written_by
from checks.evidence.observations import Observed, Observer
from checks.evidence.output import lines_matching, matches
from checks.model import STRICT, TEST, Selection, Step
from checks.paths import folders_up, resolve
from checks.shell.words import is_known


def shown_selection(found: Found, seen: Observed, observer: Observer, steps: Sequence[Step]) -> Selection:
    selection, extent = found.check.selection, seen.reader.extent
    if found.check.step != TEST and STRICT not in selection.widened_by and _shows_no_warning(seen):
        selection = selection._replace(widened_by=(*selection.widened_by, STRICT))
    if extent.find_shown and seen.report.passed and seen.stdout and seen.stdout.cuts_the_start():
        shown = extent.find_shown(seen.text, found.check, observer.tree)
        if shown is not None:
            return selection._replace(paths=shown)
    if any(step.command == found.typed for step in steps) or not seen.report.shows_a_run() or seen.has_twin:
        return selection  # a step's own command is always wide enough, so it is always a way out
    if _picked_every_test(found, seen, observer):
        return selection.without(*selection.narrowed_by)._replace(names=())
    if line := next(lines_matching((extent.left_out,), seen.text), ""):
        return selection if _explains_left_out(found, observer) else selection.skipping(line.strip("= "))
    for rerun in extent.last_failures:
        if (whole := selection.without(*rerun.flags.split())) != selection and _had_none(rerun, found, seen, observer):
            return whole
    if _leaves_files_open(found, seen, steps) and (files := _files_that_ran(found, seen, observer)):
        return Selection(files)
    return selection


def _shows_no_warning(seen: Observed) -> bool:
    """Then the run would have ended no worse had it been told to fail on warnings."""
    is_shown = all(view and view.keeps_lines_together() for view in (seen.stdout, seen.stderr))
    return is_shown and not re.search(r"(?i)(?<!\b0 )(?<!no eslint )\bwarning", seen.text)


def _had_none(rerun: LastFailures, found: Found, seen: Observed, observer: Observer) -> bool:
    """`-q` or `tail` may hide the line. Failures that had passed now would have been struck off the record."""
    if matches((rerun.line,), seen.text):
        return True
    if not rerun.record or not seen.report.passed:
        return False
    call, folders = observer.call, folders_up(found.check.folder, observer.tree.root)
    root = next((folder for folder in folders if written_by(call, f"{folder}/{rerun.always_written}")), "")
    return bool(root) and not written_by(call._replace(ended=math.inf), f"{root}/{rerun.record}")


def _picked_every_test(found: Found, seen: Observed, observer: Observer) -> bool:
    selection, extent = found.check.selection, seen.reader.extent
    if not extent.counts_unpicked or not selection.names or selection.skips or not seen.report.passed:
        return False
    unpicked = matches((extent.skipped or extent.left_out,), seen.text)
    return selection.partial and not unpicked and progress.shows_every_part(found, seen, observer)


def _explains_left_out(found: Found, observer: Observer) -> bool:
    check = found.check
    if check.selection.partial or check.selection.names or check.has_markers:
        return True
    is_configured = check.reader.extent.is_configured if check.reader else None
    return bool(is_configured and is_configured(check, observer.tree))


def _leaves_files_open(found: Found, seen: Observed, steps: Sequence[Step]) -> bool:
    """The arguments do not say which files run, and pick no tests inside them."""
    selection, extent = found.check.selection, seen.reader.extent
    if selection.names or selection.tests or (selection.narrowed_by and not extent.counts_unpicked):
        return False
    if selection.partial and matches((extent.skipped,), seen.text):
        return False
    if not all(map(is_known, found.command.argv)):
        return True
    is_open = (
        selection.partial
        or (found.check.may_pick_files and selection.in_doubt)
        or selection.since
        or selection.related_to is not None
    )
    return bool(is_open) and not any(selection in step.selections for step in steps)


def _files_that_ran(found: Found, seen: Observed, observer: Observer) -> tuple[str, ...]:
    if not all(view and view.is_whole() for view in (seen.stdout, seen.stderr)):
        return ()
    listed = matches((seen.reader.extent.file,), seen.text)
    files = tuple(dict.fromkeys(resolve(found.check.folder, match["path"]) for match in listed))
    return files if all(map(observer.tree.exists, files)) else ()
