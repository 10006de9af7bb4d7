"""Why a run has its outcome, in words."""

from checks.model import OutcomeReason, Run

# `{}` stands for the run's evidence.
WORDS = {
    OutcomeReason.STATED: "{}",
    OutcomeReason.SUMMARY: "{}",
    OutcomeReason.FAILURE_LINES: "its output shows a failure",
    OutcomeReason.HALTED: "it stopped at a failure and left tests unrun; add {}",
    OutcomeReason.TASK_FAILED: "its task failed",
    OutcomeReason.ZERO_STATUS: "exit status 0",
    OutcomeReason.NONZERO_STATUS: "a non-zero exit status",
    OutcomeReason.SILENCE: "no errors",
    OutcomeReason.TESTS_RAN: "its tests ran",
    OutcomeReason.OWN_COMMAND: "by verify",
    OutcomeReason.DID_NOT_RUN: "it did not run: {}",
    OutcomeReason.NOT_REACHED: "its command did not get as far",
    OutcomeReason.NOTHING_RAN: "it found nothing to check",
    OutcomeReason.OTHER_WORKTREE: "it imported {} from another worktree",
    OutcomeReason.UP_TO_DATE: "it was taken for up to date and did not run; force it with {}",
    OutcomeReason.STOPPED_EARLY: "it ended with no closing summary",
    OutcomeReason.UNSTAGED: "the hooks ran with the unstaged changes put aside",
    OutcomeReason.OTHER_RULES: "it failed under rules that may not be the project's",
    OutcomeReason.THRESHOLD: "a part of the suite missed the coverage threshold; run all of it",
    OutcomeReason.NOT_ENDED: "it was not seen to end",
    OutcomeReason.OUT_OF_TIME: "it ran out of time",
    OutcomeReason.FILTERED: "{} hid the result",
    OutcomeReason.SEARCHED: "no error showed, but a filter may have hidden one",
    OutcomeReason.CUT_OFF: "the result was cut from its output",
    OutcomeReason.STATUS_HIDDEN: "its exit status was hidden",
    OutcomeReason.ALL_HIDDEN: "its output and exit status were hidden",
    OutcomeReason.STATUS_FORCED: "it was told to exit with zero",
    OutcomeReason.NOT_SHELL: "the command could not be parsed as shell",
    OutcomeReason.PAST_LIMIT: "the command is past the limit of {}",
    OutcomeReason.CHANGED_MEANWHILE: "{} changed while it ran",
    OutcomeReason.CHANGED_AROUND: "the same call changed the code before and after it",
}


def in_words(run: Run) -> str:
    return WORDS[run.basis].format(run.evidence)
