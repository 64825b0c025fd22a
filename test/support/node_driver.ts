// Runs the test files that it is given in this one process, which `node --test` cannot do in Node 20.
import process from "node:process";
import { pathToFileURL } from "node:url";
import { runTestFile } from "./bun_test_on_deno.ts";

for (const file of process.argv.slice(2)) await runTestFile(file, pathToFileURL(file).href);
