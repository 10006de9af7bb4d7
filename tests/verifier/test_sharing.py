"""What is made to be shared holds no variable's value and no URL's credentials."""

import json
from pathlib import Path

import pytest

from tests.helpers import write_files
from verifier.secrets import for_sharing

MARKETPLACES = ".claude/plugins/known_marketplaces.json"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('A=1 B=\'x y\' C="x \\" y" D=x\\ y pytest', "A=*** B=*** C=*** D=*** pytest"),
        ("export A=$(cat 'a b')x;B=`id -u` pytest", "export A=***;B=*** pytest"),
        ("(A=1 make test DB+=x)", "(A=*** make test DB+=***)"),
        ("run `A=1 pytest` and `make B=2`", "run `A=*** pytest` and `make B=***`"),
        ("docker run -e A=1 -eB=2 --env=C=3 -e 'D=x y' app", "docker run -e A=*** -eB=*** --env=C=*** -e 'D=***' app"),
        ("sh -c 'cd a && A=1 pytest'", "sh -c 'cd a && A=*** pytest'"),
        ("$env:A = 'x y'; $env:B=2; pytest", "$env:A = ***; $env:B=***; pytest"),
        ("A='cut off her", "A=***"),
        ("pytest --db https://word@db/a?sig=x&v=1", "pytest --db https://***@db/a?sig=***&v=***"),
        ("pytest --cov=shop 'a.py::test[n=1]' -k 'a == b'", "pytest --cov=shop 'a.py::test[n=1]' -k 'a == b'"),
    ],
)
def test_values_and_credentials_are_masked(text, expected):
    assert for_sharing(text) == expected


def test_the_report_and_the_file_of_a_wrong_verdict_hold_no_value(session):
    session.run("git switch -qc topic")
    session.prompt()
    session.change()
    session.bash("DB=hunter2 pytest -q; git commit -qam More")
    session.stop()
    shared = [
        session.verify("report").stdout,
        session.verify("report", "--json").stdout,
        Path(session.report("wrong")["file"]).read_text(),
    ]
    for text in shared:
        assert "DB=*** pytest" in text
        assert "hunter2" not in text


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me:hunter2@example.com:8443/a.git", "https://example.com:8443/a.git"),
        ("https://hunter2@example.com/a.git?token=hunter2#main", "https://example.com/a.git#main"),
        ("ssh://git:hunter2@example.com/a.git", "ssh://git@example.com/a.git"),
        ("git@example.com:a.git", "git@example.com:a.git"),
    ],
)
@pytest.mark.parametrize("is_named", [True, False])
def test_init_leaves_the_marketplaces_credentials_out(url, expected, is_named, session):
    source = {"source": "git", "url": url, "headers": {"Authorization": "hunter2"}}
    write_files(session.home, {MARKETPLACES: json.dumps({"completion-verifier": {"source": source}})})
    session.verify("init", *(["--marketplace", url] if is_named else []))
    settings = json.loads((session.root / ".claude/settings.json").read_text())
    assert settings["extraKnownMarketplaces"]["completion-verifier"]["source"] == {"source": "git", "url": expected}
