// Mocha's usual reporter, which also writes Jest's JSON.
"use strict";
const { writeFileSync } = require("node:fs");
const path = require("node:path");
const { Spec } = require.main.require("mocha").reporters;

module.exports = class extends Spec {
  constructor(runner, options) {
    super(runner, options);
    const testResults = [];
    const note = (status) => (test) => {
      const result = { ancestorTitles: test.parent.titlePath(), title: test.title, status };
      // A hook that fails takes its tests along, and they get no result of their own.
      if (test.file) testResults.push({ name: test.file, status, assertionResults: test.type === "hook" ? [] : [result] });
    };
    runner.on("pass", note("passed"));
    runner.on("fail", note("failed"));
    runner.once("end", () => writeFileSync(path.join(__dirname, "report.json"), JSON.stringify({ testResults })));
  }
};
