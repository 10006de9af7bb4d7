"""What is to be judged. The hooks and every command name one of these, and get the same verdict for it."""

from enum import Enum, auto
from typing import NamedTuple

from checks.model import Gate
from verifier.errors import VerifierError
from verifier.git.history import History
from verifier.ledger.database import Ledger
from verifier.policy import sources, texts
from verifier.policy.values import Policy
from verifier.values import PERSON


class PolicySource(Enum):
    SESSION = auto()  # as it was at the person's latest prompt, so that an agent cannot loosen it
    WORKTREE = auto()
    BASE = auto()  # so that a branch cannot loosen it


class Subject(NamedTuple):
    root: str
    policy_source: PolicySource
    session: str = PERSON  # whose changes count; outside a session, everyone's do
    base: str | None = None  # a commit; by default the session's last settled stop, or else HEAD
    head: str | None = None  # a commit; by default the worktree
    gate: Gate = Gate.STOP  # which decides how much is owed

    @classmethod
    def of_session(cls, root: str, session: str) -> "Subject":
        return cls(root, PolicySource.SESSION, session)

    @classmethod
    def uncommitted(cls, root: str) -> "Subject":
        return cls(root, PolicySource.WORKTREE)

    @classmethod
    def since(cls, root: str, ref: str) -> "Subject":
        """All that the worktree has gained since its branch left `ref`."""
        return cls(root, PolicySource.BASE, base=History(root).fork_point(ref))

    @classmethod
    def of_commits(cls, root: str, base: str, head: str = "HEAD") -> "Subject":
        """What `head` has gained since it left `base`. Without a base, all that it holds."""
        history = History(root)
        if not (commit := history.commit_of(head)):
            raise VerifierError(f"{head} names no commit here")
        if not base:
            return cls(root, PolicySource.WORKTREE, base="", head=commit)
        return cls(root, PolicySource.BASE, base=history.fork_point(base, commit), head=commit)

    def policy(self, ledger: Ledger) -> Policy:
        match self.policy_source:
            case PolicySource.SESSION:
                return sources.load_session_policy(ledger.state(self.session), self.root)
            case PolicySource.WORKTREE:
                return sources.load_policy(texts.read_from_worktree(self.root))
            case PolicySource.BASE:
                return sources.load_policy(texts.read_from_commit(self.root, self.base or ""))
