"""What each host must be able to do."""

import glob
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path

from verifier.hosts.base import Agent, Answer, CallStarting, Event, Extras, Result, Stopping
from verifier.hosts.json_lines import Rows, Transcript
from verifier.values import MAIN, Json


class Transcripts(ABC):
    """Where a host keeps its sessions, and how to read one."""

    rows: type[Rows]
    pattern: str  # a glob for a session's file, from `folder()`; `{}` stands for its id
    id_characters: int | None = None  # where the name has only the start of the id

    @abstractmethod
    def folder(self) -> Path: ...

    def first_folder(self, path: str) -> str:
        """The folder that the session began in, where its first row or its place tells."""
        return ""

    def read_session_id(self, first_row: Json) -> str:
        """The id that a transcript of this host opens with. Empty for another host's, and where it opens with none."""
        return ""

    def files_by_agent(self, path: str) -> Mapping[str, str]:
        return {MAIN: path}

    def is_subagents(self, path: str) -> bool:
        return False

    def read(self, path: str, cursor: Json | None = None, is_known: Callable[[str], bool] | None = None) -> Transcript:
        """All of it, or the recent part after `cursor`. Calls whose id `is_known` may be left out."""
        return Transcript(self.files_by_agent(path), self.rows, cursor, is_known, self.first_folder(path))

    def find(self, session: str) -> str:
        """The path of a session's transcript. Empty where there is none."""
        name = glob.escape(Path(session).name[: self.id_characters])
        return str(max(self.folder().glob(self.pattern.format(name)), key=os.path.getmtime, default=""))

    def find_for_project(self, root: str) -> list[Path]:
        """Those of the sessions that began in the project, oldest first."""
        paths = self.folder().glob(self.pattern.format("*"))
        inside = (path for path in paths if Path(self.first_folder(str(path))).is_relative_to(root))
        return sorted((path for path in inside if not self.is_subagents(str(path))), key=os.path.getmtime)


class Host(ABC):
    """Translates between one agent's program and our events and answers."""

    name: str
    title: str
    transcripts: Transcripts
    can_ask = True  # whether it can put a call to the person
    can_export = False  # whether `export` reaches the agent's shell
    echoes_blocks = False  # whether a block's reason comes back as a prompt
    uses_git_bash = False  # on Windows, where that is installed; else its agent's shell is PowerShell

    @abstractmethod
    def may_have_sent(self, payload: Json) -> bool:
        """False where it bears the marks of another host."""

    @abstractmethod
    def parse(self, payload: Json, environ: Mapping[str, str], time: float) -> list[Event]:
        """The last event is the one to answer. There is none for a payload of no interest."""

    @abstractmethod
    def current_session(self, environ: Mapping[str, str]) -> str:
        """Empty outside the agent's shell."""

    def is_agents_shell(self, environ: Mapping[str, str]) -> bool:
        return bool(self.current_session(environ))

    def render(self, event: Event, answer: Answer, environ: Mapping[str, str]) -> Json:
        """Returns the hook's response. By default it is in Claude Code's terms, which the others took as a model."""
        response: Json = {}
        if answer.decision != "none" and isinstance(event, CallStarting):
            response = self.render_refusal(event, answer)
        elif answer.decision == "block":
            response = {"decision": "block", "reason": answer.reason}
        elif answer.context:
            response["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": answer.context}
        if answer.notice:
            response["systemMessage"] = answer.notice
        return response

    def render_refusal(self, event: CallStarting, answer: Answer) -> Json:
        """Returns the part of a response that denies a call, or puts it to the person."""
        decision = "deny" if answer.decision == "block" else "ask"
        fields = {"permissionDecision": decision, "permissionDecisionReason": answer.reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}

    def has_sent(self, payload: Json, environ: Mapping[str, str]) -> bool:
        """True only for certain. It is asked about what came to another host's hook."""
        return False

    def aside(self, answer: Answer) -> Json:
        """What is printed on a line of its own, before the response."""
        return {}

    def export(self, variables: Mapping[str, str], command_folder: str, environ: Mapping[str, str]) -> None:
        """Gives the agent's shell these variables and a folder for its PATH, where the host has a way."""
        return

    def subscribe(self, session: str, extras: Extras) -> None:
        """A host that can tell who wants these events spares every other session their cost."""
        return

    def agent_of(self, stop: Stopping) -> Agent:
        """It may be slow to find out, so it is asked only for a stop that is judged."""
        return Agent()

    def saved_result(self, output_file: str) -> Result:
        """That of a task that has ended."""
        return Result()

    def headless_command(self, instructions: str) -> list[str]:
        """One that gives its standard input to the model and prints the reply, with no tools and no hooks.

        Empty where the host has none.
        """
        return []
