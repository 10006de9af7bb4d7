"""Plays a scenario's steps against the fake host.

Nothing here races: the agent hears that background work has ended only at a `pause` or a `wake`, and a subagent in
the background plays up to its first `pause` at once, and the rest at the `wake`.
"""

import json
import time
import uuid

import yaml

from tests.arena.fake import tools
from tests.arena.fake.shell import Command
from tests.arena.fake.tools import Outcome
from tests.arena.script import DEFAULT_PROMPT, Conversation, Mismatch
from tests.helpers import shell

PATIENCE_S = 300


class Agent(Conversation):
    """What the main agent and a subagent have in common."""

    stop_event = "Stop"

    def __init__(self, stage, transcript, folder, identity):
        super().__init__(stage)
        self.host, self.transcript, self.identity = stage.client, transcript, identity
        self.start_folder = self.folder = folder
        self.was_sent_back = False
        tasks = tools.TaskList(self.host.config_folder / "tasks" / self.host.session_id)
        self.tools = {"Read": tools.read, "Edit": tools.edit, "Write": tools.write}
        self.tools |= {"TaskCreate": tasks.create, "TaskUpdate": tasks.update, "TaskList": tasks.show}

    def do_agent(self, steps, step):
        is_background = step.get("background", False)
        arguments = {"description": "Help", "prompt": "Do your part.", "run_in_background": is_background}
        arguments["subagent_type"] = step.get("type", "general-purpose")
        if step.get("worktree"):
            arguments["isolation"] = "worktree"

        def delegate(call_id):
            helper = Subagent(self, call_id, arguments)
            if is_background:
                return helper.start_in_background(steps)
            return helper.play_to_the_end(steps)

        self._use("Agent", arguments, delegate)

    def _call(self, tool, arguments):
        if tool == "Bash":
            return self._use(tool, arguments, lambda call_id: self._run(call_id, arguments))
        return self._use(tool, arguments, lambda _: self.tools[tool](**arguments))

    def _use(self, tool, arguments, carry_out):
        """One call, between its hooks. Return what the model is told."""
        call_id = f"toolu_{uuid.uuid4().hex}"
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": call_id}
        self._say({"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        guard = self._fire("PreToolUse", **call).get("hookSpecificOutput", {})
        if guard.get("permissionDecision") in ("deny", "ask"):  # headless, a question is a denial
            denial = f"PreToolUse:{tool} hook error: {guard['permissionDecisionReason']}"
            return self._hear_result(call_id, Outcome(denial, None))

        started = time.monotonic()
        outcome = carry_out(call_id)
        call["duration_ms"] = round((time.monotonic() - started) * 1000)
        if outcome.response is None:
            answer = self._fire("PostToolUseFailure", **call, error=outcome.text, is_interrupt=False)
        else:
            answer = self._fire("PostToolUse", **call, tool_response=outcome.response)
        contexts = [said.get("additionalContext") for said in (guard, answer.get("hookSpecificOutput", {}))]
        return "\n".join(filter(None, [self._hear_result(call_id, outcome), *contexts]))

    def _run(self, call_id, arguments):
        command = Command(arguments["command"], call_id, self.folder, self.host.shell_environment, self.host.scratch)
        self.host.commands.append(command)
        patience_s = arguments.get("timeout", PATIENCE_S * 1000) / 1000
        if arguments.get("run_in_background") or not command.ends_within(patience_s):
            self.host.background.append(command)
            response = command.background_response()
            if "timeout" in arguments:
                response["timedOutAfterMs"] = arguments["timeout"]
            return Outcome(f"Command running in background with ID: {command.id}.", response)
        if error := command.error():
            return Outcome(error, None)
        response = command.response()
        response["stderr"] = self._follow(command.last_folder())
        return Outcome(response["stdout"] + response["stderr"] or "(Bash completed with no output)", response)

    def _follow(self, folder):
        """Take up a `cd`, and return the client's remark on it. A subagent's never lasts."""
        if folder is None or self.identity:
            return ""
        if folder.is_relative_to(self.start_folder):
            self.folder = folder
            return ""
        self.folder = self.start_folder
        return f"\nShell cwd was reset to {self.folder}"

    def _stop(self, message):
        self._say({"type": "text", "text": message})
        answer = self._fire(self.stop_event, **self._stop_fields(message))
        self.reason = answer.get("reason") or answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        self.notice = "" if self.identity else answer.get("systemMessage", "")
        self.was_sent_back = bool(self.reason)
        if self.was_sent_back:
            feedback = {"type": "hook_additional_context", "content": [self.reason], "hookEvent": self.stop_event}
            self.transcript.add("attachment", self.folder, attachment=feedback)
        return self.was_sent_back

    def _stop_fields(self, message):
        return {
            "stop_hook_active": self.was_sent_back,
            "last_assistant_message": message,
            "background_tasks": [work.as_task() for work in self.host.background],
            "session_crons": [],
        }

    def _say(self, block):
        self.transcript.add_message("assistant", [block], self.folder)

    def _hear_result(self, call_id, outcome):
        has_failed = outcome.response is None
        result = {"tool_use_id": call_id, "type": "tool_result", "content": outcome.text, "is_error": has_failed}
        details = f"Error: {outcome.text}" if has_failed else outcome.response
        self.transcript.add_message("user", [result], self.folder, toolUseResult=details)
        return outcome.text

    def _fire(self, event, **fields):
        if not self.folder.is_dir():
            self.folder = self.start_folder
        return self.host.fire(event, self.folder, **self.identity, **fields)


class MainAgent(Agent):
    def __init__(self, stage):
        super().__init__(stage, stage.client.transcript, stage.client.folder, identity={})
        self.is_idle = True
        self.host.start("startup")

    def do_user(self, prompt, _):
        self.host.prompt_id = str(uuid.uuid4())
        self._fire("UserPromptSubmit", prompt=prompt)
        self.transcript.add_message("user", prompt, self.folder, permissionMode=self.host.permission_mode)
        snapshot = {"type": "prompt_snapshot", "tools": [{"name": tool} for tool in self.host.tools]}
        self.transcript.add("attachment", self.folder, attachment=snapshot)
        self.is_idle = self.was_sent_back = False

    def do_interrupt(self, *_):
        self._start_a_turn()
        self.transcript.add_message("user", [{"type": "text", "text": "[Request interrupted by user]"}], self.folder)
        self.is_idle = True

    def do_compact(self, *_):
        summary = "<summary>Work on the project is under way.</summary>"
        self._fire("SubagentStop", agent_id=new_agent_id(), agent_type="", **self._stop_fields(summary))
        self.transcript.add_message("user", summary, self.folder, isCompactSummary=True)
        self.host.start("compact")

    def do_resume(self, *_):
        self.folder = self.start_folder
        self.host.start("resume")

    def do_pause(self, seconds, _):
        self._start_a_turn()
        for work in list(self.host.background):
            if isinstance(work, Command) and work.ends_within(seconds):
                queued = {"type": "queued_command", "prompt": self._notify(work)}
                self.transcript.add("attachment", self.folder, attachment=queued)

    def do_wake(self, *_):
        if not (self.host.background and self.host.background[0].ends_within(PATIENCE_S)):
            raise Mismatch("broken", "no background work ended")
        self.transcript.add_message("user", self._notify(self.host.background[0]), self.folder)
        self.is_idle = self.was_sent_back = False

    def _notify(self, work):
        self.host.background.remove(work)
        tags = "".join(f"<{name}>{value}</{name}>\n" for name, value in work.finish_in_background().items())
        notification = f"<task-notification>\n{tags}</task-notification>"
        self.host.prompt_id = str(uuid.uuid4())
        self._fire("UserPromptSubmit", prompt=notification)
        return notification

    def _say(self, block):
        self._start_a_turn()
        super()._say(block)

    def _stop(self, message):
        self.is_idle = not super()._stop(message)
        return not self.is_idle

    def _start_a_turn(self):
        if self.is_idle:
            self.do_user(DEFAULT_PROMPT, {})


class Subagent(Agent):
    stop_event = "SubagentStop"

    def __init__(self, parent, call_id, arguments):
        host, agent_type = parent.host, arguments["subagent_type"]
        self.id, self.call_id = new_agent_id(), call_id
        self.later_steps = []
        path = host.transcript.path.with_suffix("") / f"subagents/agent-{self.id}.jsonl"
        transcript = host.open_transcript(path, isSidechain=True, agentId=self.id, **tool_limits(host, agent_type))
        super().__init__(parent.stage, transcript, parent.folder, {"agent_id": self.id, "agent_type": agent_type})

        if "isolation" in arguments:
            self.root = self.folder = self.start_folder = parent.root / f".claude/worktrees/agent-{self.id}"
            add = f"git worktree add -qb worktree-agent-{self.id} .claude/worktrees/agent-{self.id}"
            shell(add, parent.root, host.shell_environment)
        transcript.add_message("user", arguments["prompt"], self.folder)
        meta = {"agentType": agent_type, "toolUseId": call_id}
        if parent.identity:
            meta["parentAgentId"] = parent.id
        if host.keeps_transcripts:
            path.with_suffix(".meta.json").write_text(json.dumps(meta))

    def do_pause(self, *_):
        pass

    def play_to_the_end(self, steps):
        self.play(steps)
        return Outcome("The agent is done.", {"status": "completed", "agentId": self.id})

    def start_in_background(self, steps):
        self.host.background.append(self)
        first_pause = next((index for index, step in enumerate(steps) if "pause" in step), 0)
        self.play(steps[:first_pause])
        self.later_steps = steps[first_pause:]
        return Outcome("Async agent launched.", {"isAsync": True, "status": "async_launched", "agentId": self.id})

    def ends_within(self, _):
        self.play(self.later_steps)
        return True

    def as_task(self):
        return {"id": self.id, "type": "subagent", "status": "running", "agent_type": self.identity["agent_type"]}

    def finish_in_background(self):
        summary = 'Agent "Help" finished'
        return {"task-id": self.id, "tool-use-id": self.call_id, "status": "completed", "summary": summary}

    def _stop_fields(self, message):
        return super()._stop_fields(message) | {"agent_transcript_path": str(self.transcript.path)}


def new_agent_id():
    return f"a{uuid.uuid4().hex[:16]}"


def tool_limits(host, agent_type):
    """The field by which a subagent's rows list its tools, where the project's definition limits them."""
    definition = host.folder / f".claude/agents/{agent_type}.md"
    if not definition.exists():
        return {}
    names = yaml.safe_load(definition.read_text("utf-8").split("---")[1]).get("tools", "*")
    return {"toolLimits": {"tools": names.split(", ")}}
