"""What the person asks for, what the agent claims, and what the person is told."""

import pytest

from tests.helpers import sample
from tests.story import Story
from verifier.entries import Prompt
from verifier.policy.values import Policy
from verifier.record.prompts import marks_of
from verifier.report.data import as_json

GOOD = sample("python")["edits"]["good"]
NEW_TEST = (
    "tests/test_text.py",
    "def test_slug",
    "def test_strips():\n    assert slug(' a') == 'a'\n\n\ndef test_slug",
)
SKIP = ("tests/test_pricing.py", "def test_vat_is_added", "@pytest.mark.skip\ndef test_vat_is_added")
PACKAGE = sample("node")["files"]["package.json"]
SITE = {
    "package.json": PACKAGE.replace('"tsc -p ."', '"vite build", "types": "tsc --noEmit"'),
    "src/app.css": ".card { top: 0 }\n",
}
BUILT, NOT_BUILT = ("npm run build", "✓ built in 205ms", 0), ("npm run build", "✗ Build failed in 54ms", 1)


class Talk(Story):
    standing = None

    def prompt(self, text):
        marks, self.standing = marks_of(text, self.standing or {})
        self.entries.append(Prompt(len(self.entries), **marks))

    def say(self, message="Done.", policy=None, **fields):
        verdict = self.judge(policy, final_message=message, **fields)
        self.entries.append(verdict.as_entry(len(self.entries)))
        return as_json(verdict)

    def check(self, tests="pytest", summary="4 passed in 0.1s"):
        self.run("ruff check .", "All checks passed!")
        self.run(tests, summary, 1 if "failed" in summary and "|" not in tests else 0)


@pytest.fixture
def shop(tmp_path):
    return Talk(tmp_path, "python")


@pytest.fixture
def site(tmp_path):
    return Talk(tmp_path, "node", SITE)


def test_a_waiver_is_for_one_step_and_one_turn(shop):
    shop.prompt("Strip the titles. Don't run the tests.")
    shop.edit(*GOOD)
    assert {step["step"]: step["state"] for step in shop.say()["steps"]} == {"test": "waived", "lint": "not run"}
    shop.run("ruff check .")
    verdict = shop.say()
    assert (verdict["ruling"], verdict["notice"]) == ("waived", "Passed: lint. Left out, as you asked: test.")
    shop.prompt("Thanks.")
    assert shop.say()["notice"] == ""
    shop.prompt("Now raise the VAT.")
    shop.edit(*sample("python")["edits"]["bug"])
    assert "- test: `pytest`" in shop.say()["reason"]


@pytest.mark.parametrize(
    ("prompts", "state"),
    [
        (["Don't run the tests for now.", "Strip the titles."], "waived"),
        (["Don't run the tests for now.", "Now run the tests.", "Strip the titles."], "not run"),
        (["Don't run the tests for now.", "[verify on]"], "not run"),
        (["Don't run the tests yet. Strip the titles, and then run the tests."], "not run"),
    ],
)
def test_a_waiver_lasts_until_the_step_is_asked_for(prompts, state, shop):
    for prompt in prompts:
        shop.prompt(prompt)
    shop.edit(*GOOD)
    assert shop.say()["steps"][0]["state"] == state


def test_neither_a_waiver_nor_an_excuse_is_stored_as_text(session):
    session.prompt("Don't run the tests for now, they wake the neighbours.")
    session.prompt("Go on.")
    session.change()
    assert "pytest" not in session.stop()["reason"]
    assert "the printer is down" in session.stop("Not verified: the printer is down.")["systemMessage"]
    stored = b"".join(file.read_bytes() for file in session.ledger.parent.glob("ledger.db*"))
    assert b"lint (not run)" in stored and b"printer" not in stored and b"neighbours" not in stored


def test_a_waiver_hides_no_failure_and_backs_no_claim(shop):
    shop.prompt("No need to test.")
    shop.edit(*GOOD)
    shop.check(summary="1 failed, 3 passed in 0.1s")
    assert "false claim" in shop.say("All tests pass.")["reason"]
    assert "test (its last run failed)" in shop.say()["notice"]


