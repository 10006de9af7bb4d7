"""What a command is asked about: the session that it runs in, a branch, or all that is uncommitted."""

from contextlib import suppress

from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.judge.verdict import Stop, Verdict
from verifier.ledger.calls import BACKGROUND
from verifier.ledger.database import Ledger, LedgerError
from verifier.run.steps import Result, keep_result
from verifier.subjects.current_session import CurrentSession, find_current_session
from verifier.subjects.evaluation import Evaluation
from verifier.subjects.subject import Subject
from verifier.values import PERSON


class Asking:
    """It works on a copy of the ledger, so that asking changes nothing."""

    def __init__(
        self,
        root: str,
        base: str | None = None,
        session: str | None = None,
        transcript: str | None = None,
        commits: Subject | None = None,
    ) -> None:
        if base and (session or transcript):
            raise VerifierError("--base judges everyone's changes, so it cannot go with --session or --transcript")
        self.ledger = Ledger.copy(worktrees.state_folder(root))
        self.ledger.keep_time()
        current = find_current_session(self.ledger, root, session, transcript)
        if commits:
            subject, current = commits, None
        elif base:
            subject, current = Subject.since(root, base), None
        else:
            subject = Subject.of_session(root, current.session) if current else Subject.uncommitted(root)
        current = current or CurrentSession(PERSON)
        self.evaluation = Evaluation(self.ledger, subject)
        self.stop = Stop(root, worktrees.real("."), current.agent, final_message=current.final_message)

    def verdict(self) -> Verdict:
        background = self.ledger.calls.unread(BACKGROUND, self.evaluation.subject.session)
        return self.evaluation.verdict(self.stop, [call for call in background if "verify" not in call.command])

    def keep(self, result: Result) -> None:
        """A sandbox may forbid the real ledger. The hook then reads our receipt."""
        keep_result(result, self.ledger, self.evaluation.subject.session)
        with suppress(OSError, LedgerError), Ledger.open(self.ledger.folder) as ledger:
            ledger.keep_time()
            keep_result(result, ledger, self.evaluation.subject.session)
