"""Where Claude Code keeps its sessions: in a folder that is named after the project's path."""

import os
import re
from pathlib import Path

from verifier.hosts.claude.rows import ClaudeRows
from verifier.hosts.interface import Transcripts
from verifier.values import MAIN


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


class ClaudeTranscripts(Transcripts):
    rows = ClaudeRows
    pattern = "*/{}.jsonl"

    def folder(self) -> Path:
        return config_folder() / "projects"

    def files_by_agent(self, path: str) -> dict[str, str]:
        """Those of a workflow's agents are in folders of their own."""
        subagents = sorted(Path(path.removesuffix(".jsonl"), "subagents").rglob("agent-*.jsonl")) if path else []
        return {MAIN: path} | {file.stem.removeprefix("agent-"): str(file) for file in subagents}

    def is_subagents(self, path: str) -> bool:
        return "subagents" in Path(path).parts[-4:-1]

    def find_for_project(self, root: str) -> list[Path]:
        """Also those of sessions that began in one of its folders or worktrees."""
        inside = {root, *(entry.path for entry in os.scandir(root) if entry.is_dir())}
        folders = [self.folder() / _folder_name(folder) for folder in inside]
        folders += self.folder().glob(f"{_folder_name(root)}--claude-worktrees-*")
        return sorted({path for folder in folders for path in folder.glob("*.jsonl")}, key=os.path.getmtime)


def _folder_name(folder: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", folder)
