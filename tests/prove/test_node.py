import json

import pytest

from tests.helpers import shell

SHOUT = "export function shout(title: string): string {\n  return title.toUpperCase();\n}\n"
OLD = "function slug(title) {\n  return title.toLowerCase();\n}\nfunction wait() {\n  for (;;);\n}\n"
NEW = """\
function slug(title) {
  if (!title) {
    throw new Error("empty");
  }
  return title.trim().toLowerCase();
}
function wait() {
  return 1;
}
class Unused {
  shout(title) {
    return title.toUpperCase();
  }
}
"""
TESTS = """\
describe("slug (new)", () => {
  it("strips", () => {
    assert.equal(slug(" A"), "a");
  });
  it("lowers", () => {
    assert.equal(slug("A"), "a");
  });
});
it("is wrong", () => {
  slug("");
});
"""
REQUIRES = 'const assert = require("node:assert");\nconst { slug, wait } = require("../src/text.js");\n'
OPENINGS = {
    "vitest run": 'import assert from "node:assert";\nimport { describe, it } from "vitest";\n'
    'import { slug, wait } from "../src/text.js";\n',
    "NODE_OPTIONS=--no-warnings jest --coverage": REQUIRES,
    "mocha --bail -R dot": REQUIRES,
    "node --test test/": f'const {{ describe, it }} = require("node:test");\n{REQUIRES}',
}


def library(project, script):
    exports = "export { slug, wait };\n" if "vitest" in script else "module.exports = { slug, wait };\n"
    files = {
        ".gitignore": "node_modules\ndist/\n",
        "package.json": json.dumps({"scripts": {"test": script}}),
        "src/text.js": OLD + exports,
        "test/text.test.js": OPENINGS[script] + 'it("is there", () => {\n  assert.ok(slug);\n});\n',
        "test/other.test.js": OPENINGS[script].replace("../src/text.js", "node:os") + 'it("other", () => {});\n',
    }
    made = project(
        files=files, tools={"NODE_OPTIONS=--no-warnings": "jest", "mocha": "runners"}.get(script.split()[0], "node")
    )
    made.write("src/text.js", NEW + exports)
    return made


@pytest.mark.parametrize("script", OPENINGS)
def test_lines_functions_and_tests(project, script):
    lib = library(project, script)
    lib.append("test/text.test.js", TESTS)
    proved = lib.prove()
    assert proved.unentered == ["wait", "shout"]
    assert proved.reached == {"src/text.js": [2, 5, 10]}
    assert proved.unreached == {"src/text.js": [3, 8, 11, 12]}
    assert proved.tests == {"slug (new)::strips": "failed", "slug (new)::lowers": "passed", "is wrong": "unknown"}
    assert shell("git status --short", lib.root) == " M src/text.js\n M test/text.test.js\n"


def test_a_test_that_hangs_without_the_change_has_failed(project):
    lib = library(project, "node --test test/")
    lib.append("test/text.test.js", 'it("ends", () => {\n  wait();\n});\nit("lowers", () => {\n  slug("A");\n});\n')
    assert lib.prove().tests == {"ends": "failed", "lowers": "passed"}


def test_subprocesses_and_threads_count(project):
    lib = library(project, "node --test test/")
    lib.write("src/text.js", "".join(f"exports.{name} = function () {{\n  return 1;\n}};\n" for name in "abc"))
    lib.write(
        "test/text.test.js",
        """\
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { Worker } = require("node:worker_threads");
const text = `require(${JSON.stringify(require.resolve("../src/text.js"))})`;
require("node:test")("elsewhere", async () => {
  execFileSync(process.execPath, ["-e", `${text}.a()`], { env: {} });
  const server = spawn(process.execPath, ["-e", `console.log(${text}.b()); setInterval(() => {}, 99)`]);
  await once(server.stdout, "data");
  server.kill();
  await once(server, "exit");
  const answer = `require("worker_threads").parentPort.postMessage(${text}.c()); setInterval(() => {}, 99)`;
  const thread = new Worker(answer, { eval: true });
  await once(thread, "message");
  await thread.terminate();
});
""",
    )
    proved = lib.prove()
    assert (proved.unreached, proved.unmeasured) == ({}, {})