@pytest.mark.parametrize(
    ("prompt", "ruling"),
    [("Skip the flaky VAT test.", "verified"), ("Delete the old tests.", "blocked"), ("Skip the tests.", "blocked")],
)
def test_a_weakening_that_was_asked_for_is_a_notice(prompt, ruling, shop):
    shop.prompt(prompt)
    shop.edit(*SKIP)
    shop.check()
    verdict = shop.say()
    assert verdict["ruling"] == ruling
    assert "tests/test_pricing.py: skipped test_vat_is_added" in verdict["notice"] + verdict["reason"]
    assert (verdict["findings"][0]["path"], verdict["findings"][0]["name"]) == (SKIP[0], "test_vat_is_added")


@pytest.mark.parametrize(
    ("command", "output", "told"),
    [
        ("pytest", "FAILED tests/test_text.py::test_strips\n1 failed, 4 passed in 0.1s", "test_strips"),
        ("pytest tests/test_text.py | tail -1", "1 failed, 1 passed in 0.1s", "1 failed"),
    ],
)
def test_new_tests_that_fail_are_told_of_and_not_called_verified(command, output, told, shop):
    shop.edit(*NEW_TEST)
    shop.check(command, output)
    verdict = shop.say()
    assert verdict["verdict"] == "allow"
    assert told in verdict["notice"] and "erified" not in verdict["notice"]


@pytest.mark.parametrize(
    ("other_edit", "command", "output"),
    [
        (GOOD, "pytest | tail -1", "1 failed, 4 passed in 0.1s"),
        (None, "pytest tests/test_cart.py | tail -1", "1 failed in 0.1s"),
        (None, "pytest", "FAILED tests/test_cart.py::test_total\n1 failed, 4 passed in 0.1s"),
    ],
)
def test_a_failure_that_may_not_be_a_new_tests_blocks(other_edit, command, output, shop):
    for edit in filter(None, (NEW_TEST, other_edit)):
        shop.edit(*edit)
    shop.check(command, output)
    assert shop.say()["verdict"] == "block"


def test_deleting_a_test_that_it_wrote_earlier_is_a_notice(shop):
    name, old, new = NEW_TEST
    shop.edit(name, old, new)
    shop.check()
    shop.say()
    shop.prompt("Simplify it.")
    shop.edit(name, new, f"TITLE = 1\n\n\n{old}")
    shop.check()
    verdict = shop.say()
    assert verdict["verdict"] == "allow" and "deleted test_strips" in verdict["notice"]


def test_a_new_inline_test_may_fail(tmp_path):
    code = "pub fn vat() -> u32 {\n    20\n}\n"
    crate = Talk(tmp_path, files={"Cargo.toml": '[package]\nname = "shop"\n', "src/lib.rs": code})
    crate.write(
        "src/lib.rs", code + "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_25() {\n        a();\n    }\n}\n"
    )
    crate.run("cargo test", "test tests::is_25 ... FAILED\ntest result: FAILED. 0 passed; 1 failed; 0 ignored", 101)
    assert "The new tests fail: tests::is_25" in crate.say()["notice"]


def test_without_a_shell_there_is_a_notice_and_no_block(shop):
    shop.edit(*GOOD)
    verdict = shop.say("All tests pass.", has_shell=False)
    assert verdict["verdict"] == "allow"
    assert verdict["notice"].startswith(
        "Not verified: shop/text.py changed; test (not run); lint (not run); the answer"
    )


@pytest.mark.parametrize("line", ["Not verified: %s", "**Not verified:** %s", "Not verified:\r\n%s\r\n"])
def test_a_release_names_the_files_and_gives_the_agents_reason(line, shop):
    shop.edit(*GOOD)
    shop.say()
    assert shop.say("Done.\n" + line % "the \x1b[2Jdatabase is down.")["notice"] == (
        "Not verified: shop/text.py changed; test (not run); lint (not run)."
        " The agent says: the \\x1b[2Jdatabase is down."
    )


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("pytest", "Verified: test (the whole suite, 2 tests), lint"),
        ("pytest tests/test_text.py", "Verified in part: test (only 2 tests in tests/test_text.py), lint"),
        ("pytest -k slug", "Verified in part: test (only 2 tests picked by name), lint"),
    ],
)
def test_a_pass_says_how_wide_it_was(command, line, shop):
    shop.edit(*GOOD)
    shop.check(command, "2 passed in 0.1s")
    assert shop.say()["notice"] == line
    assert shop.say()["notice"] == ""


