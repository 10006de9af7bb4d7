"""Which policy is in force."""

import json

from verifier import __version__
from verifier.git.contents import digest_of
from verifier.ledger.state import SessionState
from verifier.policy import texts
from verifier.policy.texts import Texts
from verifier.policy.values import Policy, policy_from


def capture(state: SessionState, root: str) -> None:
    """At a prompt: the policy is now as the person left it, unless it is as the agent did."""
    present = texts.read_from_worktree(root)
    if not state.is_agents_policy(present.digest()):
        state.set_policy_texts(present._asdict())


def load_session_policy(state: SessionState, root: str) -> Policy:
    captured = state.policy_texts()
    return load_policy(Texts(**captured) if captured else texts.read_from_worktree(root), state)


def load_policy(source: Texts, state: SessionState | None = None) -> Policy:
    """Return the checked policy. Loading pydantic takes about 150 ms, so a session remembers the result."""
    if source.is_empty():
        return Policy()
    key = digest_of(json.dumps([__version__, source._asdict()]).encode())
    settings = state.checked_policy(key) if state else None
    if settings is None:
        from verifier.policy.validate import validate

        settings = validate(source)
        if state:
            state.set_checked_policy(key, settings)
    return policy_from(settings)
