"""What the output says ran, which comes before what the arguments suggest."""

import math
import re
from collections.abc import Sequence

from checks.commands.selection import COMPUTED_ARGUMENTS
from checks.evidence import progress
from checks.evidence.comparison import RERUN_FAILURES, is_own_command
from checks.evidence.files import written_by
from checks.evidence.output import lines_matching, matches
from checks.evidence.sections import Section
from checks.model import STRICT, TEST, CommandLine, Selection, Step
from checks.paths import folders_up, resolve
from checks.tree import Tree


def find_shown_selection(section: Section, call: CommandLine, tree: Tree, steps: Sequence[Step]) -> Selection:
    check = section.found.check
    selection = check.selection
    extent = section.reader.extent
    if check.step != TEST and STRICT not in selection.widened_by and _shows_no_warning(section):
        selection = selection._replace(widened_by=(*selection.widened_by, STRICT))
    is_only_the_end = section.report.passed and section.stdout and section.stdout.cuts_the_start()
    if is_only_the_end and extent.find_shown and (shown := extent.find_shown(section.text, check, tree)) is not None:
        return selection._replace(paths=shown)
    # A step's own command is always wide enough, so it is always a way out.
    if any(is_own_command(section.found.typed, step) for step in steps):
        return selection
    if not section.report.shows_a_run() or section.has_twin:
        return selection
    if _picked_every_test(section, tree):
        return selection.without(*selection.narrowed_by)._replace(names=())
    if line := next(lines_matching((extent.left_out,), section.text), ""):
        is_explained = selection.partial or selection.names or check.has_markers or extent.is_configured(check, tree)
        return selection if is_explained else selection.skipping(line.strip("= "))
    selection = _with_markers_in_doubt(selection, section)
    if RERUN_FAILURES.intersection(selection.narrowed_by) and _had_no_failures(section, call, tree):
        return selection.without(*RERUN_FAILURES)
    if _leaves_files_open(section, steps):
        listed = {resolve(check.folder, line["path"]) for line in matches((extent.file,), section.text)}
        if listed and all(map(tree.exists, listed)):
            return Selection(tuple(sorted(listed)))
    return selection


def _with_markers_in_doubt(selection: Selection, section: Section) -> Selection:
    """For a run that tells of no test that it left out. pytest does not either where it runs tests side by side."""
    if not section.found.check.has_markers or not section.reader.extent.left_out or not section.report.passed:
        return selection
    markers = [option for option in selection.narrowed_by if option.startswith("-m")]
    return selection.without(*markers).doubted(*markers)


def _shows_no_warning(section: Section) -> bool:
    """Then the run would have ended no worse had it been told to fail on warnings."""
    is_shown = all(view and view.keeps_lines_together() for view in (section.stdout, section.stderr))
    return is_shown and not re.search(r"(?i)(?<!\b0 )(?<!no eslint )\bwarning", section.text)


def _had_no_failures(section: Section, call: CommandLine, tree: Tree) -> bool:
    """`-q` or `tail` may hide the line. Failures that had passed now would have been struck off the record."""
    extent = section.reader.extent
    if not extent.records or not section.report.passed or section.shows(extent.none_had_failed):
        return section.shows(extent.none_had_failed)
    always, failures = extent.records
    folders = folders_up(section.found.check.folder, tree.root)
    root = next((folder for folder in folders if written_by(call, f"{folder}/{always}")), "")
    return bool(root) and not written_by(call._replace(ended=math.inf), f"{root}/{failures}")


def _picked_every_test(section: Section, tree: Tree) -> bool:
    selection = section.found.check.selection
    extent = section.reader.extent
    if not extent.counts_unpicked or not selection.names or selection.skips or not section.report.passed:
        return False
    has_unpicked = section.shows(extent.skipped or extent.left_out)
    return selection.partial and not has_unpicked and progress.shows_every_part(section, tree)


def _leaves_files_open(section: Section, steps: Sequence[Step]) -> bool:
    """The arguments do not say which files run and pick no tests inside them, and the output would list them all."""
    check = section.found.check
    selection = check.selection
    extent = section.reader.extent
    is_a_steps_own = any(selection in step.selections for step in steps)
    if not section.is_whole or selection.names or selection.tests or is_a_steps_own:
        return False
    if selection.partial:
        return extent.counts_unpicked and not section.shows(extent.skipped)
    is_in_doubt = COMPUTED_ARGUMENTS in selection.in_doubt or (check.may_pick_files and selection.in_doubt)
    return bool(is_in_doubt or selection.since) or selection.related_to is not None
