"""How a run compares with a step's own command, and with an earlier run."""

import itertools
from collections.abc import Sequence

from checks.model import TEST, Failure, Run, Selection, Step
from checks.paths import is_within


def compare_with_step(run: Run, step: Step) -> Run:
    """The run, with only its differences from the step's own command held against it.

    A dropped option that adds tests or rules makes it too narrow. An unknown one, dropped or added, gives it a doubt.
    """
    if run.command == step.command:
        run = run._replace(doubt="", in_image=run.in_image and not step.is_chosen)
    if _is_named_by_its_command(run, step):
        return run._replace(selection=run.selection._replace(in_doubt=()))
    selection, own = run.selection, _find_closest(run, step)
    added = [option for option in selection.in_doubt if option not in own.in_doubt]
    present = {*selection.in_doubt, *selection.widened_by, *selection.tightened_by}
    dropped = [option for option in (*own.in_doubt, *own.tightened_by) if option not in present]
    if _scope_of(selection) not in map(_scope_of, step.selections):
        selection = selection.without(*(option for part in step.selections for option in part.narrowed_by))
    doubts = [run.doubt] if run.doubt else []
    doubts += [
        f"ran {word} {', '.join(options)}" for word, options in (("with", added), ("without", dropped)) if options
    ]
    return run._replace(
        selection=selection._replace(in_doubt=()).skipping(*list_dropped(run, step)), doubt="; ".join(doubts)
    )


def list_dropped(run: Run, step: Step) -> list[str]:
    """Return the options of the step's own command that add tests or rules, and that the run lacks."""
    own = () if _is_named_by_its_command(run, step) else _find_closest(run, step).widened_by
    return [option for option in own if option not in run.selection.widened_by]


def is_whole(runs: Sequence[Run], step: Step) -> bool:
    """Whether these runs, each from `compare_with_step`, did all that the step's own command does."""
    if any(_is_named_by_its_command(run, step) and run.selection.is_whole(step.project) for run in runs):
        return True
    if any(run.command == step.command for run in runs):  # its task may choose one of several tools
        return any(_covers(run.selection, part, step.project) for run in runs for part in _parts_of(step))
    for tool, part in itertools.zip_longest(step.tools, _parts_of(step)):
        alike = (run for run in runs if run.tool == tool or run.tool not in step.tools)
        if part and not any(_covers(run.selection, part, step.project) for run in alike):
            return False
    return True


def _is_named_by_its_command(run: Run, step: Step) -> bool:
    """`verify` ran it, or it is known by its words alone."""
    return run.tool == step.command and not run.type


def _parts_of(step: Step) -> tuple[Selection, ...]:
    return step.selections or (Selection((step.project,)),)


def could_have_met(failure: Failure, earlier: Run, run: Run, step: Step) -> bool:
    """Whether a run looked at all that gave an earlier one this failure."""
    selection, before = run.selection, earlier.selection
    picked = [name for name in _list_picked(selection) if name in failure.name]
    if run.doubt and run.doubt != earlier.doubt and not picked:
        return False
    if step.kind == TEST and not _options_of(before) <= _options_of(selection):  # as `-tags integration` or `-race`
        return False
    if _scope_of(selection) == _scope_of(before):
        return True
    if selection.partial and not picked:  # the step's own command may pick, and then it has the last word
        return is_whole([run], step) and _reaches(selection, failure, before, step.project)
    return (bool(picked) and not failure.path) or _reaches(selection, failure, before, step.project)


def is_met_by_own_command(failure: Failure, earlier: Run, step: Step) -> bool:
    runs = (earlier._replace(command=step.command, selection=part, doubt="") for part in _parts_of(step))
    return any(could_have_met(failure, earlier, run, step) for run in runs)


def _reaches(selection: Selection, failure: Failure, before: Selection, project: str) -> bool:
    places = (failure.path,) if failure.path else before.confined_to or before.paths
    inside = (project if is_within(project, place) and not failure.path else place for place in places)
    return all(selection.reaches(place, project) for place in inside if is_within(place, project) or failure.path)


def _list_picked(selection: Selection) -> list[str]:
    names = [name for picked in selection.names for name in picked.replace(" or ", "|").split("|")]
    names += [test.partition("::")[2] for test in selection.tests]
    return [name.strip("^$()") for name in names if name.strip("^$()")]


def _find_closest(run: Run, step: Step) -> Selection:
    """Of the checks in the step's own command, the one that the run is most like."""
    if run.step != step.kind and run.tool not in step.tools:  # a test run proves a build, whatever its options
        return Selection((), in_doubt=run.selection.in_doubt)
    options = _options_of(run.selection)
    return min(
        step.selections,
        key=lambda own: (own.paths != run.selection.paths, len(_options_of(own) ^ options)),
        default=Selection(()),
    )


def _options_of(selection: Selection) -> set[str]:
    return {*selection.in_doubt, *selection.widened_by, *selection.tightened_by}


def _scope_of(selection: Selection) -> Selection:
    return selection._replace(in_doubt=(), widened_by=(), tightened_by=(), imported_elsewhere=())


def _covers(selection: Selection, own: Selection, project: str) -> bool:
    if not set(own.widened_by) <= set(selection.widened_by):
        return False
    if _scope_of(selection) == _scope_of(own):
        return True
    wanted = [path for path in own.confined_to or own.paths if is_within(path, project) and path != project]
    if selection.is_whole(project):
        return all(selection.reaches(path, project) for path in wanted)
    is_plain = selection._replace(paths=(project,)).is_whole(project)
    has_only_wanted = bool(wanted) and len(wanted) == len(own.confined_to or own.paths)
    return is_plain and has_only_wanted and all(selection.reaches(path, project) for path in wanted)
