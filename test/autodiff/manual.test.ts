import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import "../../mod.ts";
import { ruleFor } from "../../src/autodiff/registry.ts";
import { loweredOps } from "../../src/function/lowering.ts";
import { hasShared, readLines } from "../support/shared.ts";

test.skipIf(!hasShared)("the manual lists the ops that have a gradient in Python and none here", () => {
  const page = readFileSync(new URL("../../docs/gradients.md", import.meta.url), "utf8");
  const rows = page.slice(page.indexOf("## Ops with no rule")).match(/^\|.*/gm).join();
  const listed = [...rows.matchAll(/`(\w+)`/g)].map(([, op]) => op);
  const python = readLines("corpus", "python_gradients.txt");
  const missing = python.filter((op) => ruleFor(op) === undefined && ![...loweredOps()].includes(op));
  expect(listed.sort()).toEqual(missing.sort());
});
