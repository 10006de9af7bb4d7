"""A repository's commits."""

from collections.abc import Sequence

from verifier.errors import VerifierError
from verifier.git.command import TIMEOUT_S, BlobReader, git
from verifier.values import ABSENT, Difference

NO_MODE = "000000"


class History:
    """An empty commit name stands for the time before the first commit."""

    def __init__(self, root: str) -> None:
        self.root = root

    def commit_of(self, ref: str) -> str:
        """Empty where the name is no commit's."""
        try:
            return self.line("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except VerifierError:
            return ""

    def fork_point(self, ref: str, head: str = "HEAD") -> str:
        """Return the commit at which `head` left `ref`."""
        try:
            return self.line("merge-base", "--end-of-options", ref, head)
        except VerifierError:
            raise VerifierError(
                f"{ref} is no commit that shares history with HEAD; fetch it, or name another"
            ) from None

    def find_staged_ids(self) -> dict[str, str]:
        """Return the id of each file in which the index differs from HEAD."""
        records = self.records("diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames")
        return {path: difference.after for path, difference in parse_raw_diff(records).items()}

    def content(self, commit: str, path: str) -> bytes:
        """Empty where the commit has no such file."""
        if not commit:
            return b""
        return BlobReader(self.root).read(f"{commit}:{path.removeprefix(f'{self.root}/')}") or b""

    def line(self, *arguments: str) -> str:
        return "".join(self.records(*arguments)).strip()

    def records(self, *arguments: str, timeout_s: int = TIMEOUT_S) -> list[str]:
        return git(self.root, *arguments, timeout_s=timeout_s)


def parse_raw_diff(records: Sequence[str]) -> dict[str, Difference]:
    """Read what git prints for `--raw -z`."""
    differences = {}
    for fields, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = fields.removeprefix(":").split()
        differences[path] = Difference(_join_id(old_mode, old_blob), _join_id(new_mode, new_blob))
    return differences


def _join_id(mode: str, blob: str) -> str:
    return ABSENT if mode == NO_MODE else f"{mode} {blob}"
