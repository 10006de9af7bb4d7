"""What git's commits hold."""

import itertools
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from checks.file_table import is_kept
from verifier.errors import VerifierError
from verifier.git import worktrees
from verifier.git.command import TIMEOUT_S
from verifier.git.contents import digest_of
from verifier.values import ABSENT, MAX_COMPARED_FILES, MAX_READ_BYTES

MAX_NAMED_PATHS = 200  # beyond this, listing the whole commit is safer than a long command line
BLOBS_AT_ONCE = 60  # so many names fit in the smallest pipe


class Blob(NamedTuple):
    name: str
    size: int


class History:
    """An empty commit name stands for the time before the first commit."""

    def __init__(self, root: str) -> None:
        try:
            import git
        except ImportError as error:  # GitPython looks for git as it loads
            raise VerifierError("git is not on PATH") from error
        self.root, self._git, self._errors = root, git.Git(root), git.CommandError
        self._git.update_environment(GIT_NO_LAZY_FETCH="1", GIT_LITERAL_PATHSPECS="1", **_own_locations(root))

    def commit_of(self, ref: str) -> str:
        """Empty where the name is no commit's."""
        try:
            return self.line("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except VerifierError:
            return ""

    def fork_point(self, ref: str, head: str = "HEAD") -> str:
        """Where `head` left `ref`."""
        try:
            return self.line("merge-base", "--end-of-options", ref, head)
        except VerifierError:
            raise VerifierError(
                f"{ref} is no commit that shares history with HEAD; fetch it, or name another"
            ) from None

    def changed(self, old: str, new: str) -> list[str]:
        if not (old and new):
            return list(self._blobs(old or new, ()))
        names = self.records("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules", old, new)
        return [f"{self.root}/{name}" for name in names]

    def digests(self, commit: str, paths: Collection[str], kept: dict[str, bytes]) -> dict[str, str]:
        """A blob that is not read goes by git's own name for it."""
        blobs = self._blobs(commit, paths) if paths else {}
        held = {path: blobs[path] for path in sorted(blobs.keys() & set(paths))}
        small = [path for path in list(held)[:MAX_COMPARED_FILES] if held[path].size <= MAX_READ_BYTES]
        digests = dict.fromkeys(paths, ABSENT) | {path: blob.name for path, blob in held.items()}
        return digests | self._digests_of({path: held[path].name for path in small}, kept)

    def staged(self, kept: dict[str, bytes]) -> dict[str, str]:
        """The digest of each file in which the index differs from HEAD."""
        options = ("--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules")
        records = self.records("diff", *options)
        pairs = zip(records[::2], records[1::2], strict=True)
        blobs = {f"{self.root}/{name}": fields.split()[3] for fields, name in pairs}
        held = {path: blob for path, blob in blobs.items() if blob.strip("0")}
        first = dict(itertools.islice(held.items(), MAX_COMPARED_FILES))
        return dict.fromkeys(blobs, ABSENT) | held | self._digests_of(first, kept)

    def content(self, commit: str, path: str) -> bytes:
        """Empty where the commit has no such file."""
        blob = self._blobs(commit, [path]).get(path)
        return b"".join(self._read([blob.name] if blob else []))

    def line(self, *arguments: str) -> str:
        return "".join(self.records(*arguments)).strip()

    def records(self, *arguments: str, timeout_s: int = TIMEOUT_S) -> list[str]:
        """The NUL-separated records that git prints."""
        limit = None if os.name == "nt" else timeout_s  # GitPython has no time limit on Windows
        try:
            output = self._git.execute(
                ["git", *arguments], stdout_as_string=False, strip_newline_in_stdout=False, kill_after_timeout=limit
            )
        except self._errors as error:
            raise VerifierError(f"git {arguments[0]} failed: {' '.join(error.stderr.split())}") from None
        return [record for record in os.fsdecode(bytes(output)).split("\0") if record]

    def _digests_of(self, blobs: Mapping[str, str], kept: dict[str, bytes]) -> dict[str, str]:
        """By path. One that is too large is left out."""
        digests = {}
        for path, content in zip(blobs, self._read(list(blobs.values())), strict=True):
            if len(content) <= MAX_READ_BYTES:
                digests[path] = digest_of(content)
                if is_kept(path):
                    kept[digests[path]] = content
        return digests

    def _read(self, blobs: Sequence[str]) -> Iterator[bytes]:
        """GitPython's own way waits for each answer in turn, which with thousands of files is a fifth of a stop."""
        import subprocess

        if not blobs:
            return
        reader = self._git.cat_file("--batch", istream=subprocess.PIPE, as_process=True)
        for start in range(0, len(blobs), BLOBS_AT_ONCE):
            batch = blobs[start : start + BLOBS_AT_ONCE]
            reader.stdin.write("".join(f"{blob}\n" for blob in batch).encode())
            reader.stdin.flush()
            for blob in batch:
                match reader.stdout.readline().split():
                    case [_, b"blob", size]:
                        yield reader.stdout.read(int(size) + 1).removesuffix(b"\n")
                    case _:
                        raise VerifierError(f"git cat-file failed: {blob} cannot be read")

    def _blobs(self, commit: str, paths: Collection[str]) -> dict[str, Blob]:
        if not commit:
            return {}
        names = [path.removeprefix(f"{self.root}/") for path in paths] if len(paths) <= MAX_NAMED_PATHS else []
        blobs = {}
        for record in self.records("ls-tree", "-r", "-z", "-l", commit, "--", *names):
            fields, _, path = record.partition("\t")
            _, kind, name, size = fields.split()
            if kind == "blob" and size.isdecimal():  # a partial clone may lack it
                blobs[f"{self.root}/{path}"] = Blob(name, int(size))
        return blobs


def _own_locations(root: str) -> dict[str, str]:
    """Inside a git hook these name the hook's repository. GitPython can override a variable, but not unset it."""
    locations = {
        "GIT_DIR": worktrees.git_folder(root),
        "GIT_WORK_TREE": root,
        "GIT_INDEX_FILE": f"{worktrees.git_folder(root)}/index",
        "GIT_COMMON_DIR": worktrees.common_folder(root),
    }
    return locations if locations.keys() & os.environ.keys() else {}
