"""Some hosts send a block back as a prompt. Taken for the person's, it would start the count of blocks again."""

from verifier.git.contents import digest_of
from verifier.hosts.base import Answer
from verifier.ledger.state import SessionState


def expect(answer: Answer, state: SessionState) -> None:
    opening = answer.reason.partition("\n")[0]
    state.set_expected_echo(_mark(opening) if answer.decision == "block" else "")


def is_echo(prompt: str, state: SessionState) -> bool:
    """The reasons of other hooks may come before ours."""
    expected = state.expected_echo()
    return bool(expected) and expected in map(_mark, prompt.split("\n"))


def _mark(line: str) -> str:
    return digest_of(line.strip().encode(errors="replace"))
