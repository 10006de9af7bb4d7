"""What is kept of a prompt: never its text."""

import re

from checks.prose.requests import requests_in
from verifier.record.recorder import Recorder
from verifier.values import Json

_PASTED_PASS = r"(?m)^ *(?:--- PASS|PASS\b|ok {1,2}\t|OK$|test result: ok)|^[= ]*(?:Tests:? +)?\d+ pass(?:ed|ing)\b"


def record_prompt(recorder: Recorder, text: str, when: float, adds_to_last: bool = False) -> None:
    """Store what a prompt of the person's own asks for."""
    with recorder.ledger.transaction():
        marks, standing = marks_of(text, recorder.state.standing_marks(), adds_to_last)
        recorder.state.set_standing_marks(standing)
        recorder.ledger.add_prompt(recorder.session, when, marks)


def marks_of(prompt: str, standing: Json, adds_to_last: bool = False) -> tuple[Json, Json]:
    """Return the fields of its `Prompt` entry, and what stands for later prompts. `standing` stood before it.

    Words that are typed to refuse a call add to the last prompt, so what that asked for still holds.
    """
    text = prompt.lower()
    off = text.rfind("[verify off]")
    on = text.rfind("[verify on]")
    is_off = off > on or (standing.get("is_off", False) and on < 0)
    waived = set(standing.get("waived_steps", ()) if on < 0 else ())
    requests = requests_in(prompt, has_waiver=bool(waived))
    waived = (waived | requests.waived_for_session) - requests.runs
    marks: Json = {
        "is_waived": is_off or "[skip verify]" in text,
        "shows_a_pass": "\n" in prompt and bool(re.search(_PASTED_PASS, prompt)),
        "waived_steps": tuple(sorted((waived | requests.waived_for_turn) - requests.runs)),
        "weakenings": tuple(sorted(requests.weakenings)),
    }
    if adds_to_last and (last := standing.get("last")):
        marks["is_waived"] = marks["is_waived"] or (last["is_waived"] and on < 0)
        marks["waived_steps"] = tuple(sorted({*marks["waived_steps"], *last["waived_steps"]} - requests.runs))
        marks["weakenings"] = tuple(sorted({*marks["weakenings"], *last["weakenings"]}))
    return marks, {"is_off": is_off, "waived_steps": sorted(waived), "last": marks}