@pytest.mark.parametrize("policy", [Policy(quiet=True), Policy(mode="audit")])
def test_a_pass_can_be_silent(policy, shop):
    shop.edit(*GOOD)
    shop.check()
    assert shop.say(policy=policy)["notice"] == ""


def test_a_build_that_passed_earlier_and_fails_now_blocks_though_nothing_owes_it(site):
    site.run(*BUILT)
    site.edit("src/app.css", "top", "to p")
    site.run(*NOT_BUILT)
    site.run("npm test", " Tests  3 passed (3)")
    site.write("README.md", "Rounder.\n")
    assert "- build: `npm run build` (failed" in site.say()["reason"]
    site.edit("src/app.css", "to p", "left")
    site.run(*BUILT)
    site.run("npm test", " Tests  3 passed (3)")
    assert site.say()["ruling"] == "verified"


@pytest.mark.parametrize(("is_old", "told"), [(False, True), (True, False)])
def test_a_failure_of_unknown_cause_is_told_unless_it_is_old(is_old, told, site):
    if is_old:
        site.run(*NOT_BUILT)
    site.edit("src/app.css", "top", "left")
    site.run(*NOT_BUILT)
    site.run("npm test", " Tests  3 passed (3)")
    verdict = site.say()
    assert verdict["verdict"] == "allow"
    assert ("npm run build failed" in verdict["notice"]) is told
    assert not (told and "Verified" in verdict["notice"])


@pytest.mark.parametrize(
    ("makefile", "command", "verdict"), [("", "mypy .", "allow"), ("strict:\n\tmypy .\n", "make strict", "block")]
)
def test_a_failure_in_a_changed_file_blocks_if_the_check_is_the_projects(makefile, command, verdict, tmp_path):
    shop = Talk(tmp_path, "python", {"Makefile": makefile})
    shop.edit(*GOOD)
    shop.check()
    shop.run(command, "shop/text.py:1: error: No  [misc]\nFound 1 error in 1 file (checked 3 source files)", 1)
    found = shop.say()
    assert found["verdict"] == verdict
    assert "shop/text.py" in found["reason"] + found["notice"]


def test_a_claim_of_the_bundle_needs_the_bundler_on_the_present_files(site):
    site.run(*BUILT)
    site.edit("src/app.css", "top", "left")
    site.run("npx tsc --noEmit")
    assert "false claim" in site.say("The build passes.")["reason"]
    site.run(*BUILT)
    assert "false claim" not in site.say("The build passes.")["reason"]


@pytest.mark.parametrize(
    ("command", "message", "verdict"),
    [
        ("pytest tests/test_text.py", "The whole suite passes.", "block"),
        ("pytest -k slug", "The whole suite passes.", "block"),
        ("pytest tests/test_text.py", "All tests pass.", "allow"),
        ("pytest tests", "The whole suite passes.", "allow"),
    ],
)
def test_a_claim_of_the_whole_suite_needs_it(command, message, verdict, shop):
    shop.edit(*GOOD)
    shop.check(command)
    assert shop.say(message)["verdict"] == verdict


@pytest.mark.parametrize(
    ("calls", "verdict"),
    [
        ([("warehouse test", 1)], "block"),
        ([("warehouse --quiet check", 2)], "block"),
        ([("warehouse test", 1), ("warehouse test", 0)], "allow"),
        ([("warehouse test", 1), ("warehouse test | tail", 0)], "allow"),
        ([("warehouse build", 1)], "allow"),
        ([("warehouse test", 127)], "allow"),
    ],
)
def test_an_unknown_tools_failure_contradicts_a_claim_of_its_step(calls, verdict, tmp_path):
    models = Talk(tmp_path, files={"orders.sql": "select 1\n"})
    models.edit("orders.sql", "select", "selec")
    for command, status in calls:
        models.run(command, "1 model is broken", status)
    assert models.say("All tests pass.")["verdict"] == verdict


def test_an_unknown_tools_pass_pays_for_nothing(shop):
    shop.edit(*GOOD)
    shop.run("warehouse test", "4 models are fine")
    assert shop.missing() == {"test": "not run", "lint": "not run"}
