"""Gathers a subject's entries, has them judged, and keeps the verdict."""

import time
from collections.abc import Sequence

from verifier.attribute.calls import CallReader
from verifier.attribute.workspace import Workspace
from verifier.entries import Change, Entry, PushEntry, Ruling
from verifier.git import worktrees
from verifier.judge.owed import Owed
from verifier.judge.timeline import Timeline
from verifier.judge.verdict import Stop, Verdict, answered_for, judge
from verifier.ledger import queries
from verifier.ledger.calls import CallRecord
from verifier.ledger.database import Ledger
from verifier.report.data import as_json
from verifier.subjects.elsewhere import judge_with_passes_elsewhere
from verifier.subjects.subject import Subject
from verifier.values import MAIN, PERSON, Json

MAX_LOGGED_ITEMS = 20


class Gate:
    def __init__(self, ledger: Ledger, subject: Subject) -> None:
        self.ledger, self.subject = ledger, subject
        self.policy = subject.policy(ledger)
        self.workspace = Workspace(ledger, subject.root, self.policy)
        self.reader = CallReader(self.workspace)
        self.reader.read_all()
        self._last_entry = 0

    def verdict(self, stop: Stop, background: Sequence[CallRecord] = ()) -> Verdict:
        """`background` holds the commands that are still running."""
        self._last_entry = queries.last_entry(self.ledger)
        if self.subject.session == PERSON:
            return self._for_a_person(stop)
        entries = self.entries()
        running = tuple(run for call in background for run in self.reader.parse(call).runs)
        stop = stop._replace(running=stop.running + running, foreign_roots=self._foreign_roots(entries))
        policy = self.policy.at_a_stop()
        verdict = judge_with_passes_elsewhere(entries, stop, policy, self.workspace)
        if any(isinstance(entry, PushEntry) for entry in entries):
            from verifier.subjects.unpushed import unpushed_fixes

            if fixes := unpushed_fixes(verdict, entries, self.workspace):
                return judge_with_passes_elsewhere(
                    entries, stop._replace(findings=tuple(fixes)), policy, self.workspace
                )
        return verdict

    def entries(self) -> list[Entry]:
        if self.subject.session != PERSON:
            return queries.of_session(self.ledger, self.subject.session)
        from verifier.subjects.by_content import history_of

        earlier = self._left_by_the_latest_session() if self.subject.head is None else {}
        return history_of(self.subject, self.workspace, earlier)

    def owed(self, stop: Stop) -> Owed:
        """The subject's changed files, with their edits and the steps that they owe."""
        return self._owed_by(self.entries(), stop)

    def record(self, verdict: Verdict) -> Json:
        """Returns the verdict as it is reported."""
        now, report, session = time.time(), as_json(verdict), self.subject.session
        entry, is_main = verdict.as_entry(now), verdict.stop.agent == MAIN
        if is_main:  # only a parent needs them
            entry = entry._replace(paths=())
        is_of_interest = verdict.statuses or verdict.findings or verdict.ruling is Ruling.WAIVED
        with self.ledger.transaction():
            queries.add_verdict(self.ledger, session, entry, _abridged(verdict) if is_of_interest else None)
            if is_main and verdict.ruling.settles:
                self.ledger.memos(session).set_settled(now, self._last_entry)
        return report

    def _for_a_person(self, stop: Stop) -> Verdict:
        """Nobody is there to be sent back over a finding, so it is reported and blocks nothing.

        Of their own uncommitted work, people know what they deleted or changed.
        """
        verdict = judge(self.entries(), stop, self.policy._replace(mode="block"), self.workspace)
        return verdict._replace(
            ruling=Ruling.BLOCKED if verdict.missing else Ruling.VERIFIED,
            findings=verdict.findings if self.subject.base else (),
        )

    def _left_by_the_latest_session(self) -> dict[str, str]:
        """What each file that still owes a step held before. The agent may have committed it since."""
        session, root = queries.latest_session(self.ledger), self.subject.root
        owed = self._owed_by(queries.of_session(self.ledger, session) if session else [], Stop(root, root))
        settled, work = owed.timeline.settled, owed.timeline.work
        owing = (path for path in owed.paths if owed.root_of(path) == root and work[path])
        return {path: (settled.get(path) or work[path])[0].before for path in owing}

    def _owed_by(self, entries: Sequence[Entry], stop: Stop) -> Owed:
        timeline = Timeline(answered_for(entries, stop), stop.agent, self.workspace.present)
        return Owed(timeline, self.workspace, self.policy)

    def _foreign_roots(self, entries: Sequence[Entry]) -> set[str]:
        roots = {entry.root for entry in entries if isinstance(entry, Change)}
        return set(filter(worktrees.is_linked, roots - {self.subject.root}))


def _abridged(verdict: Verdict) -> Json:
    """The notice may quote the final message, which the ledger never holds."""
    report = as_json(verdict._replace(stop=verdict.stop._replace(final_message="")))
    lists = ("failures", "old_failures")
    steps = [step | {key: step[key][:MAX_LOGGED_ITEMS] for key in lists} for step in report["steps"]]
    return report | {"changed": report["changed"][:MAX_LOGGED_ITEMS], "steps": steps, "reason": ""}
