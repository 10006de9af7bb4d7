"""From tasks that name one another to the order in which they run."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from checks.tasks.model import Task, Tasks

MAX_TASKS = 2_000
MAX_DEPTH = 50


class Node(NamedTuple):
    task: Task
    before: Sequence[str] = ()
    after: Sequence[str] = ()


def unfold(goals: Iterable[str], define: Callable[[str], Node | None]) -> Tasks:
    """Each task appears once, where it is first needed. One past a limit is left unread."""
    seen: set[str] = set()

    def visit(keys: Iterable[str], depth: int) -> Tasks:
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
