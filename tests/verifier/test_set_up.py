"""`verify init` and `verify doctor`."""

import json
import os
import time
from argparse import Namespace

import pytest

from tests.helpers import write_files
from tests.session import Session
from verifier.cli import doctor
from verifier.hosts.claude import settings

SETTINGS = ".claude/settings.json"
THEIRS = {"model": "é", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}


@pytest.fixture
def person(tmp_path):
    return Session.in_sample(tmp_path)


@pytest.mark.parametrize("way", [["--hooks"], ["--marketplace", "acme/verifier"]])
def test_init_keeps_the_rest_repeats_nothing_and_can_be_undone(way, person):
    original = json.dumps(THEIRS, indent="\t", ensure_ascii=False) + "\n"
    write_files(person.root, {SETTINGS: original})
    assert "+mode" in person.verify("init", "--dry-run", *way).stdout
    assert not (person.root / "verifier.toml").exists()

    assert set(person.report("init", "--mode", "audit", *way)["files"]) == {"verifier.toml", SETTINGS}
    written = json.loads((person.root / SETTINGS).read_text())
    assert (written["model"], written["hooks"]["Stop"][0]) == ("é", THEIRS["hooks"]["Stop"][0])
    assert person.report("init", *way)["files"] == {}
    assert person.verify("doctor").returncode == 0

    person.verify("init", "--undo")
    assert (person.root / SETTINGS).read_text() == original
    assert not (person.root / "verifier.toml").exists()


def test_init_leaves_an_edited_policy_and_malformed_settings_alone(person):
    write_files(person.root, {"verifier.toml": "max_blocks = 1\n", SETTINGS: "{,}"})
    done = person.verify("init")
    assert (done.returncode, "not valid JSON" in done.stderr) == (2, True)
    assert (person.root / SETTINGS).read_text() == "{,}"
    (person.root / SETTINGS).unlink()
    person.verify("init", "--mode", "warn")
    person.verify("init", "--undo")
    assert (person.root / "verifier.toml").read_text() == "max_blocks = 1\n"


@pytest.mark.parametrize(
    ("files", "detail"),
    [
        ({SETTINGS: "{}"}, "not enabled"),
        ({SETTINGS: json.dumps({"enabledPlugins": {settings.PLUGIN: False}})}, "is disabled"),
        ({".claude/settings.local.json": '{"disableAllHooks": true}'}, "disableAllHooks"),
        ({".claude/settings.local.json": "{"}, "not valid JSON"),
        ({"verifier.toml": "mod = 'warn'"}, "did you mean mode?"),
        ({"verifier.toml": "[steps]\ntest = 'absent-tool -q'"}, "needs absent-tool"),
        ({".git/verifier/off": ""}, "is off"),
        ({".git/verifier/ledger.db": "not a database" * 100}, "cannot be read"),
    ],
)
def test_doctor_finds_the_cause(files, detail, person):
    person.verify("init", "--hooks")
    write_files(person.root, files)
    done = person.verify("doctor", "--json")
    failed = [check for check in json.loads(done.stdout)["checks"] if check["state"] == "failed"]
    assert done.returncode == 1
    assert any(detail in check["detail"] and check["fix"] for check in failed), failed


def test_doctor_notices_a_session_in_which_no_hook_fired(person):
    person.verify("init", "--hooks")
    name = "".join(character if character.isalnum() else "-" for character in str(person.root))
    write_files(person.home, {f".claude/projects/{name}/a.jsonl": ""})
    os.utime(person.root / SETTINGS, (0, time.time() - 24 * 3600))
    assert "no hook fired" in person.verify("doctor").stdout


def test_doctor_notices_that_only_managed_hooks_run(person, monkeypatch, capsys):
    write_files(person.home, {"managed.json": '{"allowManagedHooksOnly": true}'})
    monkeypatch.setenv("HOME", str(person.home))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.setattr(settings, "managed_file", lambda: person.home / "managed.json")
    assert doctor.run(Namespace(json=False), str(person.root)) == 1
    assert "allowManagedHooksOnly is set" in capsys.readouterr().out


def test_doctor_remarks_on_a_tool_that_a_recipe_lacks(person):
    write_files(person.root, {"Makefile": "lint:\n\tbin/flake8\n"})
    person.verify("init", "--hooks")
    done = person.verify("doctor")
    assert (done.returncode, "lint needs bin/flake8" in done.stdout) == (0, True)


@pytest.mark.parametrize("command", ["verify hook", "tee -a ~/events | verify hook", "my-verify hook"])
def test_undo_leaves_a_hook_that_the_person_wrote(command, person):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    write_files(person.root, {SETTINGS: json.dumps(theirs)})
    person.verify("init", "--hooks")
    person.verify("init", "--undo")
    assert json.loads((person.root / SETTINGS).read_text()) == theirs


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_linked_settings_file_stays_linked(link, person):
    write_files(person.home, {"team.json": "{}\n"})
    (person.root / ".claude").mkdir()
    link(person.home / "team.json", person.root / SETTINGS)
    person.verify("init", "--hooks")
    assert "verify hook" in (person.home / "team.json").read_text()

    person.verify("init", "--undo")
    assert (person.root / SETTINGS).samefile(person.home / "team.json")
    assert (person.home / "team.json").read_text() == "{}\n"
