import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { ruleFor } from "../../src/autodiff/registry.ts";
import { hasShared, readCorpus, readLines, tensorFromJson } from "../support/shared.ts";

const isNonzero = (json) => tf.tidy(() => [tensorFromJson(json)].flat().some((x) => x?.data().some(Boolean)));

/** The op named by each key of a `testByDifferences` table in this folder. Keys that are computed are missed. */
function testedByDifferences() {
  const files = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".test.ts"));
  return files.flatMap((name) => {
    const source = readFileSync(new URL(name, import.meta.url), "utf8");
    return [...source.matchAll(/^( *)testByDifferences\(\{$([\s\S]*?)^\1\}\)/gm)].flatMap(
      ([, indent, table]) =>
        [...table.matchAll(new RegExp(`^${indent}  "?([A-Z]\\w*)`, "gm"))].map((key) => key[1]),
    );
  });
}

test.skipIf(!hasShared)("300 of Python's ops have a rule that is tested on a nonzero gradient", () => {
  const cases = readCorpus("gradients.jsonl").filter((item) => Object.values(item.gradients).some(isNonzero));
  const tested = new Set([...cases.map((item) => item.op), ...testedByDifferences()]);
  const covered = readLines("corpus", "python_gradients.txt").filter((op) => ruleFor(op) && tested.has(op));
  expect(covered.length).toBeGreaterThanOrEqual(300);
});
