import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT, runFile } from "../support/process.ts";

test("products with a single matrix, and empty convolutions and pools, are right with oneDNN on", () => {
  const env = { TF_ENABLE_ONEDNN_OPTS: "1" };
  const { stdout, stderr } = runFile(join(ROOT, "test/ops/one_dnn_cases.ts"), [], { env });
  expect(stdout || stderr).toBe("done\n");
}, 60_000);
