// Node loads this in every process of a test run. It does for a test tool what no flag of the tool's own can.
"use strict";

const script = process.argv[1] ?? "";

// Jest may run tests in its own process, where one that parses `process.argv` would trip over our flags.
if (/[\\/]jest(\.js)?$/.test(script) && process.argv.some((word) => word.includes(__dirname))) {
  setImmediate(() => process.argv.splice(2));
}

// A test that calls `process.exit` would end jest, and take every result with it. So it fails, as it does in vitest.
if (/[\\/]jest(\.js)?$|[\\/]jest-worker[\\/]/.test(script)) {
  process.exit = new Proxy(process.exit, {
    apply(exit, self, values) {
      const error = new Error(`process.exit(${values})`);
      const caller = error.stack.split("\n")[2] ?? "";
      if (!caller.includes("jest-runner") || !process.emit("uncaughtException", error)) return exit.apply(self, values);
      throw error;
    },
  });
}
