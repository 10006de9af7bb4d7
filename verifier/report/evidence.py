"""Why a run has its outcome, in words."""

from checks.model import Basis, Run

# `{}` stands for the run's evidence.
WORDS = {
    Basis.STATED: "{}",
    Basis.SUMMARY: "{}",
    Basis.FAILURE_LINES: "its output shows a failure",
    Basis.HALTED: "it stopped at a failure and left tests unrun; add {}",
    Basis.TASK_FAILED: "its task failed",
    Basis.ZERO_STATUS: "exit status 0",
    Basis.NONZERO_STATUS: "a non-zero exit status",
    Basis.SILENCE: "no errors",
    Basis.TESTS_RAN: "its tests ran",
    Basis.OWN_COMMAND: "by verify",
    Basis.DID_NOT_RUN: "it did not run: {}",
    Basis.NOT_REACHED: "its command did not get as far",
    Basis.NOTHING_RAN: "it found nothing to check",
    Basis.OTHER_WORKTREE: "it imported {} from another worktree",
    Basis.UP_TO_DATE: "it was taken for up to date and did not run; force it with {}",
    Basis.STOPPED_EARLY: "it ended with no closing summary",
    Basis.UNSTAGED: "the hooks ran with the unstaged changes put aside",
    Basis.OTHER_RULES: "it failed under rules that may not be the project's",
    Basis.THRESHOLD: "a part of the suite missed the coverage threshold; run all of it",
    Basis.NOT_ENDED: "it was not seen to end",
    Basis.OUT_OF_TIME: "it ran out of time",
    Basis.FILTERED: "{} hid the result",
    Basis.CUT_OFF: "the result was cut from its output",
    Basis.STATUS_HIDDEN: "its exit status was hidden",
    Basis.ALL_HIDDEN: "its output and exit status were hidden",
    Basis.STATUS_FORCED: "it was told to exit with zero",
    Basis.NOT_SHELL: "the command could not be parsed as shell",
    Basis.PAST_LIMIT: "the command is past the limit of {}",
    Basis.CHANGED_MEANWHILE: "{} changed while it ran",
    Basis.CHANGED_AROUND: "the same call changed the code before and after it",
}


def in_words(run: Run) -> str:
    return WORDS[run.basis].format(run.evidence)
