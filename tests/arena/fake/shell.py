"""The Bash tool: how it runs a command, and what it makes of the output and the status."""

import contextlib
import os
import shlex
import signal
import subprocess
import uuid
from pathlib import Path

MAX_OUTPUT = 30_000
MAX_ERROR = 10_000
SEPARATORS = {";", "&&", "||", "|", "&", "\n"}
# Where a line ends in one of these, the client takes status 1 for a success, whichever command gave it.
MEANINGS_OF_STATUS_1 = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "git grep"), "No matches found"),
    **dict.fromkeys(("diff", "git diff"), "Files differ"),
    **dict.fromkeys(("test", "["), "Condition is false"),
    "find": "Some directories were inaccessible",
}


class Command:
    """A command line that has been started."""

    def __init__(self, line, call_id, folder, environment, scratch):
        self.line, self.call_id = line, call_id
        self.id = f"b{uuid.uuid4().hex[:8]}"
        self.output_file = scratch / f"{self.id}.output"
        self._folder_file = scratch / f"{self.id}.cwd"
        script = (
            f". {shlex.quote(str(scratch / 'env.sh'))}; "
            f"eval {shlex.quote(line)} </dev/null && pwd -P >|{shlex.quote(str(self._folder_file))}"
        )
        with self.output_file.open("wb") as output:
            self._process = subprocess.Popen(
                [environment["SHELL"], "-c", script],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def ends_within(self, seconds):
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    @property
    def status(self):
        code = self._process.returncode
        return 128 - code if code < 0 else code

    def last_folder(self):
        """Where the command left the shell. The client learns that only from one that passed."""
        return Path(self._folder_file.read_text().rstrip("\n")) if self._folder_file.exists() else None

    def output(self):
        return self.output_file.read_text("utf-8", "replace").lstrip("\n").rstrip()

    def error(self):
        """The text of the failure, or "" where the client calls it a success."""
        if self.status == 0 or self._meaning_of_status():
            return ""
        text = f"Exit code {self.status}\n{self.output()[:MAX_OUTPUT]}".rstrip()
        if len(text) <= MAX_ERROR:
            return text
        half = MAX_ERROR // 2
        return f"{text[:half]}\n\n... [{len(text) - MAX_ERROR} characters truncated] ...\n\n{text[-half:]}"

    def response(self):
        output = self.output()
        response = {"stdout": output[:MAX_OUTPUT], "stderr": "", "interrupted": False, "isImage": False}
        if len(output) > MAX_OUTPUT:
            response["persistedOutputPath"] = str(self.output_file)
        if meaning := self._meaning_of_status():
            response["returnCodeInterpretation"] = meaning
        return response

    def background_response(self):
        task = {"backgroundTaskId": self.id, "backgroundOutputPath": str(self.output_file)}
        return {"stdout": "", "stderr": "", "interrupted": False, "isImage": False} | task

    def as_task(self):
        return {"id": self.id, "type": "shell", "status": "running", "description": "Run", "command": self.line}

    def finish_in_background(self):
        """Close the output file as the client does, and return the fields of the notification."""
        with self.output_file.open("a") as output:
            output.write(f"\n[exited with code {self.status}]\n")
        how = f"failed with exit code {self.status}" if self.status else "completed (exit code 0)"
        return {
            "task-id": self.id,
            "tool-use-id": self.call_id,
            "output-file": self.output_file,
            "status": "failed" if self.status else "completed",
            "summary": f'Background command "Run" {how}',
        }

    def _meaning_of_status(self):
        if self.status != 1:
            return None
        words = last_command_in(self.line)
        return MEANINGS_OF_STATUS_1.get(" ".join(words[:2])) or MEANINGS_OF_STATUS_1.get(" ".join(words[:1]))


def last_command_in(line):
    lexer = shlex.shlex(line.strip(), posix=True, punctuation_chars=";&|\n")
    lexer.whitespace, lexer.whitespace_split = " \t", True
    words = []
    with contextlib.suppress(ValueError):  # a here-document with an odd quote
        for word in lexer:
            if word in SEPARATORS and not (word == "&" and words and words[-1].endswith(">")):
                words = []
            else:
                words.append(word)
    return words
