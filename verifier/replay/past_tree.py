"""Today's worktree, with the files that a past session edited as they then were."""

import posixpath

from checks.paths import is_within
from verifier.git.listing import GitTree

MAX_RECALLED_FILES = 2_000


class PastTree(GitTree):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._recalled: dict[str, str | None] = {}  # None for a file that was removed

    def recall(self, path: str, text: str | None) -> None:
        if path in self._recalled or len(self._recalled) < MAX_RECALLED_FILES:
            self._recalled[path] = text
            self._tables.pop(path, None)

    def text(self, path: str) -> str:
        return (self._recalled[path] or "") if path in self._recalled else super().text(path)

    def names(self, folder: str) -> tuple[str, ...]:
        names = set(super().names(folder))
        for path, text in self._recalled.items():
            if text is not None and path != folder and is_within(path, folder):
                names.add(path.removeprefix(folder).lstrip("/").partition("/")[0])
            elif text is None and posixpath.dirname(path) == folder:
                names.discard(posixpath.basename(path))
        return tuple(sorted(names))

    def exists(self, path: str) -> bool:
        if path in self._recalled:
            return self._recalled[path] is not None
        folder, name = posixpath.split(path)
        return name in super().names(folder)

    def is_folder(self, path: str) -> bool:
        return super().is_folder(path) or bool(self.names(path))

    def files(self, folder: str) -> list[str]:
        paths = {*super().files(folder), *(path for path in self._recalled if is_within(path, folder))}
        return sorted(path for path in paths if self._recalled.get(path, "") is not None)
