import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { faultsIn } from "../../support/library.ts";
import { hasPython, runPython } from "../../support/shared.ts";

test.skipIf(!hasPython)("array, math and linalg functions agree with Python beyond the corpus", () => {
  const printed = runPython(readFileSync(new URL("core_cases.py", import.meta.url), "utf8"));
  const entries = printed
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(entries.length).toBeGreaterThan(200);
  expect(faultsIn(entries)).toEqual([]);
});
