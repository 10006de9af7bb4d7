// A reporter for `node --test` that writes Jest's JSON. A test's subtests are part of it.
import { fileURLToPath } from "node:url";

export default async function* report(events) {
  const around = []; // by depth, the suites and tests that are open
  const ended = [];
  for await (const { type, data } of events) {
    if (type === "test:start") around[data.nesting] = { name: data.name };
    if ((type === "test:pass" || type === "test:fail") && data.file) {
      around[data.nesting].isSuite = data.details.type === "suite";
      ended.push({ data, hasPassed: type === "test:pass", chain: around.slice(0, data.nesting + 1) });
    }
  }
  const testResults = [];
  for (const { data, hasPassed, chain } of ended) {
    const name = data.file.startsWith("file:") ? fileURLToPath(data.file) : data.file;
    const [own, suites] = [chain.at(-1), chain.slice(0, -1)];
    const isWholeFile = name.endsWith(data.name.replace(/^\.\//, "")) && /\.[cm]?[jt]sx?$/.test(data.name);
    if (isWholeFile && !hasPassed) testResults.push({ name, status: "failed", assertionResults: [] });
    if (own.isSuite || isWholeFile || !suites.every((each) => each.isSuite)) continue;
    let status = hasPassed ? "passed" : "failed";
    if (data.skip || data.todo) status = "skipped";
    const ancestorTitles = suites.map((each) => each.name);
    testResults.push({
      name,
      assertionResults: [{ ancestorTitles, title: data.name, status }],
    });
  }
  yield JSON.stringify({ testResults });
}
