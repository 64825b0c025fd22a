/** `run_specs.ts BUNDLE REPORT [PATTERN]` runs the specs, or those that match, and writes what came of them. */
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { writeAll } from "../../../src/base/staged_file.ts";
import "../../../src/tfjs/mod.ts";

const [bundle, report, pattern = ""] = process.argv.slice(2);
const require = createRequire(import.meta.url);
const core = require("jasmine-core");
const jasmine = core.boot(core).getEnv();
const outcome = { passed: 0, failed: {}, skipped: [], fetched: [] };
const nameOf = (fullName) => fullName.replaceAll(" tensorflow {}", "");
const wanted = new RegExp(pattern);

jasmine.configure({ random: false, specFilter: (spec) => wanted.test(nameOf(spec.getFullName())) });
require(bundle);
// The specs that fetch put a spy here first. No other may reach a host.
globalThis.fetch = globalThis._tfengine.ENV.platform.fetch = async (url) => {
  outcome.fetched.push(String(url));
  throw new Error("The specs run with no network");
};

function record({ status, fullName, failedExpectations }) {
  if (status === "failed") outcome.failed[nameOf(fullName)] = failedExpectations[0].message;
}
jasmine.addReporter({
  suiteDone: record,
  // So that a crash names its spec.
  specStarted: ({ fullName }) => writeAll(1, `${fullName}\n`),
  specDone(result) {
    if (result.status === "passed") outcome.passed++;
    else if (result.status === "pending") outcome.skipped.push(nameOf(result.fullName));
    record(result);
  },
});
await jasmine.execute();
writeFileSync(report, JSON.stringify(outcome));
