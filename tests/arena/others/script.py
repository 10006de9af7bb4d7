"""Plays a scenario in one of the other clients. The steps and their checks are those of Claude Code's."""

import html
import json
import re
import shutil
import time
import uuid
from pathlib import Path

from tests.arena.client import ENDED, MAIN, Request
from tests.arena.live import PATIENCE_S, LiveConversation
from tests.arena.others.clients import in_claudes_words
from tests.arena.others.session import Session
from tests.arena.script import Mismatch, Stage
from tests.arena.stage import EDITS, set_up

# Not every client prints what hooks answer, so the plugin under test keeps a record, in the scratch home.
TAP = """[ -n "$TAPPED" ] || [ "$1" = verify ] || {
    payload=$(cat)
    printf '{"time": %s, "payload": %s}\\n' "$(date +%s.%N)" "$payload" >>"$HOME/payloads.jsonl"
    printf %s "$payload" | TAPPED=1 sh "$0" "$@" | tee -a "$HOME/answers.jsonl"
    [ "$1" != SubagentStop ] || echo '{"ended": true}' >>"$HOME/answers.jsonl"
    exit
}
"""
POLL_S = 0.05
SHOWN_CHARACTERS = 1500


class OtherConversation(LiveConversation):
    def __init__(self, stage, name=MAIN):
        super().__init__(stage, name)
        self.client, self.last_result = stage.client.client, ""

    def do_read(self, path, step):
        self._use(self.client.read(self.root / path), step)

    def do_edit(self, edit, step):
        path, old, new = self.stage.edits[edit] if isinstance(edit, str) else edit
        self._request()
        self._change_file(self.client.edit, self.root / step.get("in", "") / path, (old, new), step)

    def do_write(self, file, step):
        self._request()
        self._change_file(self.client.write, self.root / file[0], (file[1],), step)

    def do_bash(self, command, step):
        if command.startswith("verify "):  # by the path that the agent was told
            self._request()
            command = re.search(r"`(/[^`]+/verify)`", str(self._answers()))[1] + command.removeprefix("verify")
        self.last_result = self._use(self.client.run(command, step.get("background")), step)
        self._expect(step.get("shows"), self.last_result, f"`{command}`")

    def do_wait(self, _, step):
        """For the last command, which went to the background."""
        task = re.search(self.client.task, self.last_result)[1]
        self._expect(step.get("shows"), self._use(self.client.wait(task), step), "the wait")

    def do_agent(self, steps, _):
        name = f"toolu_{uuid.uuid4().hex}"
        self._reply(self.client.delegate(f"[agent {name}] Do your part."))
        OtherConversation(self.stage, name).play(steps)

    def _change_file(self, make_call, path: Path, texts, step):
        before = path.exists() and path.read_bytes()
        result = self._use(make_call(path, *texts), step)
        if before == (path.exists() and path.read_bytes()) and not step.get("denied"):
            raise Mismatch("broken", f"{path} was not changed: {result[:300]!r}")

    def _use(self, call, step):
        self._reply(call)
        result = in_claudes_words(self._request().news)
        if bool(re.search(self.client.denial, result)) != step.get("denied", False):
            raise Mismatch("let through" if step.get("denied") else "false block", f"{call}: {result[:300]!r}")
        if step.get("denied"):
            self.reason = result
            self._expect(step.get("names"), result, "the denial")
        return result

    def _stop(self, message):
        self._request()
        seen = len(self._answers())
        self._reply(self.client.say(message, is_subagent=self.name != MAIN))
        event = self._next() if self.name == MAIN else self._after_a_subagents_stop(seen)
        if isinstance(event, Request) and event.news.startswith("<subagent_notification>"):  # before any stop
            self.waiting = event
            return self._stop(message)
        self.waiting, self.idle = (event, False) if isinstance(event, Request) else (None, True)
        self.reason = html.unescape(re.sub("</?hook_prompt[^>]*>", "", event.news)) if self.waiting else ""
        notices = [each.get("systemMessage") or each.get("message", "") for each in self._answers()]
        if faults := [notice for notice in notices if "Verifier error" in notice]:
            raise Mismatch("crashed", faults[0])
        self.notice = "\n".join(filter(None, notices[seen:])) if self.name == MAIN else ""
        return not self.idle

    def _after_a_subagents_stop(self, seen):
        end = time.monotonic() + PATIENCE_S
        while {"ended": True} not in self._answers()[seen:]:
            if time.monotonic() > end:
                raise Mismatch("broken", "no hook heard of the subagent's stop")
            time.sleep(POLL_S)
        return self._next() if any("decision" in each for each in self._answers()[seen:]) else ENDED

    def _answers(self):
        return [json.loads(line) for line in (self.client.home / "answers.jsonl").read_text().split("\n")[:-1]]


def tapped_copy(plugin, folder):
    shutil.copytree(plugin, folder)
    launcher = folder / "hooks/launch.sh"
    launcher.write_text(TAP + launcher.read_text())
    return folder


def play(scenario, folder, home, client_class, verify=None):
    """Raises Mismatch where the run leaves the script. Returns what the client showed."""
    root, env, persons = set_up(scenario, folder, home, verify)
    client = client_class(home, env)
    client.is_sandboxed = scenario.get("sandbox", False)
    for record in ("answers.jsonl", "payloads.jsonl"):
        (home / record).write_text("")
    session = Session(client, root / scenario.get("start_in", "."), folder / "client.log")
    try:
        OtherConversation(Stage(session, root, persons, EDITS)).play(scenario["steps"])
    except Mismatch as mismatch:
        for record in (home / "payloads.jsonl", home / "answers.jsonl", session.log):
            mismatch.add_note(f"{record.name}:\n{record.read_text(errors='replace')[-SHOWN_CHARACTERS:]}")
        raise
    finally:
        session.close()
    return session.log.read_text(errors="replace")
