"""What a change took out of the product. A test of that may go with it."""

import functools
import posixpath
import re
from collections.abc import Sequence

from checks import documents
from checks.ecosystems.file_kinds import is_source
from checks.model import Edit
from checks.syntax.definitions import uses_name
from checks.syntax.parsing import plain

# These say nothing about what a test is a test of.
COMMON_WORDS = frozenset(
    "assert async await const def else end equal err error errorf expect false fatal fatalf for func function let"
    " new nil none not null public return self test testing the this tobe toequal true var void".split()
)
_INLINE_TESTS = r"(?s)#\[cfg\(test\)\]\s*+(?:pub\S{0,20} )?mod \w+ \{.*|#\[(?:\w+::)*(?:rs)?test\b.*"
KEY_IN_CODE = r"""["']([\w./-]++)["']\s*+(?::|=>)"""


class Removals:
    """`sources` are the edits to all but tests."""

    def __init__(self, sources: Sequence[Edit]) -> None:
        self.sources = list(map(_without_inline_tests, sources))
        self.is_renamed = functools.cache(self._find_is_renamed)

    def took_away_subject_of(self, code: str) -> bool:
        """Tell whether the code of a test or an assertion uses a name, a word or a key that is gone."""
        if not self._gone_words.isdisjoint(words_in(code)):
            return True
        # As `rates["de"]`, `t("cart.title")` and `messages.title` do.
        return not self._gone_keys.isdisjoint(re.findall(r"""["'`.:]([\w/-]++)(?!\()""", code))

    def took_away_file_of(self, tests: Edit) -> bool:
        deleted = (source.path for source in self.sources if source.after is None)
        stems = {posixpath.basename(path).partition(".")[0].lower() for path in deleted} - {""}
        return any(stem in tests.path.lower() for stem in stems) or bool(stems & words_in(tests.before or ""))

    @functools.cached_property
    def is_mostly_removal(self) -> bool:
        """Whether the product's source lost more lines than it gained."""
        code = [edit for edit in self.sources if is_source(edit.path)]
        lost = sum(len((edit.before or "").splitlines()) - len((edit.after or "").splitlines()) for edit in code)
        return lost > 0

    def _find_is_renamed(self, name: str) -> bool:
        """Tell whether the product's code held this name, and no longer does."""
        return any(uses_name(edit.path, plain(edit.before), name) for edit in self._losers.get(name, [])[:3])

    def only_follows_renames(self, tests: Edit) -> bool:
        old = re.split(r"(\w+)", plain(tests.before))
        new = re.split(r"(\w+)", plain(tests.after))
        if len(old) != len(new):
            return False
        replaced = {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]}
        return all(name.isidentifier() and self.is_renamed(name) for name, _ in replaced)

    @functools.cached_property
    def _losers(self) -> dict[str, list[Edit]]:
        """The edits after which a file no longer holds a word, by that word."""
        losers: dict[str, list[Edit]] = {}
        for edit in self.sources:
            for word in set(re.findall(r"\w+", edit.before or "")) - set(re.findall(r"\w+", edit.after or "")):
                losers.setdefault(word, []).append(edit)
        return losers

    @functools.cached_property
    def _gone_words(self) -> set[str]:
        gone = set()
        for edit in self.sources:
            gone |= words_in(edit.before or "") - words_in(edit.after or "")
        return gone

    @functools.cached_property
    def _gone_keys(self) -> set[str]:
        """A key may be short, or a word that the file still holds elsewhere."""
        return {part for edit in self.sources for key in _removed_keys(edit) for part in (key, key.rpartition(".")[2])}


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[a-z_]\w{2,}", text.lower())) - COMMON_WORDS


def _without_inline_tests(edit: Edit) -> Edit:
    """By custom, Rust's tests stand at the end of the file that they test."""
    if not edit.path.endswith(".rs"):
        return edit
    before, after = (text and re.sub(_INLINE_TESTS, "", text) for text in (edit.before, edit.after))
    return Edit(edit.path, before, after)


def _removed_keys(edit: Edit) -> set[str]:
    before = plain(edit.before)
    after = plain(edit.after)
    old = _key_paths(documents.parse(edit.path, before))
    new = _key_paths(documents.parse(edit.path, after))
    if old and new:
        return {keys[-1] for keys in old - new if len(keys) == 1 or keys[:-1] in new}
    return set(re.findall(KEY_IN_CODE, before)) - set(re.findall(KEY_IN_CODE, after))


def _key_paths(document: object) -> set[documents.Keys]:
    return {keys[: depth + 1] for keys, _ in documents.leaves(document) for depth in range(len(keys))}