def test_typescript_and_a_file_that_no_test_loads(project):
    shop = project("node", tools="node")
    shop.write("src/text.ts", f"interface Named {{\n  name: string;\n}}\n{SHOUT}{shop.text('src/text.ts')}")
    shop.write("src/types.ts", "export type Slug = (title: string) => string;\n")
    shop.write("src/new.ts", "export const twice = (n: number): number => n * 2;\n")
    shop.append("src/pricing.ts", "export const half = async (n: number) => n / 2;\n")
    assert shop.prove().summary == (
        "no test enters twice (src/new.ts:1), half (src/pricing.ts:4), shout (src/text.ts:4)"
    )


def test_a_test_that_cannot_import_without_the_change_has_failed(project):
    shop = project("node", tools="node")
    shop.write("src/shout.ts", SHOUT)
    shop.write(
        "test/shout.test.ts",
        'import { expect, test } from "vitest";\nimport { shout } from "../src/shout.js";\n'
        'test.each(["a", "b"])("shouts %s", (word) => expect(shout(word)).not.toBe(word));\n',
    )
    proved = shop.prove()
    assert (proved.holds, proved.tests) == (True, {"shouts %s": "failed"})
    assert proved.stages == ["NEAR", "WITHOUT_CHANGE"]


@pytest.mark.parametrize(
    "loop", ["for (const title of titles) { TEST }", "titles.forEach((title) => { TEST })"], ids=["for", "forEach"]
)
def test_a_row_added_to_a_table_that_a_loop_goes_through_is_a_changed_test(project, loop):
    lib = library(project, "node --test test/")
    looped = loop.replace("TEST", 'it(title, () => assert.equal(slug(title), "a"));')
    other = 'it("is named", () => assert.ok(slug));'
    lib.append("test/text.test.js", 'describe("others", () => it(`${1 + 1}`, () => {}));\n')
    lib.append("test/text.test.js", f'describe("rows", () => {{\nconst titles = ["A"];\n{looped}\n{other}\n}});\n')
    lib.before["test/text.test.js"] = lib.text("test/text.test.js")
    lib.replace("test/text.test.js", '["A"]', '["A", " A"]')
    proved = lib.prove()
    assert (proved.tests, proved.old_tests) == ({"rows::title": "failed"}, {"rows::A": "holds"})


def test_rows_whose_titles_are_empty_or_hold_a_nul(project):
    lib = library(project, "vitest run")
    rows = 'for (const title of ["", "\\0"]) it(title, () => assert.ok(slug));'
    lib.append("test/text.test.js", f'describe("rows", () => {{\n{rows}\n}});\n')
    assert lib.prove().tests == {"rows::title": "passed"}


def test_a_workspace_link_does_not_lead_back_to_the_change(project):
    files = {
        ".gitignore": "node_modules\n",
        "package.json": json.dumps({"scripts": {"test": "node --test"}}),
        "lib/index.js": "exports.one = () => 0;\n",
        "test/one.test.js": 'const test = require("node:test");\n',
    }
    lib = project(files=files, tools="node")
    shell("rm node_modules && mkdir -p node_modules/@shop && ln -s ../../lib node_modules/@shop/lib", lib.root)
    lib.replace("lib/index.js", "0", "1")
    lib.append("test/one.test.js", 'test("one", () => require("assert").ok(require("@shop/lib").one()));\n')
    assert lib.prove().tests == {"one": "failed"}


@pytest.mark.parametrize(
    ("has_maps", "unentered", "unmeasured"),
    [
        ("true", ["shout"], {}),
        ("false", [], {"src/text.ts": "the tests load a built or installed copy, dist/text.js"}),
    ],
)
def test_tests_of_built_files(project, has_maps, unentered, unmeasured):
    script = f"tsc -p . --sourceMap {has_maps} && node --test test/built.js"
    files = {
        "package.json": json.dumps({"type": "module", "scripts": {"test": script}}),
        "test/built.js": 'import { slug } from "../dist/text.js";\nslug("A");\n',
    }
    shop = project("node", files, tools="node")
    shop.append("src/text.ts", SHOUT)
    proved = shop.prove()
    assert (proved.unentered, proved.unmeasured) == (unentered, unmeasured)


@pytest.mark.parametrize("script", ["vitest run", "NODE_OPTIONS=--no-warnings jest --coverage"])
def test_widening_to_files_that_the_tool_leaves_out_is_no_fault(project, script):
    lib = library(project, script)
    lib.write("jest.config.cjs", "module.exports = { testPathIgnorePatterns: ['other'] };\n")
    lib.write("vitest.config.mjs", "export default { test: { include: ['test/text.*'] } };\n")
    assert lib.prove().unentered == ["slug", "wait", "shout"]


