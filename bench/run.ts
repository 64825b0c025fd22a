/** Runs the suites that are named, or all of them. A suite is a folder here with a `suite.ts`. */
import { existsSync, readdirSync } from "node:fs";
import { cpus } from "node:os";
import { LIBRARY } from "./harness/launch.ts";

const suiteFile = (name: string) => new URL(`./${name}/suite.ts`, import.meta.url);
const all = readdirSync(new URL(".", import.meta.url)).filter((name) => existsSync(suiteFile(name)));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no suite "${unknown}". The suites are ${all.sort().join(", ")}`);
  process.exit(2);
}

console.log(`${cpus().length} x ${cpus()[0]?.model}, ${LIBRARY}`);
console.log("Times are medians. A ratio is the median of interleaved rounds, with its quartiles.");
for (const name of asked.length > 0 ? asked : all.sort()) await import(suiteFile(name).href);
