"""The manual's examples are run, and its generated pages are current."""

import http.server
import json
import re
import shlex
import subprocess
import sys
import threading

import pytest

from scripts.generate import GENERATED
from tests.helpers import ROOT, write_files
from tests.session import Session
from verifier.hosts.claude import settings
from verifier.policy.schema import PolicyFile
from verifier.policy.validate import Layer

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(language, pages=PAGES):
    texts = (PAGES[page].read_text("utf-8") for page in pages)
    return [block for text in texts for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)]


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.install] * n.endswith(".svg")) for n in GENERATED])
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text("utf-8") == GENERATED[name](), "run `make docs`"


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block.partition("#")[0][:40].strip())
def test_commands(block, session):
    session.verify("init", "--hooks")
    session.change()
    for line in block.splitlines():
        done = session.verify(*shlex.split(line, comments=True)[2:])
        assert (done.returncode, bool(done.stdout)) == (line.startswith("$ verify --dry-run"), True), line


def test_policies():
    layers = [Layer("example", block, is_the_persons="config.toml" in block) for block in blocks("toml")]
    assert layers and all(layer.settings and not layer.problems for layer in layers)
    assert [key for key in PolicyFile.model_fields if f"| `{key}" not in PAGES["policy.md"].read_text("utf-8")] == []


def test_managed_settings():
    (example,) = map(json.loads, blocks("json", ["install.md"]))
    assert settings.with_plugin(example, settings.parse_source("your-org/completion-verifier")) == example


def test_the_block(session):
    session.break_vat()
    session.bash("pytest")
    assert blocks("text", ["rules.md"]) == [session.stop()["reason"] + "\n"]


def test_the_slack_example(tmp_path):
    posts = []

    class Slack(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    session = Session.in_sample(tmp_path)
    (script,), defaults = blocks("python", ["policy.md"]), blocks("toml", ["policy.md"])[-1]
    write_files(session.home, {"bin/verifier-slack": script, ".config/verifier/config.toml": defaults})
    with http.server.HTTPServer(("127.0.0.1", 0), Slack) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        session.environment |= {"SLACK_WEBHOOK_URL": f"http://127.0.0.1:{server.server_port}", "no_proxy": "*"}
        session.prompt()
        session.change()
        session.stop()
        session.stop("Not verified: no time.")
        server.shutdown()
    notice = "Not verified: shop/pricing.py changed; test (not run); lint (not run). The agent says: no time."
    assert posts == [{"text": f"shop: {notice}"}]


def test_the_ecosystem_example(plugin, tmp_path):
    (module,) = blocks("python", ["architecture.md"])
    registry = (plugin / "checks/ecosystems/__init__.py").read_text()
    registry = registry.replace("    go,", "    gleam, go,").replace("    go.ECO", "    gleam.ECOSYSTEM, go.ECO")
    subprocess.run(["git", "clone", "-q", plugin, tmp_path / "copy"], check=True)
    write_files(tmp_path / "copy/checks/ecosystems", {"gleam.py": module, "__init__.py": registry})
    write_files(tmp_path / "shop", {"gleam.toml": "", "test/shop_test.gleam": ""})
    argv, environment = [sys.executable, "-m", "verifier", "detect"], {"PYTHONPATH": tmp_path / "copy"}
    output = subprocess.check_output(argv, cwd=tmp_path / "shop", env=environment, text=True)
    assert re.findall(r"gleam \w+", output) == ["gleam test", "gleam build"]


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")):
        text = (PAGES[page].parent / (target or page)).read_text("utf-8")
        headings = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in re.findall("(?m)^#+ (.*)", text)]
        assert anchor in ("", *headings)
