"""What a host sends, what it is answered, and what each host must be able to do."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from verifier.hosts.setup import Setup
from verifier.values import MAIN, Json


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


class FileEdit(NamedTuple):
    """What an edit tool does to one file: it writes `new_text`, or makes `replacements`."""

    path: str
    old_text: str | None = None  # where the host tells it
    new_text: str | None = None
    replacements: tuple[Replacement, ...] = ()
    creates: bool = False
    deletes: bool = False

    def applied_to(self, text: str) -> str:
        if self.deletes:
            return ""
        if self.new_text is not None:
            return self.new_text
        for each in self.replacements:
            text = text.replace(each.old, each.new, -1 if each.everywhere else 1)
        return text


@dataclass(frozen=True, kw_only=True)
class _Extensible:
    """The base of calls and events. Their kinds share fields, which a `NamedTuple` cannot inherit."""

    def _replace(self, **changes: Any) -> Self:
        return replace(self, **changes)


@dataclass(frozen=True, kw_only=True)
class Call(_Extensible):
    id: str
    tool: str  # the host's name for it
    likeness: str = ""  # where each event gives the call another id: how the ids of all calls like it begin


@dataclass(frozen=True, kw_only=True)
class ShellCall(Call):
    command: str
    dialect: Literal["posix", "powershell"] = "posix"
    runs_git_hooks: bool = True


@dataclass(frozen=True, kw_only=True)
class EditCall(Call):
    edits: tuple[FileEdit, ...]


class OpaqueCall(Call):
    """A tool of an MCP server that may write."""


class UnrecordedCall(Call):
    """Any other tool. It is taken to change no file, so only its start is an event, for the guard."""


@dataclass(frozen=True, kw_only=True)
class ReadCall(UnrecordedCall):
    path: str
    is_whole: bool  # it names no range


class Task(NamedTuple):
    """A command in the background."""

    id: str
    command: str = ""
    output_file: str = ""


class Result(NamedTuple):
    status: int | None = None  # None where the call was not seen to end, or the host does not tell
    output: str = ""  # holds `CUT_MARK` wherever text is missing
    forgiven: tuple[str, ...] = ()  # programs whose status 1 the host reports as 0, where they end the line
    duration: float | None = None  # in seconds, without the wait for the person's permission
    task: Task | None = None  # the call goes on in the background
    is_refused: bool = False  # it never ran


@dataclass(frozen=True, kw_only=True)
class Event(_Extensible):
    name: str = ""  # under which `verify stats` counts its cost
    session: str = ""
    agent: str = MAIN
    folder: str = ""  # where the agent's shell is
    project_folder: str = ""  # where the session began
    transcript: str = ""
    time: float = 0.0


@dataclass(frozen=True, kw_only=True)
class SessionStarted(Event):
    source: str = ""


@dataclass(frozen=True, kw_only=True)
class PromptSubmitted(Event):
    """Only the person's own. A host's notifications are other events."""

    text: str
    refuses_a_call: bool = False  # so that only the transcript tells of it


@dataclass(frozen=True, kw_only=True)
class CallStarting(Event):
    call: Call


@dataclass(frozen=True, kw_only=True)
class CallEnded(Event):
    call: Call
    result: Result


@dataclass(frozen=True, kw_only=True)
class TaskEnded(Event):
    """The host names the task, or the call that started it."""

    task_id: str = ""
    call_id: str = ""
    result: Result
    output_file: str = ""

    def is_about(self, task_id: str, call_id: str) -> bool:
        return self.task_id == task_id or self.call_id == call_id


@dataclass(frozen=True, kw_only=True)
class Stopping(Event):
    final_message: str = ""
    running_tasks: tuple[Task, ...] | None = None  # None where the host does not tell
    awaits_subagent: bool = False
    own_transcript: str = ""  # a subagent's
    is_planning: bool = False


@dataclass(frozen=True, kw_only=True)
class Waiting(Event):
    """The host can do nothing more until the person answers."""

    awaits: Literal["input", "permission"]
    message: str = ""


@dataclass(frozen=True, kw_only=True)
class Spoke(Event):
    """In a transcript: the agent's words, which are its final message unless it goes on. Empty once it does."""

    text: str = ""
    id: str = ""
    is_copied: bool = False  # by a fork, from the session that it began as


