"""Which steps a final answer says have passed. When in doubt, it says nothing."""

import re

from verifier.claims_phrases import LANGUAGES, TOOLS


def claimed_steps(answer: str) -> frozenset[str]:
    steps = set()
    text = re.sub(r'(?s)```.*?```|"[^"\n]*"', " ", answer.lower()).replace("`", "").replace("*", "")
    for language in LANGUAGES:
        for sentence in re.split(r"\n|[.!。] ?", text):
            if not any(h in sentence for h in language["hints"].split("|")) or "?" in sentence:
                continue
            if any(d in " " + sentence.replace(",", " ") + " " for d in language["doubts"].split("|")):
                continue
            subjects = {s: "|".join(filter(None, (TOOLS[s], language["subjects"].get(s)))) for s in TOOLS}
            subject = "(?<![a-z])(?:" + "|".join(subjects.values()) + ")"
            for m in re.finditer(
                f"{subject}(?:{subject}|{language['link']}){{0,30}}+(?:{language['success']})", sentence
            ):
                steps |= {s for s, p in subjects.items() if re.search(p, m[0])}
    return frozenset(steps)
