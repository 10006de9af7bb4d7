"""Which of the runs on record are worth comparing. Each further commit among their contents costs a call of git."""

import math
from collections.abc import Sequence

from verifier.entries import RunEntry
from verifier.ledger.database import Ledger

MAX_COMMITS = 5
MAX_CONTENTS = 30
THOROUGHNESS = 5  # times as many for a push or a command, which may take longer than a stop


def without_distant_runs(
    runs: Sequence[tuple[int, RunEntry]], ledger: Ledger, *, keep_from: float = math.inf, is_thorough: bool = False
) -> list[tuple[int, RunEntry]]:
    """Keep the runs from a position on, and of the earlier ones those that saw the latest contents."""
    factor = THOROUGHNESS if is_thorough else 1
    earlier = [entry.content for position, entry in reversed(runs) if position < keep_from and entry.content]
    commits: set[str] = set()
    kept = {""}
    for name in list(dict.fromkeys(earlier))[: MAX_CONTENTS * factor]:
        content = ledger.find_content(name)
        if content and len(commits | {content.tree}) <= MAX_COMMITS * factor:
            commits.add(content.tree)
            kept.add(name)
    return [(position, entry) for position, entry in runs if position >= keep_from or entry.content in kept]
