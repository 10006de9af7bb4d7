"""Which steps a final message says have passed. When in doubt, it says nothing."""

import re
from collections import namedtuple
from collections.abc import Iterator

from checks.prose.claim_phrases import LANGUAGES, TOOLS, Phrases

MAX_MESSAGE_CHARACTERS = 50_000
MAX_SENTENCE_CHARACTERS = 600
QUOTED = r"""(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)|^[ \t]*(?:>|[-*] \[ \])[^\n]*"""
QUOTED += r"""|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|«[^»\n]*»|(?<!\w)'[^'\n]*'(?!\w)|`[^`\n]*(?:pass|green|succe)[^`\n]*`"""
SENTENCE_END = r"(?<=[.!?])\s|(?<=[。！？])"
HEADING = r"(?P<level>#+) |\*\*[^*]+\*\*:?\s*$"
BOLD_DEPTH = 7  # a line in bold is a heading beneath all of Markdown's six
TICKED = r"\s*[-*] \[x\]"
ITEM = r"\s+\S|[-•・|✅✓✔]|\* |\d+[.)、]"

# `is_whole` is true for "the full suite passes". Every stop loads this module, and `typing` is slow to load.
Claim = namedtuple("Claim", ["step", "is_whole"])


def claims_in(message: str) -> frozenset[Claim]:
    text = message[:MAX_MESSAGE_CHARACTERS].lower()
    languages = [language for language in LANGUAGES if _holds(language["hints"], text)]
    if not languages:  # most messages end here, before any pattern is compiled
        return frozenset()
    text = re.sub(QUOTED, " … ", text).replace("`", "").replace("’", "'")
    return frozenset(
        claim
        for language in languages
        if not re.search(language["admissions"], text.replace("*", ""))
        for sentence in _plain_statements(text, language)
        for claim in _claimed_in(sentence, language)
    )


def claimed_steps(message: str) -> frozenset[str]:
    return frozenset(claim.step for claim in claims_in(message))


def _plain_statements(text: str, language: Phrases) -> Iterator[str]:
    """What stands under "## Plan" is no statement, and nor is a list that follows "Before you merge:"."""
    headings: dict[int, str] = {}  # those that the line stands under, by their depth
    lead, was_item = "", False
    for marked in filter(str.strip, text.split("\n")):
        line, is_item = marked.replace("*", "").rstrip(), bool(re.match(ITEM, marked))
        if heading := re.match(HEADING, marked):
            depth = len(heading["level"] or "") or BOLD_DEPTH
            headings = {level: each for level, each in headings.items() if level < depth} | {depth: line}
        elif was_item and not is_item and not line.endswith((":", "：")):
            headings = {}  # a closing paragraph is seldom part of the last section
        was_item = is_item
        starts_a_table = line.startswith("|") and not lead.startswith("|")
        if not is_item or (starts_a_table and _is_proposal(line, language)):
            lead = line
        is_ticked = bool(re.match(TICKED, marked))  # done, even under "Test plan"
        if not _holds(language["hints"], line) or (is_item and not is_ticked and _casts_doubt(lead, language)):
            continue
        if is_ticked or not any(_is_proposal(words, language) for words in (*headings.values(), _label(line))):
            yield from (each for each in re.split(SENTENCE_END, line) if _is_statement(each, language))


def _label(line: str) -> str:
    """As in "Goal: all tests pass"."""
    label, *rest = re.split("[:：]| [—–-] ", line, maxsplit=1)
    return re.split(SENTENCE_END, label)[-1] if rest else ""


def _casts_doubt(lead: str, language: Phrases) -> bool:
    last = re.split(SENTENCE_END, lead.rstrip("。"))[-1]
    if last.endswith((":", "：")) and _is_doubtful(last, language):
        return not re.search(language["done"], last)
    return _is_proposal(last, language)


def _is_proposal(words: str, language: Phrases) -> bool:
    return bool(words) and bool(re.search(language["proposals"], words)) and not re.search(language["done"], words)


def _is_statement(sentence: str, language: Phrases) -> bool:
    if len(sentence) > MAX_SENTENCE_CHARACTERS or not _holds(language["hints"], sentence):
        return False
    return not _is_doubtful(sentence, language) and not re.match(rf"[-•\d.)\s]*(?:{language['orders']})", sentence)


def _is_doubtful(sentence: str, language: Phrases) -> bool:
    return _holds("?|？|¿", sentence) or _holds(language["doubts"], re.sub(r"[,.:;()!¡]", " ", f" {sentence} "))


def _claimed_in(sentence: str, language: Phrases) -> Iterator[Claim]:
    subjects = {step: "|".join(filter(None, (TOOLS[step], language["subjects"].get(step)))) for step in TOOLS}
    subject = f"(?<![a-z_/.-])(?:{language['whole']}|{'|'.join(subjects.values())})"
    forms = [
        f"{subject}(?:{subject}|{language['link']}){{0,30}}+(?:{language['success']})",
        language["inverted"].replace("SUBJECT", subject),
    ]
    for claim in re.finditer("|".join(filter(None, forms)), sentence):
        for step, pattern in subjects.items():
            if re.search(pattern, claim[0]):
                yield Claim(step, is_whole=step == "test" and bool(re.search(language["whole"], claim[0])))


def _holds(words: str, text: str) -> bool:
    return any(word in text for word in words.split("|"))
