"""Claude Code behind the host interface."""

from collections.abc import Mapping

from verifier.hosts.base import Agent, Answer, Event, Extras, Result, Stopping
from verifier.hosts.claude import agents, env_file, events, tools
from verifier.hosts.claude.extras import subscribe
from verifier.hosts.claude.sessions import ClaudeTranscripts
from verifier.hosts.interface import Host
from verifier.values import Json

# From this version on, context at a stop sets the agent to work as a decision does, and is not shown as a problem.
PLAIN_BLOCKS_FROM = (2, 1, 163)


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    transcripts = ClaudeTranscripts()
    can_export = uses_git_bash = True

    def may_have_sent(self, payload: Json) -> bool:
        return events.may_be_its_own(payload)

    def parse(self, payload: Json, environ: Mapping[str, str], time: float) -> list[Event]:
        return events.parse(payload, environ, time)

    def render(self, event: Event, answer: Answer, environ: Mapping[str, str]) -> Json:
        if answer.decision == "block" and isinstance(event, Stopping) and _version(environ) >= PLAIN_BLOCKS_FROM:
            answer = Answer(context=answer.reason, notice=answer.notice)
        return super().render(event, answer, environ)

    def export(self, variables: Mapping[str, str], command_folder: str, environ: Mapping[str, str]) -> None:
        if path := environ.get("CLAUDE_ENV_FILE"):
            env_file.extend(path, variables, command_folder)

    def subscribe(self, session: str, extras: Extras) -> None:
        subscribe(session, extras)

    def agent_of(self, stop: Stopping) -> Agent:
        return agents.agent_of(stop)

    def saved_result(self, output_file: str) -> Result:
        return tools.saved_result(output_file)

    def headless_command(self, instructions: str) -> list[str]:
        # Unlike --bare, --safe-mode keeps the person's sign-in.
        isolated = ["--safe-mode", "--strict-mcp-config", "--no-session-persistence", "--tools", ""]
        return ["claude", "--print", *isolated, "--system-prompt", instructions]

    def current_session(self, environ: Mapping[str, str]) -> str:
        return environ.get("CLAUDE_CODE_SESSION_ID", "")

    def is_agents_shell(self, environ: Mapping[str, str]) -> bool:
        return environ.get("CLAUDECODE") == "1" or bool(self.current_session(environ))


def _version(environ: Mapping[str, str]) -> tuple[int, ...]:
    """Empty unless Claude Code itself called the hook. In its agent's shell, the variable ends in "agent"."""
    match environ.get("AI_AGENT", "").split("_"):
        case ["claude-code", version, "harness"]:
            return tuple(int(part) for part in version.split("-") if part.isdecimal())
    return ()


HOST = Claude()
