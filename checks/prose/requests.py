"""What a prompt asks of the checks: to leave a step out, to run it after all, or to weaken it."""

import re
from collections.abc import Iterator

from checks.prose.request_phrases import EVERYTHING, LANGUAGES, REFERS_BACK, TOOLS, TOPICS, Phrases

MAX_PROMPT_CHARACTERS = 50_000
MAX_SENTENCE_CHARACTERS = 400
QUOTED_LINES = r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)|^(?:[ \t]*(?:>|//|#|\$ )|    (?! *[-*\d])|\t)[^\n]*"
QUOTED_WORDS = r""""[^"]{0,2000}"|“[^”]{0,2000}”|「[^」]{0,2000}」|«[^»]{0,2000}»|(?<!\w)'[^\n]{0,200}?'(?!\w)"""
QUOTED_CODE = r"`[^`\n]*(?:n't|skip|no )[^`\n]*`"
# A line that announces somebody else's text.
BEFORE_A_PASTE = (
    r"(?m)^.*(?:says?|said|wrote|reads|here(?:'s| is)|readme|comment|message|e-?mail|output|logs?\b"
    r"|error|issue|ticket|past|dice|escribió|mensaje|コメント|ログ|メッセージ|内容|评论|日志|消息|说).*[:：][ \t]*$"
)
SENTENCE_END = rf"\n|(?<=[.!?])\s(?!{REFERS_BACK})|(?<=[。！？])"


class Requests:
    """Each is a set of steps, but for `weakenings`, which holds keys of a language's `weakens`."""

    __slots__ = ("runs", "waived_for_session", "waived_for_turn", "weakenings")

    def __init__(self) -> None:
        self.waived_for_turn: set[str] = set()
        self.waived_for_session: set[str] = set()
        self.runs: set[str] = set()
        self.weakenings: set[str] = set()


def requests_in(prompt: str, *, has_waiver: bool = False) -> Requests:
    """`has_waiver` says that an earlier prompt waived a step, which this one may ask for again."""
    requests = Requests()
    text = prompt[:MAX_PROMPT_CHARACTERS].lower().replace("’", "'").replace("\r\n", "\n")
    for sentence, language in _candidates(text, "waives"):
        _read_waivers(sentence, language, requests)
    for sentence, language in _candidates(text, "weakens"):
        _read_weakenings(sentence, language, requests)
    if has_waiver or requests.waived_for_turn or requests.waived_for_session:
        for sentence, language in _candidates(text, "runs"):
            _read_runs(sentence, language, requests)
    return requests


def _candidates(text: str, kind: str) -> Iterator[tuple[str, Phrases]]:
    """The sentences that may hold a request of this kind."""
    languages = [language for language in LANGUAGES if _holds(language["hints"][kind], text)]
    if not languages or not _holds(TOPICS, text):  # most prompts end here, before any pattern is compiled
        return
    for sentence in _own_sentences(text):
        for language in languages:
            if _holds(language["hints"][kind], sentence) and not re.search(language["doubts"], sentence):
                yield sentence, language


def _own_sentences(text: str) -> Iterator[str]:
    """Those about checks, less what the person quoted or pasted."""
    text = re.sub(QUOTED_LINES, "…", text) if "\n" in text or text.startswith(">") else text
    if _holds(":\n|：\n|: \n", text):
        text = _without_paste(text)
    if _holds("\"|“|「|«| '|`", text):
        text = re.sub(f"{QUOTED_WORDS}|{QUOTED_CODE}", "…", text)
    for sentence in re.split(SENTENCE_END, text.replace("`", "").replace("**", "")):
        if len(sentence) <= MAX_SENTENCE_CHARACTERS and _holds(TOPICS, sentence):
            yield sentence.strip(" \t-*•")


def _without_paste(text: str) -> str:
    """Nothing marks the end of a paste, but a last paragraph of one line is likely the person's own."""
    announcement = re.search(BEFORE_A_PASTE, text)
    if not announcement:
        return text
    *pasted, last = text[announcement.end() :].strip().split("\n\n")
    return text[: announcement.end()] + (f"\n{last}" if pasted and "\n" not in last else "")


def _read_waivers(sentence: str, language: Phrases, requests: Requests) -> None:
    waived = _steps_named(_pattern(language["waives"], language), sentence, language)
    if waived and re.search(language["lasting"], sentence):
        requests.waived_for_session |= waived
    else:
        requests.waived_for_turn |= waived


def _read_runs(sentence: str, language: Phrases, requests: Requests) -> None:
    requests.runs |= _steps_named(_pattern(language["runs"], language), _without_waivers(sentence, language), language)


def _read_weakenings(sentence: str, language: Phrases, requests: Requests) -> None:
    rest = _without_waivers(sentence, language)
    for name, pattern in language["weakens"].items():
        if any(not re.search(language["negation"], rest[: found.start()]) for found in re.finditer(pattern, rest)):
            requests.weakenings.add(name)


def _without_waivers(sentence: str, language: Phrases) -> str:
    """To say "skip the tests" is not to ask for a skipped test."""
    if not _holds(language["hints"]["waives"], sentence):
        return sentence
    return re.sub(_pattern(language["waives"], language), ",", sentence)


def _pattern(forms: str, language: Phrases) -> str:
    """Its groups are the lists of subjects."""
    subject = f"{language['article']}(?:{'|'.join(_subjects(language).values())})"
    subjects = f"{subject}(?:{language['joiner']}{subject})*"
    return f"{language['opening']}(?:{forms.replace('SUBJECTS', f'({subjects})')}){language['closing']}"


def _steps_named(pattern: str, sentence: str, language: Phrases) -> set[str]:
    lists = [named for found in re.finditer(pattern, sentence) for named in found.groups() if named]
    if not lists:
        return set()
    any_subject = "|".join(f"(?P<{step}>{words})" for step, words in _subjects(language).items())
    steps = {str(found.lastgroup) for found in re.finditer(any_subject, " ".join(lists))}
    return set(TOOLS) if EVERYTHING in steps else steps


def _subjects(language: Phrases) -> dict[str, str]:
    named = language["subjects"]
    return {step: "|".join(filter(None, (named.get(step), TOOLS.get(step)))) for step in (*TOOLS, EVERYTHING)}


def _holds(words: str, text: str) -> bool:
    return any(word in text for word in words.split("|"))