class SentBack(Event):
    """In a transcript: the agent stopped, and something other than the person set it to work again."""


@dataclass(frozen=True, kw_only=True)
class SubagentStarted(Event):
    """In a transcript: it works in the background, until its task ends."""

    task_id: str
    call_id: str


class Agent(NamedTuple):
    parent: str = MAIN
    has_shell: bool = True


class Answer(NamedTuple):
    """There is no "allow", which would skip the person's own permission prompt."""

    decision: Literal["none", "block", "ask"] = "none"
    reason: str = ""  # for the decision
    notice: str = ""  # for the person
    context: str = ""  # for the agent

    def with_notices(self, *notices: str) -> Answer:
        return self._replace(notice="\n".join(notice for notice in (*notices, self.notice) if notice))


class Extras(NamedTuple):
    """The events that a session's policy needs, beyond those that the recorder does."""

    reads: bool = False
    tools: tuple[str, ...] = ()  # globs for their names
    waiting: bool = False


class Transcript:
    """A session's transcript, with those of its subagents."""

    cursor: Json  # how far it has been read, in a form that only its host understands
    folder: str  # where the session works, as far as it has been read
    has_rows: bool

    def events(self) -> Iterator[Event]:
        """In the order of their times."""
        raise NotImplementedError


class Host:
    name: str
    title: str
    can_ask = True  # whether it can put a call to the person
    can_export = False  # whether `export` reaches the agent's shell
    echoes_blocks = False  # whether a block's reason comes back as a prompt

    def may_have_sent(self, payload: Json) -> bool:
        """False where it bears the marks of another host."""
        raise NotImplementedError

    def has_sent(self, payload: Json, environ: Mapping[str, str]) -> bool:
        """True only for certain. It is asked about what came to another host's hook."""
        return False

    def parse(self, payload: Json, environ: Mapping[str, str], time: float) -> list[Event]:
        """The last event is the one to answer. There is none for a payload of no interest."""
        raise NotImplementedError

    def render(self, event: Event, answer: Answer, environ: Mapping[str, str]) -> Json:
        raise NotImplementedError

    def aside(self, answer: Answer) -> Json:
        """What is printed on a line of its own, before the response."""
        return {}

    def export(self, variables: Mapping[str, str], command_folder: str, environ: Mapping[str, str]) -> None:
        """Gives the agent's shell these variables and a folder for its PATH, where the host has a way."""

    def subscribe(self, session: str, extras: Extras) -> None:
        """A host that can tell who wants these events spares every other session their cost."""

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

    def read_transcript(
        self, path: str, cursor: Json | None = None, is_known: Callable[[str], bool] | None = None
    ) -> Transcript:
        """All of it, or the recent part after `cursor`. Calls whose id `is_known` may be left out."""
        raise NotImplementedError

    def session_in(self, first_row: Json) -> str:
        """The id that a transcript of this host opens with. Empty for another host's, and where it opens with none."""
        return ""

    def is_subagents(self, transcript: Path) -> bool:
        return False

    def current_session(self, environ: Mapping[str, str]) -> str:
        """Empty outside the agent's shell."""
        raise NotImplementedError

    def is_agents_shell(self, environ: Mapping[str, str]) -> bool:
        return bool(self.current_session(environ))

    def transcripts_folder(self) -> Path:
        raise NotImplementedError

    def transcript_of(self, session: str) -> str:
        """Empty where there is none."""
        raise NotImplementedError

    def transcripts_of_project(self, root: str) -> list[Path]:
        """Oldest first."""
        raise NotImplementedError

    def setup(self, root: str) -> Setup:
        raise NotImplementedError
