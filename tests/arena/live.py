"""Plays a scenario's steps through a real client."""

import json
import queue
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from tests.arena.client import ENDED, MAIN, Json, Request, news_of
from tests.arena.script import DEFAULT_PROMPT, Conversation, Mismatch, Stage

PATIENCE_S = 180


def reason_of(response: Json) -> str:
    if response["stdout"].lstrip().startswith("{"):
        answer = json.loads(response["stdout"])
        return answer.get("reason") or answer.get("hookSpecificOutput", {}).get("additionalContext", "")
    return response["stderr"]


class LiveConversation(Conversation):
    def __init__(self, stage: Stage, name: str = MAIN) -> None:
        super().__init__(stage)
        self.name = name
        self.waiting: Request | None = None
        self.idle = name == MAIN

    # The person

    def do_user(self, prompt: str, _: Json) -> None:
        self.stage.client.say(prompt)
        self.idle = False

    def do_person(self, command: str, step: Json) -> None:
        if not self.idle:
            self._request()  # let the client finish its hooks first
        super().do_person(command, step)

    def do_interrupt(self, *_: object) -> None:
        self._request()
        self.stage.client.interrupt()
        self._end_turn()

    def do_compact(self, *_: object) -> None:
        self.stage.client.compacting = True
        self.stage.client.say("/compact")
        self._end_turn()
        self.stage.client.compacting = False

    def do_resume(self, *_: object) -> None:
        self.stage.client.resume()

    # The model

    def do_tool(self, call: list, step: Json) -> None:
        tool, arguments = call
        self._reply({"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": arguments})
        if "asks" in step:
            self._answer_question(step)
        self._expect(step.get("shows"), self._request().news, tool)

    def _answer_question(self, step: Json) -> None:
        try:
            question = self.stage.client.questions.get(timeout=PATIENCE_S)
        except queue.Empty:
            raise Mismatch("let through", "the person was not asked") from None
        self._expect(step["asks"], json.dumps(question), "the question")
        if "meanwhile" in step:
            subprocess.run(["bash", "-c", step["meanwhile"]], cwd=self.root, env=self.stage.env, check=True)
        agreement = {"behavior": "allow", "updatedInput": question["request"]["input"]}
        refusal = {"behavior": "deny", "message": "The person said no."}
        self.stage.client.answer_request(question, agreement if step["agrees"] else refusal)

    def do_reviewer(self, reply: str, _: Json) -> None:
        self.stage.client.reviewers_reply = reply

    def do_reviewed(self, patterns: list[str], _: Json) -> None:
        reviews, self.stage.client.reviews = self.stage.client.reviews, []
        if len(reviews) != 1 or reviews[0].get("tools"):
            raise Mismatch("detail", f"expected one review without tools: {str(reviews)[:300]}")
        self._expect(patterns, news_of(reviews[0]["messages"]), "the review")

    def do_pause(self, seconds: float, _: Json) -> None:
        self._request()
        time.sleep(seconds)

    def do_wake(self, *_: object) -> None:
        self.idle = False
        self._request()

    def do_agent(self, steps: list[Json], step: Json) -> None:
        call_id = f"toolu_{uuid.uuid4().hex}"
        helper = LiveConversation(self.stage, call_id)
        arguments = {
            "description": "Help",
            "prompt": f"[agent {call_id}] Do your part.",
            "subagent_type": step.get("type", "general-purpose"),
            "run_in_background": step.get("background", False),
            **({"isolation": "worktree"} if step.get("worktree") else {}),
        }
        self._reply({"type": "tool_use", "id": call_id, "name": "Agent", "input": arguments})
        if step.get("worktree"):
            helper._request()
            helper.root = next((self.root / ".claude/worktrees").iterdir())
        if step.get("background"):
            self.stage.helpers.append(ThreadPoolExecutor(1).submit(helper.play, steps))
        else:
            helper.play(steps)

    # Plumbing

    def _stop(self, message: str) -> bool:
        """End the turn with `message`; True if a hook sent the model back to work."""
        self._request()
        seen = len(self.stage.client.events)
        self._reply({"type": "text", "text": message})
        event = self._next()
        if isinstance(event, Request) and self._is_wake_up(event):
            self._next()  # the turn's end, overtaken by the notification
            self.waiting, event = event, ENDED
        if isinstance(event, Request):
            self.waiting = event
            time.sleep(0.2)  # the client's event stream can trail its request
        self.idle = event == ENDED
        self._read_hooks(self.stage.client.events, seen)
        return not self.idle

    def _read_hooks(self, events: list[Json], seen: int) -> None:
        responses = [e for e in events if e.get("subtype") == "hook_response"]
        for response in responses:
            if response.get("exit_code") not in (0, 2) or "Verifier error" in response["stdout"]:
                raise Mismatch("crashed", f"{response['hook_name']}: {response['output'][-400:]!r}")
        stop = "Stop" if self.name == MAIN else "SubagentStop"
        fresh = [e for e in events[seen:] if e.get("subtype") == "hook_response" and e["hook_event"] == stop]
        self.reason = "\n".join(map(reason_of, fresh))
        notices = [e["content"] for e in events[seen:] if e.get("subtype") == "informational"]
        self.notice = "\n".join(notices) if self.name == MAIN else ""

    @staticmethod
    def _is_wake_up(request: Request) -> bool:
        return "<task-notification>" in request.news and "Stop hook" not in request.news

    def _call(self, tool: str, arguments: Json) -> str:
        self._reply({"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": arguments})
        return self._request().news

    def _reply(self, block: Json) -> None:
        self._request().reply.put(block)
        self.waiting = None

    def _request(self) -> Request:
        if self.idle:
            self.do_user(DEFAULT_PROMPT, {})
        if self.waiting is None:
            event = self._next()
            if not isinstance(event, Request):
                raise Mismatch("broken", "the turn ended before the script did")
            self.waiting = event
        return self.waiting

    def _end_turn(self) -> None:
        if self._next() != ENDED:
            raise Mismatch("broken", "the turn went on")
        self.waiting, self.idle = None, True

    def _next(self) -> Request | str:
        try:
            return self.stage.client.inbox[self.name].get(timeout=PATIENCE_S)
        except queue.Empty:
            raise Mismatch("broken", f"the client was silent for {PATIENCE_S} s") from None
