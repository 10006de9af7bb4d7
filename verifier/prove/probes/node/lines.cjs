// Node loads this in every process and thread of a test run. It saves which lines of the changed files V8 executed.
"use strict";
const childProcess = require("node:child_process");
const fs = require("node:fs");
const inspector = require("node:inspector");
const path = require("node:path");
const threads = require("node:worker_threads");
const { linesOf, pathOf } = require("./source_maps.cjs");
const { measured, built, tests } = require("./settings.json");

const PACKAGE_MANAGER = /[\\/](npm|npx|pnpm|yarn|corepack)(-cli)?(\.c?js)?$/;
const TYPE_CHECKER = /[\\/]node_modules[\\/].*[\\/](tsc|vue-tsc|tsd)(\.js)?$/; // several times slower when measured
const SAVE_LIMIT_MS = 2000;
const { writeFileSync, renameSync } = fs; // the real ones, whatever a test mocks
const { setTimeout, clearTimeout } = globalThis;
const session = new inspector.Session();
const { post } = inspector.Session.prototype;

function ask(method, parameters) {
  let answer;
  post.call(session, method, parameters, (error, result) => (answer = result));
  return answer;
}

function isBuilt(file) {
  return !file.includes("/node_modules/") && built.some((each) => `${file}/`.startsWith(`${each}/`));
}

function save() {
  keep(ask("Profiler.takePreciseCoverage"));
}

function keep(coverage) {
  const files = new Set(coverage.result.map((script) => pathOf(script.url)));
  if (tests.some((file) => files.has(file))) writeFileSync(path.join(__dirname, "saw-tests"), "");
  const scripts = coverage.result.filter((script) => {
    const file = pathOf(script.url);
    return measured.includes(file) || isBuilt(file);
  });
  if (scripts.length === 0) return;
  const parsed = new Map();
  session.on("Debugger.scriptParsed", ({ params }) => parsed.set(params.scriptId, params));
  ask("Debugger.enable");
  const seen = [];
  for (const script of scripts.filter((each) => parsed.has(each.scriptId))) {
    const source = ask("Debugger.getScriptSource", { scriptId: script.scriptId }).scriptSource;
    const file = pathOf(script.url);
    seen.push({ file, is_built: isBuilt(file), sources: linesOf(script, source, parsed.get(script.scriptId), measured) });
  }
  ask("Debugger.disable");
  const name = path.join(__dirname, `lines-${process.pid}-${threads.threadId}-${process.hrtime.bigint()}`);
  writeFileSync(name, JSON.stringify(seen));
  renameSync(name, `${name}.json`);
}

// Tests often give a subprocess an environment of its own.
function passOnToSubprocesses() {
  const ours = `--require ${JSON.stringify(__filename)}`;
  const withOurs = (env) =>
    env.NODE_OPTIONS?.includes(ours) ? env : { ...env, NODE_OPTIONS: `${ours} ${env.NODE_OPTIONS ?? ""}` };
  for (const name of ["spawn", "spawnSync", "fork", "execFile", "execFileSync", "execSync"]) {
    childProcess[name] = new Proxy(childProcess[name], {
      apply: (original, self, values) =>
        original.apply(self, values.map((value) => (value?.env ? { ...value, env: withOurs(value.env) } : value))),
    });
  }
  require("node:module").syncBuiltinESMExports();
}

// A thread that is terminated gets no exit event, so it is first asked to save.
function saveThreadsBeforeTheyEnd() {
  const channelOf = (id) => new threads.BroadcastChannel(`verifier-${id}`);
  if (!threads.isMainThread) {
    const channel = channelOf(threads.threadId);
    channel.onmessage = () => {
      save();
      channel.postMessage("saved");
    };
    channel.unref();
  }
  const terminate = threads.Worker.prototype.terminate;
  threads.Worker.prototype.terminate = async function () {
    if (this.threadId > 0) {
      const channel = channelOf(this.threadId);
      let timer;
      await new Promise((resolve) => {
        timer = setTimeout(resolve, SAVE_LIMIT_MS);
        channel.onmessage = resolve;
        this.once("exit", resolve);
        channel.postMessage("save");
      });
      clearTimeout(timer);
      channel.close();
    }
    return terminate.call(this);
  };
}

// V8 has one set of counters. A tool that measures too would empty them as it reads, and then switch them off.
function shareWithTheToolsOwnCoverage() {
  inspector.Session.prototype.post = function (method, ...rest) {
    const reply = typeof rest.at(-1) === "function" ? rest.at(-1) : () => {};
    if (method === "Profiler.stopPreciseCoverage" || method === "Profiler.disable") return reply(null, {});
    if (method === "Profiler.startPreciseCoverage") save();
    if (method !== "Profiler.takePreciseCoverage") return post.call(this, method, ...rest);
    const coverage = ask(method);
    keep(coverage);
    return reply(null, coverage);
  };
  // Ending a session switches them off as well.
  inspector.Session.prototype.disconnect = new Proxy(inspector.Session.prototype.disconnect, {
    apply(disconnect, self, values) {
      save();
      disconnect.apply(self, values);
      startCounting();
    },
  });
}

function startCounting() {
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
}

function connects() {
  try {
    session.connect();
    return true;
  } catch {
    return false; // the main process of `node --test` has no inspector, and runs no test
  }
}

const script = process.argv[1] ?? "";
if (!PACKAGE_MANAGER.test(script) && !TYPE_CHECKER.test(script) && connects()) {
  writeFileSync(path.join(__dirname, "started"), "");
  startCounting();
  shareWithTheToolsOwnCoverage();
  passOnToSubprocesses();
  saveThreadsBeforeTheyEnd();
  process.on("exit", save);
  if (threads.isMainThread) {
    process.prependOnceListener("SIGTERM", () => {
      save();
      if (process.listenerCount("SIGTERM") === 0) process.kill(process.pid, "SIGTERM");
    });
  }
}
