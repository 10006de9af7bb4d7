"""The tools that work on files and on the list of tasks."""

import json
from pathlib import Path
from typing import NamedTuple


class Outcome(NamedTuple):
    text: str  # for the model
    response: dict | None  # for hooks and the transcript; None if the call failed


def read(file_path, limit=None):
    if not Path(file_path).is_file():
        return Outcome("File does not exist.", None)
    text = "".join(read_text(file_path).splitlines(keepends=True)[:limit])
    return Outcome(text, {"type": "text", "file": {"filePath": file_path, "content": text}})


def edit(file_path, old_string, new_string):
    original = read_text(file_path)
    if "\r\n" in original:
        old_string, new_string = (text.replace("\n", "\r\n") for text in (old_string, new_string))
    if (count := original.count(old_string)) != 1:
        return Outcome(f"<tool_use_error>Found {count} matches of the string to replace.</tool_use_error>", None)
    Path(file_path).write_bytes(original.replace(old_string, new_string).encode())
    response = {"filePath": file_path, "oldString": old_string, "newString": new_string, "originalFile": original}
    return Outcome(f"The file {file_path} has been updated successfully.", response)


def write(file_path, content):
    path = Path(file_path)
    original = read_text(path) if path.exists() else None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    response = {"filePath": file_path, "content": content, "originalFile": original}
    if original is None:
        return Outcome(f"File created successfully at: {file_path}", response | {"type": "create"})
    return Outcome(f"The file {file_path} has been updated successfully.", response | {"type": "update"})


def read_text(path):
    return Path(path).read_bytes().decode(errors="replace")


class TaskList:
    """The client keeps each task in a file of its own."""

    def __init__(self, folder):
        self._folder, self._tasks = folder, {}

    def create(self, subject, description):
        task = {"id": str(len(self._tasks) + 1), "subject": subject, "description": description}
        self._save(task | {"status": "pending", "blocks": [], "blockedBy": []})
        return Outcome(f"Task #{task['id']} created successfully: {subject}", {"task": task})

    def update(self, taskId, status):
        task = self._tasks[taskId]
        self._save(task | {"status": status})
        change = {"updatedFields": ["status"], "statusChange": {"from": task["status"], "to": status}}
        return Outcome(f"Updated task #{taskId} status", {"success": True, "taskId": taskId} | change)

    def show(self):
        tasks = [{key: task[key] for key in ("id", "subject", "status", "blockedBy")} for task in self._tasks.values()]
        lines = [f"#{task['id']} [{task['status']}] {task['subject']}" for task in tasks]
        return Outcome("\n".join(lines), {"tasks": tasks})

    def _save(self, task):
        self._tasks[task["id"]] = task
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / f"{task['id']}.json").write_text(json.dumps(task, indent=2))
