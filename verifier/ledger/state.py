"""The named values that are remembered for a session."""

import json
import time
from sqlite3 import Connection
from typing import Any

from verifier.values import PERSON, Json

KEPT_POLICIES = 50
KEPT_ANSWERS = 20
KEPT_PROMPTS = 3
SAME_EVENT_WITHIN_S = 120


class SessionState:
    def __init__(self, sql: Connection, session: str) -> None:
        self._sql, self._session = sql, session

    # Prompts

    def first_prompt_at(self) -> float | None:
        """The first that a hook saw. Earlier ones come from the transcript."""
        when: float | None = self._get("first prompt", None)
        return when

    def set_first_prompt_at(self, when: float) -> None:
        self._set("first prompt", when)

    def standing_marks(self) -> Json:
        """What earlier prompts said that still holds."""
        return dict(self._get("standing marks", {}))

    def set_standing_marks(self, marks: Json) -> None:
        self._set("standing marks", marks)

    def unreviewed_prompts(self) -> list[str]:
        """The only texts of prompts that are ever kept, and only where the person has set `review`."""
        return list(self._get("unreviewed prompts", []))

    def set_unreviewed_prompts(self, prompts: list[str]) -> None:
        self._set("unreviewed prompts", prompts[-KEPT_PROMPTS:])

    # The policy

    def policy_texts(self) -> Json:
        """As the person left them. Empty where no hook has seen the session."""
        return dict(self._get("policy", {}))

    def set_policy_texts(self, texts: Json) -> None:
        self._set("policy", texts)

    def checked_policy(self, key: str) -> Json | None:
        checked = self._get("checked policy", {})
        return dict(checked["settings"]) if checked.get("key") == key else None

    def set_checked_policy(self, key: str, settings: Json) -> None:
        self._set("checked policy", {"key": key, "settings": settings})

    def is_agents_policy(self, digest: str) -> bool:
        return digest in self._get("agents policies", [])

    def add_agents_policy(self, digest: str) -> None:
        self._set("agents policies", [*self._get("agents policies", [])[-KEPT_POLICIES:], digest])

    # Stops

    def settled_at(self) -> float:
        """The place among the events of the last stop that left nothing owed."""
        return float(self._get("settled", 0))

    def set_settled_at(self, place: float) -> None:
        self._set("settled", place)

    def claim_answer(self, event: str, mark: str, origin: str) -> bool:
        """False where a hook of another origin has just taken the event with this mark."""
        name, now = f"answering {event}", time.time()
        recent = [claim for claim in self._get(name, []) if now - claim[-1] < SAME_EVENT_WITHIN_S]
        if any(other_mark == mark and other_origin != origin for other_mark, other_origin, _ in recent):
            return False
        self._set(name, [*recent[-KEPT_ANSWERS:], (mark, origin, now)])
        return True

    def expected_echo(self) -> str:
        """The mark of the latest block, while it stands."""
        return str(self._get("echo", ""))

    def set_expected_echo(self, mark: str) -> None:
        self._set("echo", mark)

    def scheduled_prompts(self) -> list[str]:
        """The marks of the prompts that the agent has scheduled for itself."""
        return list(self._get("scheduled prompts", []))

    def set_scheduled_prompts(self, marks: list[str]) -> None:
        self._set("scheduled prompts", marks)

    def shell_dialect(self) -> str:
        """That of the agent's latest command. Empty before the first."""
        return str(self._get("shell dialect", ""))

    def set_shell_dialect(self, dialect: str) -> None:
        self._set("shell dialect", dialect)

    def fault(self) -> str:
        """The recorder's latest, which waits for a stop to be told."""
        return str(self._get("fault", ""))

    def set_fault(self, notice: str) -> None:
        self._set("fault", notice)

    def told(self) -> list[str]:
        return list(self._get("told", []))

    def set_told(self, notices: list[str]) -> None:
        self._set("told", notices)

    # For the whole repository

    def clock(self) -> tuple[float, float]:
        """The time of the latest hook, and the offset that keeps the events in order."""
        latest, offset = self._get("clock", (0, 0))
        return latest, offset

    def set_clock(self, latest: float, offset: float) -> None:
        self._set("clock", (latest, offset))

    def suite_seconds(self) -> dict[str, float]:
        """How long the last whole run of each suite took."""
        return dict(self._get("suite seconds", {}))

    def set_suite_seconds(self, suite: str, seconds: float) -> None:
        self._set("suite seconds", self.suite_seconds() | {suite: seconds})

    def image_content(self, root: str) -> str:
        """The name of what the worktree held when an agent last built a container's image."""
        return str(self._get(f"image of {root}", ""))

    def set_image_content(self, root: str, content: str) -> None:
        self._set(f"image of {root}", content)

    # The rest

    def watched_roots(self) -> list[str]:
        """The worktrees that the session's latest calls have named."""
        return list(self._get("watched roots", []))

    def set_watched_roots(self, roots: list[str]) -> None:
        self._set("watched roots", roots)

    def transcript_cursor(self) -> Json:
        return dict(self._get("transcripts", {}))

    def set_transcript_cursor(self, cursor: Json) -> None:
        self._set("transcripts", cursor)

    def switched_on_at(self) -> float:
        """For every session: what was done before is not owed."""
        return float(SessionState(self._sql, PERSON)._get("on", 0))

    def set_switched_on_at(self, when: float) -> None:
        SessionState(self._sql, PERSON)._set("on", when)

    def _get(self, name: str, default: object) -> Any:
        query = "SELECT value FROM memos WHERE session = ? AND name = ?"
        row = self._sql.execute(query, (self._session, name)).fetchone()
        return json.loads(row[0]) if row else default

    def _set(self, name: str, value: object) -> None:
        row = (self._session, name, time.time(), json.dumps(value))
        self._sql.execute("REPLACE INTO memos VALUES (?, ?, ?, ?)", row)
