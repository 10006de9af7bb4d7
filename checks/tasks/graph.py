"""From tasks that name one another to the order in which they run."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from checks.tasks.model import Task

MAX_TASKS = 2_000
MAX_DEPTH = 50

Key = TypeVar("Key", bound=Hashable)


class Node(NamedTuple, Generic[Key]):
    task: Task
    before: Sequence[Key] = ()
    after: Sequence[Key] = ()


def unfold(goals: Iterable[Key], define: Callable[[Key], Node[Key] | None]) -> tuple[Task, ...]:
    """Each task appears once, where it is first needed. One past a limit is left unread."""
    seen: set[Key] = set()

    def visit(keys: Iterable[Key], depth: int) -> tuple[Task, ...]:
        tasks: list[Task] = []
        for key in keys:
            if key in seen or len(seen) >= MAX_TASKS:
                continue
            seen.add(key)
            if (node := define(key)) is None:
                continue
            if depth >= MAX_DEPTH:
                tasks.append(node.task._replace(lines=None))
                continue
            needs = visit(node.before, depth + 1)
            if len(seen) >= MAX_TASKS and node.before:
                node = node._replace(task=node.task._replace(lines=None))
            tasks += [node.task._replace(needs=needs + node.task.needs), *visit(node.after, depth + 1)]
        return tuple(tasks)

    return visit(goals, 0)