def test_a_test_that_reads_the_arguments_sees_none_of_ours(project):
    lib = library(project, "NODE_OPTIONS=--no-warnings jest --coverage")
    lib.append("test/text.test.js", 'it("parses", () => {\n  assert.deepEqual(process.argv.slice(2), []);\n});\n')
    assert lib.prove().tests == {"parses": "passed"}


def test_a_tool_that_breaks_off_with_the_change_fails_the_proof(project):
    lib = library(project, "NODE_OPTIONS=--no-warnings jest --coverage")
    lib.write("test/other.test.js", 'it("crashes", () => process.kill(process.pid, "SIGKILL"));\n')
    lib.write("jest.config.js", "module.exports = { maxWorkers: 1 };\n")
    proved = lib.prove()
    assert not proved.holds
    assert proved.unmeasured["src/text.js"].startswith("the test tool broke off")


def test_a_test_that_exits_without_the_change_does_not_take_the_others_along(project):
    lib = library(project, "NODE_OPTIONS=--no-warnings jest --coverage")
    exits = 'it("exits", () => {\n  try {\n    if (slug(" A") !== "a") process.exit(1);\n  } catch {}\n});\n'
    lib.append("test/text.test.js", exits + 'it("lowers", () => assert.equal(slug("A"), "a"));\n')
    assert lib.prove().tests == {"exits": "failed", "lowers": "passed"}


def test_linters_before_the_tests_and_a_coverage_tool_around_them_are_left_out(project):
    lib = library(project, "node --test test/")
    script = "npm run lint && prettier --check . && c8 --100 --reporter text node --test test/"
    lib.write("package.json", json.dumps({"scripts": {"test": script, "lint": "our-linter"}}))
    lib.append("test/text.test.js", 'it("strips", () => assert.equal(slug(" A"), "a"));\n')
    assert lib.prove().tests == {"strips": "failed"}


def test_a_built_file_is_not_taken_for_a_copy_of_a_benchmark(project):
    lib = library(project, "node --test test/")
    lib.write("perf/run.js", "exports.rounds = 1;\n")
    shell("mkdir dist && echo 'exports.one = 1;' > dist/bundle.js", lib.root)
    lib.append("test/text.test.js", 'it("bundles", () => require("../dist/bundle.js"));\n')
    assert lib.prove().tests == {"bundles": "passed"}


def test_tests_of_types_and_benchmarks_need_no_test(project):
    lib = library(project, "node --test test/")
    for name in ("types/index.test-d.ts", "perf/run.js"):
        lib.write(name, "function run() {\n  return 1;\n}\n")
    assert list(lib.prove().unmeasured) == ["perf/run.js", "types/index.test-d.ts"]


def wrapped(project, program):
    """A library whose tests are run by a tool that we do not know."""
    lib = library(project, "NODE_OPTIONS=--no-warnings jest --coverage")
    lib.write("package.json", json.dumps({"scripts": {"test": "node tools/check.js"}}))
    lib.write("tools/check.js", program)
    lib.changed -= {"package.json", "tools/check.js"}
    return lib


@pytest.mark.parametrize("provider", ["v8", "babel"])
def test_a_tool_that_measures_coverage_itself_does_not_take_the_counts_away(project, provider):
    options = f"--coverage --coverageProvider={provider} --coverageReporters=json-summary"
    lib = wrapped(project, f'require("node:child_process").execSync("jest {options}");\n')
    lib.append("test/text.test.js", 'it("strips", () => assert.equal(slug(" A"), "a"));\n')
    assert lib.prove().unentered == ["wait", "shout"]
    assert json.loads(lib.text("coverage/coverage-summary.json"))["total"]["functions"]["covered"] == 1


def test_an_unknown_tool_that_runs_its_tests_elsewhere_fails_nothing(project):
    proved = wrapped(project, 'console.log("1 passed in the browser");\n').prove()
    assert proved.holds
    assert proved.unmeasured == {"src/text.js": "there is no way to follow the tests of npm test"}


def test_an_unknown_tool_that_runs_its_tests_in_node_shows_a_file_that_none_loads(project):
    lib = wrapped(project, 'require("node:child_process").execSync("jest");\n')
    lib.changed.clear()
    lib.write("src/names.js", "function initials(name) {\n  return name[0];\n}\n")
    assert lib.prove().unentered == ["initials"]
