import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { ruleFor } from "../../src/autodiff/registry.ts";
import { hasShared, readLines } from "../support/shared.ts";

/** These are traced as `tf.cond` and `tf.whileLoop` are, and need no rule. */
const CONTROL_FLOW = /^(Stateless)?(If|While|Case)$/;

test.skipIf(!hasShared)("the manual lists the ops that have a gradient in Python and none here", () => {
  const page = readFileSync(new URL("../../docs/gradients.md", import.meta.url), "utf8");
  const rows = page.slice(page.indexOf("## Ops with no rule")).match(/^\|.*/gm).join();
  const listed = [...rows.matchAll(/`(\w+)`/g)].map(([, op]) => op);
  const python = readLines("corpus", "python_gradients.txt");
  const missing = python.filter((op) => ruleFor(op) === undefined && !CONTROL_FLOW.test(op));
  expect(listed.sort()).toEqual(missing.sort());
});
