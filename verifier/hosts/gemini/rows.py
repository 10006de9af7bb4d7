"""The rows of a Gemini CLI transcript as events. A message is written again whenever one of its calls moves on."""

import re
from collections.abc import Iterator

from verifier.git.contents import read_end
from verifier.hosts.base import Call, CallEnded, EditCall, Event, PromptSubmitted, Result, Spoke, UnrecordedCall
from verifier.hosts.gemini import tools
from verifier.hosts.json_lines import MAX_PENDING, Rows, parsed, row_time
from verifier.hosts.payloads import table_at, tables_at, text_at, with_likeness
from verifier.hosts.todos import read_whole_list
from verifier.values import MAIN, Json

ENDED = ("success", "error", "cancelled")
_WORKSPACE = r"\*\*Workspace Directories:\*\*\n +- (.+)"


class GeminiRows(Rows):
    """Here, `pending` holds the calls that have been told of already."""

    def read_events(self, row: Json) -> Iterator[Event]:
        self.advance_to(row)
        text = _join_text(row.get("content"))
        match row:
            case {"directories": [folder, *_]}:
                self.note_folder(folder)
            case {"type": "user"} if text.startswith("<session_context>"):
                if not self.folder and (workspace := re.search(_WORKSPACE, text)):
                    self.note_folder(workspace[1])
            case {"type": "user"} if not self.agent and (words := tools.persons_words(text)):
                yield PromptSubmitted(time=self.time, text=words)
            case {"type": "gemini", "toolCalls": [_, *_]}:
                yield Spoke(agent=self.agent, time=self.time)
                yield from self._ended(tables_at(row, "toolCalls"), asked=row_time(row))
            case {"type": "gemini"}:
                yield Spoke(agent=self.agent, time=self.time, text=text)

    def _ended(self, uses: list[Json], asked: float) -> Iterator[Event]:
        for use in uses:
            call_id = text_at(use, "id")
            arguments = table_at(use, "args")
            if use.get("name") == "write_todos" and use.get("status") == "success":
                yield read_whole_list(tables_at(arguments, "todos"), "description")._replace(
                    agent=self.agent, time=self.time
                )
            call = tools.parse_call(text_at(use, "name"), arguments, self.folder)
            if isinstance(call, UnrecordedCall) or use.get("status") not in ENDED or call_id in self.pending:
                continue
            self.pending = dict([*self.pending.items(), (call_id, True)][-MAX_PENDING:])
            self.advance_to(use)
            yield CallEnded(
                agent=self.agent,
                folder=tools.commands_folder(arguments, self.folder),
                time=self.time,
                call=with_likeness(_with_old_text(call, table_at(use, "resultDisplay")), MAIN, call_id),
                result=_parse_result(call, use)._replace(duration=self.time - (asked or self.time)),
            )


def last_words(transcript: str) -> str:
    rows = (parsed(line) for line in reversed(read_end(transcript).split("\n")))
    last = next((row for row in rows if row.get("type") in ("user", "gemini")), {})
    return _join_text(last.get("content")) if last.get("type") == "gemini" else ""


def _parse_result(call: Call, use: Json) -> Result:
    match use:
        case {"status": "success", "result": [{"functionResponse": {"response": {"output": str(text)}}}, *_]}:
            return tools.parse_result(call, text)
    return Result(is_refused=use["status"] != "success")


def _with_old_text(call: Call, display: Json) -> Call:
    if not (isinstance(call, EditCall) and isinstance(display.get("originalContent"), str)):
        return call
    edit = call.edits[0]._replace(old_text=display["originalContent"], creates=bool(display.get("isNewFile")))
    return call._replace(edits=(edit,))


def _join_text(content: object) -> str:
    if isinstance(content, list):
        return "".join(text_at(part, "text") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
