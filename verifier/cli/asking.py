"""What a command is asked about: the session that it runs in, a branch, or all that is uncommitted."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from verifier.entries import Entry
from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.judge.verdict import Stop, Verdict
from verifier.ledger import queries
from verifier.ledger.calls import BACKGROUND
from verifier.ledger.database import Ledger, LedgerError
from verifier.subjects.gate import Gate
from verifier.subjects.inquiry import Inquiry, inquire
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
        inquiry = inquire(self.ledger, root, session, transcript)
        if commits:
            subject, inquiry = commits, None
        elif base:
            subject, inquiry = Subject.since(root, base), None
        else:
            subject = Subject.of_session(root, inquiry.session) if inquiry else Subject.uncommitted(root)
        inquiry = inquiry or Inquiry(PERSON)
        self.gate = Gate(self.ledger, subject)
        self.stop = Stop(root, worktrees.real("."), inquiry.agent, final_message=inquiry.final_message)

    def verdict(self) -> Verdict:
        background = self.ledger.calls.unread(BACKGROUND, self.gate.subject.session)
        return self.gate.verdict(self.stop, [call for call in background if "verify" not in call.command])

    def keep(self, entries: Sequence[Entry], contents: Mapping[str, bytes]) -> None:
        """A sandbox may forbid the real ledger. The hook then reads our receipt."""
        self._add(self.ledger, entries, contents)
        with suppress(OSError, LedgerError), Ledger.open(self.ledger.folder) as ledger:
            self._add(ledger, entries, contents)

    def _add(self, ledger: Ledger, entries: Sequence[Entry], contents: Mapping[str, bytes]) -> None:
        with ledger.transaction():
            ledger.keep(contents)
            queries.add(ledger, self.gate.subject.session, entries)
