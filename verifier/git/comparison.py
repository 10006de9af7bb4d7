"""Compares contents. The stop, the push, the report and `verify` all come here."""

import functools
import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection

from verifier.errors import VerifierError
from verifier.git.command import git
from verifier.git.history import parse_raw_diff
from verifier.git.ids import MAX_HASHED_BYTES, read_file_id
from verifier.git.snapshots import is_in_any, take_snapshot
from verifier.values import ABSENT, SUBMODULE, Content, Difference, blob_of, is_made_up, mode_of

MAX_NAMED_PATHS = 200  # beyond this, listing the whole tree is safer than a long command line
MAX_LISTINGS = 3  # and beyond so many, it is cheaper than asking again


class Worktree:
    """A checkout with its submodules. Each answer of git's is remembered."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._tree_ids: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)  # by checkout and tree
        self._listings: Counter[tuple[str, str]] = Counter()
        self._whole_trees: set[tuple[str, str]] = set()
        self._compare_trees = functools.cache(self._find_changed_paths)
        self._checkout_of = functools.cache(self._find_checkout)
        self._blobs_on_disk = functools.cache(self._read_blobs)

    @functools.cached_property
    def present(self) -> Content:
        return take_snapshot(self.root)

    def compare(self, old: Content, new: Content) -> dict[str, Difference]:
        """Return each file that differs. A submodule stands for itself only where its commits cannot be read."""
        unwatched = {*old.unwatched, *new.unwatched}
        paths = {path for path, _ in old.overlay.items() ^ new.overlay.items()}
        if old.tree != new.tree:
            paths.update(self._compare_trees("", old.tree, new.tree))
        differences = {}
        while paths:
            olds, news = self.find_ids(old, paths), self.find_ids(new, paths)
            paths = set()
            for path in olds:
                difference = Difference(olds[path], news[path])
                if difference.before == difference.after or (ABSENT in difference and is_in_any(path, unwatched)):
                    continue
                if (inside := self._compare_submodule(path, difference)) is None:
                    differences[path] = difference
                else:
                    paths.update(inside)
        return self._without_conversions(dict(sorted(differences.items())), old, new)

    def find_moved_submodules(self, old: str, new: str) -> dict[str, Difference]:
        """Return each submodule that is at another commit in the one tree than in the other."""
        paths = self._compare_trees("", old, new)
        olds, news = self.find_ids(Content(old), paths), self.find_ids(Content(new), paths)
        return {path: Difference(olds[path], news[path]) for path in paths if mode_of(news[path]) == SUBMODULE}

    def find_ids(self, content: Content, paths: Collection[str]) -> dict[str, str]:
        ids = {}
        by_checkout = defaultdict(list)
        for path in paths:
            if path in content.overlay:
                ids[path] = content.overlay[path]
            else:
                by_checkout[self._checkout_of(posixpath.dirname(path))].append(path)
        for checkout, inside in by_checkout.items():
            ids |= self._find_committed_ids(content, checkout, inside)
        return ids

    def find_untracked(self, content: Content, paths: Collection[str]) -> set[str]:
        """Return those of the paths that the content's commits lack."""
        submodules = {path: file_id for path, file_id in content.overlay.items() if mode_of(file_id) == SUBMODULE}
        committed = self.find_ids(Content(content.tree, submodules), paths)
        return {path for path in paths if committed[path] == ABSENT}

    def _without_conversions(
        self, differences: dict[str, Difference], old: Content, new: Content
    ) -> dict[str, Difference]:
        """One file may have several ids: git converts CRLF and LFS files, and a large one is not always hashed."""
        suspects = []
        for path, ids in differences.items():
            may_be_converted = (path in old.overlay) != (path in new.overlay) and path not in self.present.overlay
            if mode_of(ids.before) == mode_of(ids.after) and (may_be_converted or any(map(is_made_up, ids))):
                suspects.append(path)
        for path, present in self.find_ids(self.present, suspects).items() if suspects else ():
            if set(map(blob_of, differences[path])) <= {blob_of(present), *self._blobs_on_disk(path)}:
                del differences[path]
        return differences

    def _read_blobs(self, path: str) -> set[str]:
        return {blob_of(read_file_id(f"{self.root}/{path}", max_bytes=limit)) for limit in (0, MAX_HASHED_BYTES)}

    def _compare_submodule(self, path: str, difference: Difference) -> list[str] | None:
        is_submodule = all(file_id == ABSENT or mode_of(file_id) == SUBMODULE for file_id in difference)
        if not is_submodule or self._checkout_of(path) != path:
            return None
        try:
            return self._compare_trees(path, blob_of(difference.before), blob_of(difference.after))
        except VerifierError:
            return None

    def _find_changed_paths(self, checkout: str, old: str, new: str) -> list[str]:
        if not (old and new):
            return list(self._list_tree(checkout, old or new, ()))
        options = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")
        paths = []
        for name, difference in parse_raw_diff(git(f"{self.root}/{checkout}", "diff-tree", *options, old, new)).items():
            paths.append(posixpath.join(checkout, name))
            self._tree_ids[checkout, old][paths[-1]] = difference.before
            self._tree_ids[checkout, new][paths[-1]] = difference.after
        return paths

    def _find_committed_ids(self, content: Content, checkout: str, paths: list[str]) -> dict[str, str]:
        tree = content.tree
        if checkout:
            link = self.find_ids(content, [checkout])[checkout]
            if mode_of(link) != SUBMODULE:  # in this content it is a plain folder, or is not there
                return self._find_committed_ids(content, self._checkout_of(posixpath.dirname(checkout)), paths)
            tree = blob_of(link)
        known = self._tree_ids[checkout, tree]
        unknown = [path for path in paths if path not in known]
        if unknown and (checkout, tree) not in self._whole_trees:
            self._listings[checkout, tree] += 1
            if len(unknown) > MAX_NAMED_PATHS or self._listings[checkout, tree] > MAX_LISTINGS:
                self._whole_trees.add((checkout, tree))
                unknown = []
            known |= dict.fromkeys(unknown, ABSENT) | self._list_tree(checkout, tree, unknown)
        return {path: known.get(path, ABSENT) for path in paths}

    def _list_tree(self, checkout: str, tree: str, paths: Collection[str]) -> dict[str, str]:
        if not tree:
            return {}
        names = [f":(literal){path.removeprefix(f'{checkout}/')}" for path in paths]
        ids = {}
        for record in git(f"{self.root}/{checkout}", "ls-tree", "-r", "-z", tree, "--", *names):
            fields, _, name = record.partition("\t")
            mode, _, blob = fields.split()
            ids[posixpath.join(checkout, name)] = f"{mode} {blob}"
        return ids

    def _find_checkout(self, folder: str) -> str:
        """Return the submodule that holds the folder, or the empty root."""
        if not folder or os.path.exists(f"{self.root}/{folder}/.git"):
            return folder
        return self._checkout_of(posixpath.dirname(folder))
