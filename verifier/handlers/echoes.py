"""Prompts that a host sends as if they were the person's: our own block, or one that the agent scheduled."""

from verifier.git.contents import digest_of
from verifier.hosts.base import Answer, PromptSubmitted, Stopping
from verifier.hosts.interface import Host
from verifier.ledger.state import SessionState

MARKED_CHARACTERS = 500  # Claude Code lists only the start of a long scheduled prompt


def expect(stop: Stopping, answer: Answer, host: Host, state: SessionState) -> None:
    """Remembers, at the main agent's stop, which prompts may come next that are not the person's."""
    if host.echoes_blocks:
        opening = answer.reason.partition("\n")[0]
        state.set_expected_echo(_mark(opening) if answer.decision == "block" else "")
    if stop.scheduled_prompts:
        state.set_scheduled_prompts([_mark(prompt) for prompt in stop.scheduled_prompts])


def is_echo(prompt: str, state: SessionState) -> bool:
    """Whether it is our block, which must not start the count of blocks again. Other hooks' reasons may come first."""
    expected = state.expected_echo()
    return bool(expected) and expected in map(_mark, prompt.split("\n"))


def without_the_agents_words(prompt: PromptSubmitted, state: SessionState) -> PromptSubmitted:
    """A scheduled prompt begins a turn, but cannot waive a step."""
    return prompt._replace(text="") if _mark(prompt.text) in state.scheduled_prompts() else prompt


def _mark(text: str) -> str:
    return digest_of(text.strip()[:MARKED_CHARACTERS].encode(errors="replace"))
