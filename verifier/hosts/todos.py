"""The agent's own list of tasks, as the hosts' tools write it."""

from verifier.entries import Todo
from verifier.hosts.base import TodosChanged
from verifier.hosts.payloads import text_at
from verifier.values import Json

PENDING = "pending"  # every host's word for an item that was not begun


def read_whole_list(items: list[Json], title_key: str) -> TodosChanged:
    """Read the argument of a tool that replaces the list. Its items have no ids, so their titles serve."""
    todos = []
    for item in items:
        if title := text_at(item, title_key):
            todos.append(Todo(title, title, is_pending=item.get("status") == PENDING))
    return TodosChanged(todos=tuple(todos), is_whole=True)
